package simulation

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
)

func TestAuthority(t *testing.T) {
	eachSeed(t, func(j *journal, seed uint64) { newHosted(j, seed).play() })
}

// hosted is a match on a server. Each seat has one owner, who comes and goes.
type hosted struct {
	*shootout.Table
	story  *journal
	dice   *rand.Rand
	hidden bool
	owners []*visit // the latest of each; nil before the first
	visits []*visit
	views  map[[2]int64][]byte // by frame and player
}

// visit is one run of a client.
type visit struct {
	*shootout.Guest
	peer      tandem.PeerID
	gone      bool
	thawAt    tandem.Frame
	submitted [][]byte
	sent      [][]byte // by the server
	confirmed tandem.Frame
	viewed    float64
}

func newHosted(j *journal, seed uint64) *hosted {
	h := &hosted{story: j, dice: rand.New(rand.NewPCG(seed, 7)), views: map[[2]int64][]byte{}}
	h.hidden, h.owners = h.dice.IntN(2) == 0, make([]*visit, 1+h.dice.IntN(3))
	match := shootout.Match(len(h.owners), []int{0, 0, 10, 300}[h.dice.IntN(4)])
	match.Seed, match.Rate = seed, []int{20, 30, 60, 60}[h.dice.IntN(4)]
	h.Table = shootout.NewTable(j, netsim.New(seed, h.weather()), match, func(cfg *authority.ServerConfig, w *shootout.World) {
		cfg.SnapshotEvery, cfg.DropAfter, cfg.HashEvery = h.dice.IntN(7), 3*time.Second, h.dice.IntN(4)
		cfg.Transport = j.tap(cfg.Transport)
		if h.hidden {
			cfg.View = w.View
		}
	})
	j.recordings = append(j.recordings, &h.Replay)
	return h
}

func (h *hosted) weather() netsim.Link {
	link := netsim.Link{
		Delay: time.Duration(h.dice.IntN(150)) * time.Millisecond, Jitter: time.Duration(h.dice.IntN(30)) * time.Millisecond,
		Loss: h.dice.Float64() * 0.25, Burst: h.dice.Float64() * 4, Duplicate: h.dice.Float64() * 0.1, Reorder: h.dice.Float64() * 0.1,
	}
	h.story.Logf("links: %+v", link)
	return link
}

func (h *hosted) require(ok bool, format string, args ...any) {
	if !ok {
		h.story.Fatalf("frame %d: %s", h.Frame(), fmt.Sprintf(format, args...))
	}
}

// arrive starts an owner's client, in place of any earlier one.
func (h *hosted) arrive(owner int) {
	v := &visit{peer: tandem.PeerID(1 + len(h.visits))}
	if old := h.owners[owner]; old != nil {
		old.gone, old.Frozen = true, true
		if h.dice.IntN(2) == 0 {
			v.peer = old.peer
		}
	}
	h.story.Logf("frame %d: owner %d arrives as peer %d", h.Frame(), owner, v.peer)
	v.Guest = h.Join(v.peer, func(cfg *authority.ClientConfig, _ *shootout.Guest) {
		cfg.Secret, cfg.Delay = bytes.Repeat([]byte{byte(owner)}, 16), inputbuf.Fixed(h.dice.IntN(3))
		cfg.Nonce, cfg.Transport = uint64(len(h.visits)), h.story.tap(cfg.Transport)
		cfg.OnSnapshot = func(f tandem.Frame) {
			want := h.views[[2]int64{int64(f), int64(v.Players()[0])}]
			h.require(bytes.Equal(want, v.Game.AppendState(nil)), "peer %d has a wrong state after %d frames", v.peer, f)
		}
	})
	h.owners[owner], h.visits = v, append(h.visits, v)
}

func (h *hosted) noise() []byte {
	data := make([]byte, []int{0, 3, 3, 40, 2500}[h.dice.IntN(5)])
	for i := range data {
		data[i] = byte(h.dice.Uint32())
	}
	return data
}

// act is a player's ordinary doings.
func (h *hosted) act(v *visit) {
	if v.Err != nil || v.gone || v.Confirmed() == 0 {
		return
	}
	switch p := v.Players()[0]; h.dice.IntN(40) {
	case 0, 1, 2, 3:
		v.Controls = shootout.Controls{Move: int8(h.dice.IntN(9) - 4), Fire: h.dice.IntN(4) == 0, Lag: authority.Lag(h.dice.IntN(900))}
	case 4:
		if command := h.noise(); v.Submit(p, command) == nil {
			v.submitted = append(v.submitted, command)
		}
	case 5:
		if message := h.noise(); h.seatOf(v) == p && h.Send(p, message) == nil {
			v.sent = append(v.sent, message)
		}
	}
}

// seatOf is where the server has a visit's peer, or -1.
func (h *hosted) seatOf(v *visit) tandem.Player {
	for _, event := range slices.Backward(h.Log.Events) {
		if event.Peer == v.peer && event.Kind == tandem.Joined {
			return event.Player
		} else if event.Peer == v.peer && event.Kind == tandem.Left {
			break
		}
	}
	return -1
}

func (h *hosted) mishap() {
	owner := h.dice.IntN(len(h.owners))
	v, kind := h.owners[owner], h.dice.IntN(9)
	if v == nil || kind == 0 {
		h.arrive(owner)
		return
	}
	h.story.Logf("frame %d: mishap %d for peer %d", h.Frame(), kind, v.peer)
	switch kind {
	case 1:
		v.Frozen, v.thawAt = true, h.Frame()+tandem.Frame(h.dice.IntN(100))
	case 2:
		h.Net.Cut(v.peer, 0)
	case 3:
		h.Net.Cut(0, v.peer)
	case 4:
		v.Leave()
		v.gone = true
	case 5:
		v.gone = v.Close() == nil
	case 6:
		_ = h.Kick(tandem.Player(owner)) // the seat may be empty
	case 7:
		if v.World != nil {
			v.World.Drift = 1
		}
	default:
		h.Net.Heal()
		h.Net.SetAll(h.weather())
	}
}

// run plays on, and checks what must hold at any time.
func (h *hosted) run(ticks int, each func()) {
	for range ticks {
		each()
		h.Tick()
		for p := range h.owners {
			view := h.Game.AppendState(nil)
			if h.hidden {
				view = h.World.View(tandem.Player(p), view[:0])
			}
			h.views[[2]int64{int64(h.Frame()), int64(p)}] = view
		}
		h.UpdateGuests()
		h.transcribe()
		for _, v := range h.visits {
			v.Frozen = v.Frozen && (v.gone || h.Frame() < v.thawAt)
			h.require(v.confirmed <= v.Confirmed() && v.Confirmed() <= min(v.Frame(), h.Frame()) && v.viewed <= v.Viewed(), "the times of peer %d are out of order", v.peer)
			v.confirmed, v.viewed = v.Confirmed(), v.Viewed()
		}
	}
}

// transcribe notes what the last tick showed on every machine.
func (h *hosted) transcribe() {
	t := h.story.transcript
	if t == nil {
		return
	}
	withStats := h.Frame()%statsEvery == 0
	t.events(h.Server.Events(), h.Server.Effects())
	t.bytes(nil, int64(h.Frame()), int64(h.Replay.Len()))
	if withStats {
		t.printf("%v %v", h.Stats(), h.Err)
	}
	for _, v := range h.visits {
		t.events(v.Client.Events(), v.Client.Effects())
		t.bytes(nil, int64(v.Frame()), int64(v.Confirmed()))
		if withStats {
			t.printf("%v %v %v", v.Stats(), v.Viewed(), v.Err)
		}
	}
}

func (h *hosted) play() {
	acting := func() {
		for _, v := range h.visits {
			h.act(v)
		}
	}
	h.arrive(0)
	h.run(360, func() {
		if acting(); h.dice.IntN(40) == 0 {
			h.mishap()
		}
	})

	h.story.Logf("frame %d: calm", h.Frame())
	h.Net.Heal()
	h.Net.SetAll(netsim.Link{Delay: 20 * time.Millisecond})
	for _, v := range h.visits {
		v.thawAt = 0
	}
	h.run(240, func() {
		for owner, v := range h.owners {
			if v == nil || v.Err != nil || v.gone && v.Frozen {
				h.arrive(owner)
			}
		}
	})
	h.run(30, acting)
	h.run(90, func() {})
	h.require(h.Finish() == nil, "the server ended early: %v", h.Err)
	h.run(30, func() {})
	h.check()
}

func (h *hosted) check() {
	h.require(errors.Is(h.Err, tandem.ErrEnded), "the server ends with %v", h.Err)
	h.require(h.Stats().RefusedInputs+h.Stats().RefusedCommands == 0, "an honest client was refused")
	h.Verify()
	for _, v := range h.visits {
		h.require(len(v.Said) <= len(v.sent) && slices.EqualFunc(v.Said, v.sent[:len(v.Said)], bytes.Equal), "peer %d got wrong messages", v.peer)
		h.require(v.Err == nil || errors.Is(v.Err, tandem.ErrEnded) || errors.Is(v.Err, tandem.ErrDropped) ||
			errors.Is(v.Err, tandem.ErrTimeout) || errors.Is(v.Err, authority.ErrFull), "peer %d ends with %v", v.peer, v.Err)
	}
	for _, v := range h.owners {
		h.require(errors.Is(v.Err, tandem.ErrEnded) && v.Count(tandem.Finished) == 1, "peer %d missed the finish: %v", v.peer, v.Err)
		p := v.Players()[0]
		h.require(v.Frame() == h.Frame() && bytes.Equal(v.Game.AppendState(nil), h.views[[2]int64{int64(h.Frame()), int64(p)}]), "peer %d ends on another state", v.peer)
		h.require(len(v.Said) == len(v.sent), "peer %d missed a message", v.peer)
		h.checkSinceJoining(v, p)
	}
}

// checkSinceJoining checks that a client's commands all ran, once and in order, and
// that it was told of exactly the server's effects.
func (h *hosted) checkSinceJoining(v *visit, p tandem.Player) {
	var joined tandem.Frame
	for _, event := range v.Log.Events {
		if event.Kind == tandem.Joined && event.Player == p {
			joined = event.Frame
		}
	}
	player := h.World.Players[p]
	h.require(player.Digest == h.digestAfter(joined, p, v.submitted), "the commands of peer %d did not run once each, in order", v.peer)

	confirmed := func(effects []tandem.EffectEvent) []tandem.EffectEvent {
		return slices.DeleteFunc(slices.Clone(effects), func(e tandem.EffectEvent) bool { return e.Status != tandem.EffectConfirmed || e.Frame < joined })
	}
	h.require(slices.Equal(confirmed(h.Log.Effects), confirmed(v.Log.Effects)), "peer %d was told of other effects", v.peer)
	open := 0
	for _, effect := range v.Log.Effects {
		if open--; effect.Status == tandem.EffectAppeared {
			open += 2
		}
	}
	h.require(open == 0, "peer %d has %d effects neither confirmed nor cancelled", v.peer, open)
}

// digestAfter is p's digest if just these commands ran from frame f on.
func (h *hosted) digestAfter(f tandem.Frame, p tandem.Player, commands [][]byte) (digest uint64) {
	if f > 0 {
		game, err := shootout.New(shootout.Match(0, 0))
		h.require(err == nil && game.LoadState(h.views[[2]int64{int64(f), int64(p)}]) == nil, "no state after %d frames", f)
		world, _ := tandem.As[*shootout.World](game)
		digest = world.Players[p].Digest
	}
	for _, command := range commands {
		digest = shootout.Fold(digest, command)
	}
	return digest
}
