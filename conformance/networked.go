package conformance

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rollback"
)

// networkedOneIn is the share of scripts that sessions play, which costs the most.
const networkedOneIn = 4

var badLink = netsim.Link{Delay: 50 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1, Duplicate: 0.05, Reorder: 0.05}

// noTimeouts keeps a session from dropping anyone, however slow the machine or the link.
var noTimeouts = tandem.Options{DropAfter: time.Hour, ConnectTimeout: time.Hour}

// peerGame is a peer's game, which notes the last run of each frame.
type peerGame struct {
	tandem.Game
	trial   *trial
	id      tandem.PeerID
	session *rollback.Session
	pending []action // commands to submit
	ended   bool
	inputs  [][]tandem.Input
	results []result
}

func (w *peerGame) Unwrap() tandem.Stepper { return w.Game }

func (w *peerGame) Step(tick *tandem.Tick) {
	t, f := w.trial, tick.Frame
	w.inputs = append(w.inputs[:f], gamecall.CloneInputs(tick.Inputs))
	t.guessed = w.inputs
	w.results = append(w.results[:f], t.result(w.Game, t.step(w.Game, f, tick.Inputs)))
	t.guessed = nil
}

// playNetworked has rollback sessions play the script on a bad network. They pick
// the commands' frames, so the straight run is made anew from what they confirmed.
func (t *trial) playNetworked() {
	match := t.cfg.Match
	if t.script.seed%networkedOneIn != 0 || len(match.Seats) > tandem.MaxMeshPlayers {
		return
	}
	network, inputs := netsim.New(t.script.seed, badLink), t.script.inputs(match)
	var peers []*peerGame
	for p, id := range match.Seats {
		if id != tandem.NoPeer && slices.Index(match.Seats, id) == p {
			peers = append(peers, t.newPeer(network.Endpoint(id), inputs))
		}
	}

	period := time.Second / time.Duration(match.Rate)
	deadline := network.Now().Add(time.Minute + time.Duration(t.script.frames)*(period+time.Second))
	for slices.ContainsFunc(peers, (*peerGame).playing) {
		network.Advance(period)
		if network.Now().After(deadline) {
			t.differ("the sessions stalled")
		}
		for _, w := range peers {
			w.update(network.Now())
		}
	}

	t.play(peers[0].inputs[:peers[0].confirmed()])
	for f := range t.played.frames() {
		for _, w := range peers {
			t.frame = f
			if f < w.confirmed() {
				t.sameResult(w.Game, w.results[f], fmt.Sprintf("on peer %d", w.id))
			}
		}
	}
}

func (t *trial) newPeer(transport tandem.Transport, inputs [][]tandem.Input) *peerGame {
	w := &peerGame{Game: t.newGame(), trial: t, id: transport.Local()}
	for _, a := range t.script.actions {
		if a.kind == submits && t.cfg.Match.Seats[a.player] == w.id {
			w.pending = append(w.pending, a)
		}
	}
	var err error
	w.session, err = rollback.New(w, rollback.Config{
		Match: t.cfg.Match, Transport: transport, Delay: inputbuf.Fixed(0), Options: noTimeouts,
		Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			return append(dst, inputs[min(f, t.script.frames-1)][p].Data...)
		},
	})
	if err != nil {
		t.fail("peer %d: %v", w.id, err)
	}
	return w
}

func (w *peerGame) confirmed() tandem.Frame { return min(w.session.Confirmed(), w.trial.script.frames) }

func (w *peerGame) playing() bool { return !w.ended && w.confirmed() < w.trial.script.frames }

func (w *peerGame) update(now time.Time) {
	for len(w.pending) > 0 && w.pending[0].frame <= w.session.Frame() {
		if w.session.Submit(w.pending[0].player, w.pending[0].data) != nil {
			break // too many are waiting, or the match is over
		}
		w.pending = w.pending[1:]
	}
	err := w.session.Update(now)
	if err != nil && !errors.Is(err, tandem.ErrEnded) {
		w.trial.differ("peer %d: %v", w.id, err)
	}
	w.ended = w.ended || err != nil || finished(w.session)
}

func finished(s *rollback.Session) bool {
	return slices.ContainsFunc(s.Events(), func(e tandem.Event) bool { return e.Kind == tandem.Finished })
}
