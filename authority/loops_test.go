package authority_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/netsim"
)

const ms = time.Millisecond

// probe is a game that tells a test of each Step. It fires on each rise of its first player's
// first byte, and has ballast of which some changes on every frame.
type probe struct {
	held    byte
	ballast []byte
	churn   int
	onStep  func(*tandem.Tick)
}

func (g *probe) Step(t *tandem.Tick) {
	var held byte
	if data := t.Inputs[0].Data; len(data) > 0 {
		held = data[0]
	}
	if held != 0 && g.held == 0 {
		t.Emit(tandem.Effect{Kind: 1})
	}
	g.held = held
	if g.churn > 0 {
		_, _ = rand.NewChaCha8([32]byte{byte(t.Frame), byte(t.Frame >> 8)}).Read(g.ballast[:g.churn])
	}
	if g.onStep != nil {
		g.onStep(t)
	}
}

func (g *probe) AppendState(dst []byte) []byte { return append(append(dst, g.held), g.ballast...) }

func (g *probe) LoadState(src []byte) error {
	g.held, g.ballast = src[0], append(g.ballast[:0], src[1:]...)
	return nil
}

// loop is a machine with a rhythm and a clock of its own.
type loop struct {
	period func() time.Duration
	next   time.Duration
	skew   time.Duration
	drift  float64
	after  func()
}

func hertz(rate int) func() time.Duration {
	return func() time.Duration { return time.Second / time.Duration(rate) }
}

// duet is a server and one client of a probe, in continuous time.
type duet struct {
	t              testing.TB
	net            *netsim.Network
	now            time.Duration
	game, mirror   probe
	server         *authority.Server
	client         *authority.Client
	hosting, guest loop
	effects        map[tandem.EffectStatus]int // on the client
	shots          int                         // on the server
}

func newDuet(t testing.TB, link netsim.Link, rate int, server serverConfig, client clientConfig) *duet {
	d := &duet{t: t, net: netsim.New(1, link), effects: map[tandem.EffectStatus]int{}}
	d.hosting.period, d.guest.period, d.guest.next = hertz(rate), hertz(60), 5*ms
	server.Match = tandem.Match{Rate: rate, Seats: []tandem.PeerID{tandem.NoPeer}}
	server.Transport, client.Transport = d.net.Endpoint(0), d.net.Endpoint(1)
	var err error
	d.server, err = authority.NewServer(&d.game, server)
	require.NoError(t, err)
	d.client, err = authority.NewClient(func(tandem.Match) (tandem.Game, error) { return &d.mirror, nil }, client)
	require.NoError(t, err)
	return d
}

func (d *duet) run(span time.Duration) {
	d.t.Helper()
	end := d.now + span
	defer func() { d.net.Advance(end - d.now); d.now = end }()
	for min(d.hosting.next, d.guest.next) <= end {
		l := &d.hosting
		if d.guest.next < l.next {
			l = &d.guest
		}
		d.net.Advance(l.next - d.now)
		d.now, l.next = l.next, l.next+time.Duration(float64(l.period())/(1+l.drift))
		clock := d.net.Now().Add(l.skew + time.Duration(float64(d.now)*l.drift))
		if l == &d.hosting {
			require.NoError(d.t, d.server.Update(clock))
			d.shots += len(d.server.Effects()) / 2
		} else {
			require.NoError(d.t, d.client.Update(clock))
			for _, effect := range d.client.Effects() {
				d.effects[effect.Status]++
			}
		}
		if l.after != nil {
			l.after()
		}
	}
}
