package authority

import (
	"fmt"
	"math"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
)

const (
	mostWindow = 2 * tandem.MaxRate
	// mostGuessedEffects bounds those that await the server's word. Later ones
	// appear when it comes.
	mostGuessedEffects = 4096
)

// prediction is the game as a client expects it to be.
type prediction struct {
	frame, confirmed tandem.Frame
	stalledAt        tandem.Frame // the ticks at the last look
	tick             tandem.Tick
	hashes           map[tandem.Frame]uint64 // of the states for which a snapshot may come
	state            []byte
	correction       [3]float64

	guessed   []tandem.EffectEvent
	toldUntil tandem.Frame // the server has told of an effect on the frame before
	settled   tandem.Frame // all effects before this frame are among the first settledBy news
	settledBy uint64
}

// reconcile loads the newest snapshot, and runs the frames since then again.
func (c *Client) reconcile() error {
	g := &c.gallery
	defer c.settleEffects()
	ended := c.err != nil
	if g.frame == c.confirmed && (!ended || g.frame == 0) {
		return nil
	}
	started, fresh, front := c.confirmed > 0, g.frame > c.confirmed, c.frame
	hash, predicted := c.hashes[g.frame]
	right := predicted && hash == digest.State(g.state)
	c.confirmed = g.frame
	for f := range c.hashes {
		if f <= g.frame {
			delete(c.hashes, f)
		}
	}
	if right && !ended && c.cfg.OnSnapshot == nil {
		return nil
	}
	before := c.position(started)
	if err := c.game.LoadState(g.state); err != nil {
		return fmt.Errorf("loading the server's state after %d frames: %w", g.frame, err)
	}
	if c.frame = g.frame; !started {
		c.hashes = map[tandem.Frame]uint64{}
		c.emit(tandem.Started, c.frame, tandem.NoPeer)
	}
	if fresh && c.cfg.OnSnapshot != nil {
		c.cfg.OnSnapshot(g.frame)
	}
	if ended || front < g.frame {
		return nil
	}
	for c.frame < front {
		c.step()
	}
	if !right {
		c.countRollback(int(front-g.frame), before)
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
	limit := c.confirmed + tandem.Frame(c.cfg.Window)
	if c.ticks > limit && c.ticks != c.stalledAt {
		c.stats.Stalls++
	}
	for c.stalledAt = c.ticks; c.frame < min(c.ticks, limit); {
		f := c.frame
		c.step()
		for _, effect := range c.tick.Emitted {
			if f >= c.toldUntil && len(c.guessed) < mostGuessedEffects {
				c.guessed = append(c.guessed, tandem.EffectEvent{Effect: effect, Frame: f})
				c.tell(effect, f, tandem.EffectAppeared)
			}
		}
	}
}

// step runs a frame in which the others hold what they held in the newest snapshot.
func (c *Client) step() {
	t := &c.tick
	t.Frame, t.Inputs, t.Emitted = c.frame, append(t.Inputs[:0], c.gallery.seats...), t.Emitted[:0]
	t.Inputs[c.players[0]] = tandem.Input{Present: true, Data: orNil(c.inputs.At(max(c.frame, c.inputs.First())).Data)}
	c.game.Step(t)
	if c.frame++; (c.frame-c.confirmed)%tandem.Frame(c.snapshotEvery) == 0 {
		c.state = c.game.AppendState(c.state[:0])
		c.hashes[c.frame] = digest.State(c.state)
	}
}

func (c *Client) confirmEffect(effect tandem.Effect, f tandem.Frame) {
	c.toldUntil = f + 1
	i := slices.IndexFunc(c.guessed, func(g tandem.EffectEvent) bool {
		return g.Frame == f && g.Kind == effect.Kind && g.ID == effect.ID
	})
	if i < 0 {
		c.tell(effect, f, tandem.EffectAppeared)
	} else {
		c.guessed = slices.Delete(c.guessed, i, i+1)
	}
	c.tell(effect, f, tandem.EffectConfirmed)
}

// settleEffects cancels the guesses that the server would have told of by now.
// Snapshots overtake news, so each says how much news came before it.
func (c *Client) settleEffects() {
	if c.newsCount >= c.settledBy {
		c.cancelEffects(c.settled)
		c.settled, c.settledBy = c.gallery.frame, c.gallery.news
	}
}

func (c *Client) cancelEffects(before tandem.Frame) {
	for ; len(c.guessed) > 0 && c.guessed[0].Frame < before; c.guessed = c.guessed[1:] {
		c.tell(c.guessed[0].Effect, c.guessed[0].Frame, tandem.EffectCancelled)
	}
}
