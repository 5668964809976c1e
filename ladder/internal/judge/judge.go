// Package judge works out from a relay's recording what happened in a match.
package judge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/gamecall/abi"
	"github.com/tandem/tandem/internal/gamecall/wasmhost"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/replay"
)

// Game re-simulates one mode's matches: in a sandbox if Wasm names a module, and otherwise in this process.
type Game struct {
	Wasm wasmhost.Config
	New  func(tandem.Match) (tandem.Game, error)
}

// Try finds out whether the game runs on a mode's rules and can say who won.
func (g Game) Try(rules modes.Rules) error {
	terms := tandem.Match{Game: rules.Game, Version: rules.Version, Rate: rules.Rate, Setup: []byte(rules.Setup)}
	for seat := range rules.Seats {
		terms.Seats = append(terms.Seats, tandem.PeerID(seat))
	}
	return gamecall.Guard(func() error {
		game, process, err := g.open(terms)
		if process != nil {
			defer process.Close()
		}
		if err != nil {
			return fmt.Errorf("making %q version %q: %w", rules.Game, rules.Version, err)
		}
		if ranker, ok := tandem.As[tandem.Ranker](game); !ok || process != nil && ranker.Ranks() == nil {
			return errors.New("the game is no tandem.Ranker, or its Ranks are nil at the start")
		}
		return nil
	})
}

func (g Game) open(terms tandem.Match) (game tandem.Game, process *wasmhost.Process, err error) {
	if g.Wasm.Module == "" {
		game, err = g.New(terms)
		return game, nil, err
	}
	if process, err = wasmhost.Start(g.Wasm); err != nil {
		return nil, nil, err
	}
	game, err = abi.NewGame(process, terms)
	return game, process, err
}

// ErrNotRun means that the game could not be run, which says nothing of the recording. Another try may succeed.
var ErrNotRun = errors.New("the game could not be run")

// Examine returns the evidence, which for a recording that cannot be rated is a Failure.
func (g Game) Examine(ctx context.Context, rules modes.Rules, recording []byte, fault match.Fault) (match.Evidence, error) {
	unrated := func(format string, args ...any) (match.Evidence, error) {
		return match.Evidence{Report: poolwire.Report{Failure: fmt.Sprintf(format, args...)}}, nil
	}
	course, err := follow(recording, rules)
	if err != nil {
		return unrated("the recording cannot be rated: %v", err)
	}
	if absent := course.absent(); absent != nil && fault.Cause == "" {
		return match.Evidence{Report: poolwire.Report{Failure: "a player did not come", Absent: absent}}, nil
	}
	report, ranks, err := g.rerun(ctx, course.terms, recording)
	if report.Relay == nil || errors.As(err, new(*wasmhost.Fault)) || ctx.Err() != nil {
		return match.Evidence{}, fmt.Errorf("%w: %w", ErrNotRun, err)
	}
	e := match.Evidence{Source: "the ladder re-simulated the relay's recording"}
	for _, peer := range report.Relay.Peers {
		if seat := slices.Index(course.terms.Seats, peer.Peer); seat >= 0 && peer.Differs {
			e.Desynced = append(e.Desynced, tandem.Player(seat))
		}
	}
	switch finished := err == nil && report.Relay.Finished; {
	case fault.Cause == poolwire.TapeFull && !finished && course.flooded(rules.Teams) != nil:
		e.Report, e.Forfeit = course.until(course.frames), "a player filled the recording, and has lost"
		for _, seat := range course.flooded(rules.Teams) {
			e.Left = append(e.Left, poolwire.Departure{Seat: seat})
		}
		e.Ranks = make([]int, rules.Seats)
	case fault.Cause != "" && (!finished || report.Frames > fault.Frame):
		return unrated("%s", fault.Cause)
	case len(e.Desynced) == rules.Seats && !finished:
		return unrated("the re-simulation agrees with no player, so the ladder's game is not theirs")
	case err != nil && len(e.Desynced) == 0 && !errors.Is(err, replay.ErrIncomplete):
		return unrated("the re-simulation failed: %v", err)
	case finished && (len(ranks) != rules.Seats || slices.Min(ranks) < 0):
		return unrated("the game's Ranks do not give each seat a place")
	case finished:
		e.Report = course.until(report.Frames - 1)
		e.Ranks = ranks
	default:
		e.Report = course.until(course.frames)
	}
	return e, nil
}

func (g Game) rerun(ctx context.Context, terms tandem.Match, recording []byte) (report replay.Report, ranks []int, err error) {
	err = gamecall.Guard(func() error {
		game, process, err := g.open(terms)
		if process != nil {
			defer process.Close()
			defer context.AfterFunc(ctx, process.Interrupt)()
		}
		switch {
		case err != nil:
		case process != nil:
			report, ranks, err = process.Rank(bytes.NewReader(recording))
		default:
			report, err = replay.Verify(bytes.NewReader(recording), func(tandem.Match) (tandem.Game, error) { return game, nil })
			if ranker, ok := tandem.As[tandem.Ranker](game); ok && err == nil {
				ranks = ranker.Ranks()
			}
		}
		return err
	})
	return report, ranks, err
}
