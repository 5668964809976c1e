package play

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
)

// Load gives a game a state that it did not just write itself.
func Load(game tandem.Game, state []byte) error {
	if err := gamecall.Guard(func() error { return game.LoadState(state) }); err != nil {
		return fmt.Errorf("loading a state: %w", err)
	}
	return nil
}

// TakeSnapshot encodes all that a peer needs to carry on from the confirmed frames.
func (r *Runner) TakeSnapshot() (tandem.Frame, []byte) {
	snapshot := r.cfg.Logs.Snapshot()
	snapshot.Chain, snapshot.Packed = r.cfg.Chain.Head(), wire.Pack(r.states.ConfirmedState())
	if r.cfg.Referee != nil {
		snapshot.TurnState = r.cfg.Referee.AppendTurn(nil)
	}
	return snapshot.Frame, snapshot.Append(nil)
}

func (r *Runner) loadSnapshot(snapshot *wire.Snapshot, state []byte) error {
	if r.cfg.Referee != nil {
		if err := r.cfg.Referee.LoadTurn(snapshot.TurnState); err != nil {
			return err
		}
	}
	return Load(r.cfg.Game, state)
}

// LoadFirst loads the snapshot at which a follower starts, and checks that the game took it whole.
func (r *Runner) LoadFirst(snapshot *wire.Snapshot, state []byte) error {
	if err := r.loadSnapshot(snapshot, state); err != nil {
		return err
	}
	if digest.State(r.cfg.Game.AppendState(nil)) != digest.State(state) {
		return errors.New("the game's AppendState does not give back what its LoadState took")
	}
	return nil
}

// Repair takes over a good state, and runs the confirmed frames since then again.
func (r *Runner) Repair(repair *desync.Repair) error {
	snapshot, chain, confirmed := repair.Snapshot, r.cfg.Chain, r.cfg.Logs.Confirmed()
	if err := r.loadSnapshot(snapshot, repair.State); err != nil {
		return err
	}
	chain.Replace(snapshot.Chain)
	var state []byte
	for f, paused := snapshot.Frame, snapshot.Roster.Paused; f < confirmed; f++ {
		paused = r.Step(f, paused, nil).Paused
		if digest.Checked(f, r.cfg.Header.HashEvery) {
			state = r.cfg.Game.AppendState(state[:0])
			chain.Fold(state)
		}
	}
	chain.Mark(confirmed)
	r.states.Restart()
	return nil
}

// Replace gives the game of an offline match another state, and records that. If the game refuses
// it, the game keeps the one that it had.
func (r *Runner) Replace(state []byte) error {
	before := slices.Clone(r.states.ConfirmedState())
	defer r.states.Restart()
	if err := Load(r.cfg.Game, state); err != nil {
		r.cfg.Life.Fail(Load(r.cfg.Game, before))
		return err
	}
	r.cfg.Recorder.Event(tandem.Event{Kind: tandem.Loaded, Frame: r.cfg.Logs.Confirmed(), Peer: tandem.NoPeer})
	r.cfg.Recorder.Load(state)
	return nil
}
