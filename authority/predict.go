package authority

import (
	"fmt"
	"math"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
)

const (
	maxWindow = 2 * tandem.MaxRate
	// maxGuessedEffects bounds the predicted effects that the server has yet to
	// confirm. Further ones appear only once it does.
	maxGuessedEffects = 4096
)

// prediction is the game as a client expects it to be.
type prediction struct {
	frame, confirmed tandem.Frame
	stalledAt        tandem.Frame // ticks at the last predict, so that a stalled frame counts once
	tick             tandem.Tick
	hashes           map[tandem.Frame]uint64 // of the predicted states for which a snapshot may come
	state            []byte
	correction       [3]float64

	guessed        []tandem.EffectEvent // appeared, and neither confirmed nor cancelled; oldest first
	confirmedUntil tandem.Frame         // the frame after that of the server's latest effect
	// Once settledByNews items of news have come, so has every effect before frame settled.
	settled       tandem.Frame
	settledByNews uint64
}

// reconcile loads the newest snapshot, and runs the frames since then again.
func (c *Client) reconcile() error {
	newest := &c.received
	defer c.settleEffects()
	ended := c.err != nil
	mustReload := ended && newest.frame != 0 // to end on the server's state, not on a prediction
	if newest.frame == c.confirmed && !mustReload {
		return nil
	}
	started, fresh, predictedUntil := c.confirmed > 0, newest.frame > c.confirmed, c.frame
	hash, predicted := c.hashes[newest.frame]
	guessedRight := predicted && hash == digest.State(newest.state)
	c.confirmed = newest.frame
	for f := range c.hashes {
		if f <= newest.frame {
			delete(c.hashes, f)
		}
	}
	if guessedRight && !ended && c.cfg.OnSnapshot == nil {
		return nil
	}
	before := c.position(started)
	if err := c.game.LoadState(newest.state); err != nil {
		return fmt.Errorf("loading the server's state after %d frames: %w", newest.frame, err)
	}
	c.frame = newest.frame
	if !started {
		c.hashes = map[tandem.Frame]uint64{}
		c.emit(tandem.Started, c.frame, tandem.NoPeer)
	}
	if fresh && c.cfg.OnSnapshot != nil {
		c.cfg.OnSnapshot(newest.frame)
	}
	if ended || predictedUntil < newest.frame {
		return nil
	}
	for c.frame < predictedUntil {
		c.step()
	}
	if !guessedRight {
		c.countRollback(int(predictedUntil-newest.frame), before)
	}
	return nil
}

func (c *Client) position(started bool) [3]float64 {
	if c.cfg.Position == nil || !started {
		return [3]float64{}
	}
	return c.cfg.Position(c.players[0])
}

func (c *Client) countRollback(depth int, before [3]float64) {
	s := &c.stats
	s.Rollbacks, s.RolledBackFrames = s.Rollbacks+1, s.RolledBackFrames+int64(depth)
	s.RollbackDepth, s.MaxRollbackDepth = depth, max(s.MaxRollbackDepth, depth)
	distance := 0.0
	for i, after := range c.position(true) {
		c.correction[i] = after - before[i]
		distance = math.Hypot(distance, c.correction[i])
	}
	if distance > 0 {
		s.Corrections, s.TotalCorrection, s.MaxCorrection = s.Corrections+1, s.TotalCorrection+distance, max(s.MaxCorrection, distance)
	}
}

// predict runs the frames that have not run yet, as far as the window allows.
func (c *Client) predict() {
	windowEnd := c.confirmed + tandem.Frame(c.cfg.Window)
	if c.ticks > windowEnd && c.ticks != c.stalledAt {
		c.stats.Stalls++
	}
	c.stalledAt = c.ticks
	for c.frame < min(c.ticks, windowEnd) {
		f := c.frame
		c.step()
		for _, effect := range c.tick.Emitted {
			if f >= c.confirmedUntil && len(c.guessed) < maxGuessedEffects {
				c.guessed = append(c.guessed, tandem.EffectEvent{Effect: effect, Frame: f})
				c.reportEffect(effect, f, tandem.EffectAppeared)
			}
		}
	}
}

// step runs a frame in which the others hold what they held in the newest snapshot.
func (c *Client) step() {
	inputs := c.tick.Inputs[:0]
	for _, seat := range c.received.seats {
		inputs = append(inputs, gamecall.Input(seat.Present, seat.Data, nil))
	}
	inputs[c.players[0]] = gamecall.Input(true, c.inputs.At(max(c.frame, c.inputs.First())).Data, nil)
	c.tick = gamecall.Tick(c.frame, inputs, c.tick.Emitted)
	c.game.Step(&c.tick)
	c.frame++
	if (c.frame-c.confirmed)%tandem.Frame(c.snapshotEvery) == 0 {
		c.state = c.game.AppendState(c.state[:0])
		c.hashes[c.frame] = digest.State(c.state)
	}
}

func (c *Client) confirmEffect(effect tandem.Effect, f tandem.Frame) {
	c.confirmedUntil = f + 1
	i := slices.IndexFunc(c.guessed, func(g tandem.EffectEvent) bool {
		return g.Frame == f && g.Kind == effect.Kind && g.ID == effect.ID
	})
	if i < 0 {
		c.reportEffect(effect, f, tandem.EffectAppeared)
	} else {
		c.guessed = slices.Delete(c.guessed, i, i+1)
	}
	c.reportEffect(effect, f, tandem.EffectConfirmed)
}

// settleEffects cancels the predicted effects that the server would have confirmed
// by now. A snapshot can overtake the news that confirms them, so it says how much
// news was sent before it, and the cancelling waits for that much.
func (c *Client) settleEffects() {
	if c.newsCount >= c.settledByNews {
		c.cancelEffects(c.settled)
		c.settled, c.settledByNews = c.received.frame, c.received.news
	}
}

func (c *Client) cancelEffects(before tandem.Frame) {
	for ; len(c.guessed) > 0 && c.guessed[0].Frame < before; c.guessed = c.guessed[1:] {
		c.reportEffect(c.guessed[0].Effect, c.guessed[0].Frame, tandem.EffectCancelled)
	}
}
