//go:build !js

package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
)

const (
	minRate   = 60 // of Updates, so that a slow game's packets do not wait for its frames
	saveEvery = time.Second
)

var errUnattended = errors.New("the match did not take place")

// loop is what only Run's goroutine knows.
type loop struct {
	*Host
	afterUpdate func(*authority.Server) // a booking's

	ticker  *time.Ticker
	updated time.Time
	saved   time.Time
	drained time.Time // when the drain began
	result  *Result   // while the match is over
	asked   bool      // for a match after that one
	leaving bool
	failure error // why it leaves, if that is no wish
}

func (l *loop) run(ctx context.Context) error {
	l.ticker = time.NewTicker(l.period())
	defer l.ticker.Stop()
	for ; ; <-l.ticker.C {
		now := time.Now()
		l.steer(ctx, now)
		err := l.server.Update(now)
		if gap := now.Sub(l.updated); !l.updated.IsZero() && gap > l.period()+time.Second {
			l.log.write(slog.LevelWarn, "the loop stood still", "for", gap.Round(time.Millisecond).String())
		}
		l.updated = now
		l.observe()
		switch ended := errors.Is(err, tandem.ErrEnded); {
		case errors.Is(err, tandem.ErrTimeout):
			return errors.Join(l.failure, fmt.Errorf("%w: %w", errUnattended, err))
		case err != nil && !ended:
			return errors.Join(l.failure, err) // the last checkpoint is safer than this state
		case l.saver == nil:
		case ended && l.result != nil:
			l.saver.keep(nil)
		case ended || now.Sub(l.saved) >= saveEvery:
			l.saved = now
			l.saver.keep(new(l.server.Snapshot()))
		}
		l.monitor.tick(time.Since(now), l.server, l.players(false))
		if err != nil {
			return l.failure
		}
	}
}

func (l *loop) period() time.Duration {
	if l.cfg.Server.Variable {
		return time.Second / time.Duration(l.match.Rate)
	}
	return time.Second / time.Duration(max(l.match.Rate, minRate))
}

// steer comes before an Update, and drains, leaves or begins the next match.
func (l *loop) steer(ctx context.Context, now time.Time) {
	if l.draining.Load() && l.drained.IsZero() {
		l.drained = now
		l.server.Drain()
		l.log.write(slog.LevelInfo, "draining", "limit", l.cfg.Drain.String())
	}
	if l.leaving {
		return
	}
	select {
	case l.failure = <-l.sockets.failed:
	default:
	}
	switch {
	case l.failure != nil:
		l.leave("an error")
	case ctx.Err() != nil:
		l.leave("told to")
	case l.drained.IsZero():
		// The Update that uses up the time for results sends everyone away.
		if left, _ := l.server.TimeLeft(); l.result != nil && !l.asked && left <= now.Sub(l.updated) {
			l.next()
		}
	case l.result != nil:
		l.leave("the match is over")
	case l.server.Phase() == authority.Waiting:
		l.leave("the match has not begun")
	case l.players(l.saver == nil) == 0: // without a save, one who is away would lose the match
		l.leave("nobody is playing")
	case now.Sub(l.drained) >= l.cfg.Drain:
		l.leave("the drain's time is up")
	}
}

func (l *loop) leave(reason string) {
	l.leaving = true
	if !l.cfg.OnDemand {
		l.Drain()
	}
	suspends := l.saver != nil && l.result == nil
	l.log.write(slog.LevelInfo, "stopping", "reason", reason, "saving", suspends)
	if suspends {
		l.server.Suspend()
	} else {
		l.server.Leave()
	}
}

func (l *loop) next() {
	if l.asked = true; l.cfg.Next == nil {
		return
	}
	match, wanted := l.cfg.Next(*l.result)
	if !wanted {
		return
	}
	if err := l.begin(match); err != nil && !errors.Is(err, tandem.ErrEnded) {
		l.failure = fmt.Errorf("the next match: %w", err)
		l.leave("an error")
	}
}

func (l *loop) begin(match tandem.Match) error {
	game, err := l.cfg.New(match.Clone())
	if err != nil {
		return err
	}
	record, err := l.recorder.begin()
	if err != nil { // as when a disk fails in mid-match, play goes on
		l.log.write(slog.LevelError, "the next match is not recorded", "error", err)
		l.monitor.recordingFailures.Inc()
		l.recorder.fail(err)
	}
	if err := l.server.Next(game, match, record); err != nil {
		l.recorder.discard()
		return err
	}
	l.recorder.announce()
	l.match, l.result, l.asked = match.Clone(), nil, false
	l.ticker.Reset(l.period())
	return nil
}

// observe follows an Update.
func (l *loop) observe() {
	for _, event := range l.server.Events() {
		if event.Kind == tandem.Joined { // so that a crash does not forget whose seat it is
			l.saved = time.Time{}
		}
		if event.Kind == tandem.RecordingFailed {
			l.monitor.recordingFailures.Inc()
		}
		l.log.event(event, l.newcomer(event)...)
	}
	if l.cfg.AfterUpdate != nil {
		l.cfg.AfterUpdate(l.server)
	}
	if l.afterUpdate != nil {
		l.afterUpdate(l.server)
	}
	if l.result != nil || l.server.Phase() != authority.Over {
		return
	}
	l.result = &Result{Match: l.match, Frames: l.server.Frame(), Ranks: l.server.Ranks(), Seats: l.server.Seats(), Replay: l.recorder.path}
	l.log.write(slog.LevelInfo, "result", "frames", l.result.Frames, "ranks", l.result.Ranks)
	l.monitor.matches.Inc()
	if l.cfg.Over != nil {
		l.cfg.Over(*l.result)
	}
	l.saved = time.Time{} // after a crash now, the match must not be played again
}

// newcomer says, for the log, who has joined and how.
func (l *loop) newcomer(event tandem.Event) (pairs []any) {
	if event.Kind != tandem.Joined && event.Kind != tandem.SpectatorJoined {
		return nil
	}
	if event.Peer == l.id {
		return []any{"network", "local"}
	}
	if pass, _ := l.server.Pass(event.Peer); pass.Identity != "" {
		pairs = append(pairs, "identity", pass.Identity)
	}
	if network := l.sockets.network(event.Peer); network != "" {
		pairs = append(pairs, "network", network)
	}
	return append(pairs, "peer", event.Peer)
}

// players counts the seats of clients. One that loads may still have a bot in its seat.
func (l *loop) players(awayToo bool) (count int) {
	for _, seat := range l.server.Seats() {
		if seat.Loading || seat.Peer != tandem.NoPeer && seat.Peer != l.id && (awayToo || !seat.Away) {
			count++
		}
	}
	return count
}
