package exchange_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

// tap lets a test see, change and drop what a peer sends, and feed it packets.
type tap struct {
	tandem.Transport
	onSend   func(to tandem.PeerID, packet []byte) []byte // nil drops it
	onRecv   func(tandem.Packet)
	injected []tandem.Packet
}

func (t *tap) install(c *rig.Config) { t.Transport, c.Transport = c.Transport, t }

func (t *tap) Send(to tandem.PeerID, packet []byte) error {
	if t.onSend != nil {
		if packet = t.onSend(to, slices.Clone(packet)); packet == nil {
			return nil
		}
	}
	return t.Transport.Send(to, packet)
}

func (t *tap) Recv() (tandem.Packet, bool) {
	if len(t.injected) > 0 {
		packet := t.injected[0]
		t.injected = t.injected[1:]
		return packet, true
	}
	packet, ok := t.Transport.Recv()
	if ok && t.onRecv != nil {
		t.onRecv(tandem.Packet{From: packet.From, Data: slices.Clone(packet.Data)})
	}
	return packet, ok
}

func TestAPeerThatNeverStartsIsNamed(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0.1), 0, 1, 7)
	a, b := r.Add(0), r.Add(1)
	r.Run(11 * time.Second)
	for _, p := range []*rig.Peer{a, b} {
		require.ErrorIs(t, p.Err, tandem.ErrTimeout)
		assert.EqualError(t, p.Err, "timed out after 10s: no answer from peer 7")
		assert.Zero(t, p.Frame())
	}
}

func TestAnyLostHelloIsRecovered(t *testing.T) {
	for lost := range 12 {
		r := rig.New(t, 1, rig.Trip(40, 0), 0, 1)
		hellos := 0
		lose := func(_ tandem.PeerID, packet []byte) []byte {
			if wire.KindOf(packet) == wire.KindHello {
				if hellos++; hellos > lost && hellos <= lost+3 {
					return nil
				}
			}
			return packet
		}
		a, b := r.Add(0, (&tap{onSend: lose}).install), r.Add(1, (&tap{onSend: lose}).install)
		r.Run(time.Second)
		require.Greater(t, min(a.Confirmed(), b.Confirmed()), tandem.Frame(30))
	}
}

func TestAMismatchIsNamedOnBothSides(t *testing.T) {
	nextProtocol := &tap{onSend: func(_ tandem.PeerID, packet []byte) []byte {
		packet[4]++
		end := len(packet) - 8
		return binary.LittleEndian.AppendUint64(packet[:end], xxh3.Hash(packet[:end]))
	}}
	for _, c := range []struct {
		field, ours, theirs string
		change              func(*rig.Config)
	}{
		{"game", `"rig"`, `"rig\x1b"`, func(c *rig.Config) { c.Match.Game += "\x1b" }},
		{"version", `"1"`, `"2"`, func(c *rig.Config) { c.Match.Version = "2" }},
		{"rate", "60", "30", func(c *rig.Config) { c.Match.Rate = 30 }},
		{"seats", "[0 1]", "[1 0]", func(c *rig.Config) { c.Match.Seats = []tandem.PeerID{1, 0} }},
		{"seats", "[0 1]", "[0 1 2]", func(c *rig.Config) { c.Match.Seats = rig.Seats(3) }},
		{"seed", "1", "99", func(c *rig.Config) { c.Match.Seed = 99 }},
		{"setup", "0 bytes", "65536 bytes", func(c *rig.Config) { c.Match.Setup = make([]byte, tandem.MaxSetup) }},
		{"hash interval", "1", "5", func(c *rig.Config) { c.HashEvery = 5 }},
		{"starting state", "hash", "hash", nil},
		{"protocol", "3", "4", nextProtocol.install},
	} {
		t.Run(c.field, func(t *testing.T) {
			r := rig.New(t, 1, rig.Trip(100, 0.3), 0, 1)
			tweak := func(*rig.Config) {}
			if c.field == "protocol" { // each seems to the other to be one version ahead
				tweak = (&tap{onSend: nextProtocol.onSend}).install
			}
			a := r.Add(0, tweak)
			if c.change == nil {
				r.NewGame, c.change = func() *rig.Game { return &rig.Game{Mix: 1} }, tweak
			}
			b := r.Add(1, c.change)
			r.Run(2 * time.Second)
			var atA, atB *tandem.MismatchError
			require.ErrorAs(t, a.Err, &atA)
			require.ErrorAs(t, b.Err, &atB)
			assert.Equal(t, []string{c.field, c.field}, []string{atA.Field, atB.Field})
			assert.Contains(t, atA.Local, c.ours)
			assert.Contains(t, atA.Remote, c.theirs)
			assert.NotEqual(t, atA.Local, atA.Remote)
			assert.Zero(t, a.Frame()+b.Frame())
		})
	}
}

func TestAPeerMayRestartBeforeTheStart(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0.1), 0, 1, 2)
	a, b := r.Add(0), r.Add(1)
	r.Run(time.Second)
	b.Kill()
	b = r.Add(1)
	r.Run(time.Second)
	c := r.Add(2)
	r.Reach(100, a, b, c)
	assert.Empty(t, a.Saw(tandem.Left))
	r.Finish(a, b, c)
}

func TestARestartAsPlayingIsToldWhatToDo(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0), 0, 1)
	a, b := r.Add(0), r.Add(1)
	r.Reach(100, a, b)
	b.Kill()
	b = r.Add(1)
	r.Run(11 * time.Second)
	require.ErrorIs(t, b.Err, tandem.ErrRefused)
	assert.ErrorContains(t, b.Err, "Joining")
	r.Finish(a)
}

func TestPacketsOfAnEarlierMatchAreHarmless(t *testing.T) {
	for _, nextSeed := range []uint64{1, 2} {
		r := rig.New(t, 1, rig.Trip(60, 0.05), 0, 1)
		var old []tandem.Packet
		a, b := r.Add(0, (&tap{onRecv: func(p tandem.Packet) { old = append(old, p) }}).install), r.Add(1)
		r.Reach(100, a, b)
		r.Finish(a, b)

		r.Match.Seed = nextSeed
		other := func(c *rig.Config) {
			c.Input = func(p tandem.Player, f tandem.Frame, dst []byte) []byte { return rig.Mash(p+2, f, dst) }
		}
		haunted := &tap{}
		a, b = r.Add(0, other, haunted.install), r.Add(1, other)
		a.After = func() { haunted.injected = old }
		r.Reach(200, a, b)
		assert.Empty(t, a.Saw(tandem.Left))
		r.Finish(a, b)
	}
}

func TestANonceTellsApartSessionsOnARestartedClock(t *testing.T) {
	var old []tandem.Packet
	for nonce := range uint64(2) {
		r, haunted := rig.New(t, 1, rig.Trip(60, 0), 0, 1), &tap{}
		salt := func(c *rig.Config) { c.Nonce = nonce }
		a, b := r.Add(0, salt, haunted.install), r.Add(1, salt)
		if nonce == 0 {
			haunted.onRecv = func(p tandem.Packet) { old = append(old, p) }
		} else {
			a.After = func() { haunted.injected = old }
		}
		r.Reach(60, a, b)
		r.Finish(a, b)
	}
}

type unstamped struct{ tandem.Transport }

func (u unstamped) Recv() (tandem.Packet, bool) {
	p, ok := u.Transport.Recv()
	return tandem.Packet{From: p.From, Data: p.Data}, ok
}

func TestOurOwnHitchIsNotTakenForASlowLink(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(20, 0), 0, 1)
	peers := r.AddAll(func(c *rig.Config) { c.Transport = unstamped{c.Transport} })
	r.Run(3 * time.Second)
	peers[0].Frozen = true
	r.Run(time.Second)
	peers[0].Frozen = false
	r.Run(300 * ms)
	for _, p := range peers {
		assert.Less(t, p.Stats().Peers[0].RoundTrip, 50*ms)
	}
}
