// Package gallery holds back what a server's spectators are shown.
package gallery

import (
	"time"

	"github.com/tandem/tandem/authority/internal/scene"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/delta"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// maxBytes is the size of the waiting deltas at which only scenes that must arrive are still added.
const maxBytes = 256 << 20

// Cue is one thing that happens to an audience. Just one of its fields is set, but for Sure and Clock.
type Cue struct {
	Welcome  *serverwire.Welcome
	Standing *serverwire.Standing
	News     []byte // encoded
	// Clock comes with every new scene. Sure means that the match stops on that one.
	Clock *serverwire.Clock
	Sure  bool
	// Exit means that no more will come.
	Exit bool
}

// Gallery gives out cues in order, each a fixed time after it was added. It keeps scenes as deltas.
type Gallery struct {
	delay time.Duration
	pool  *scene.Pool
	queue []waiting
	size  int

	added, shown *scene.Scene
	scratch      []byte
}

type waiting struct {
	Cue
	at     time.Duration
	id     uint64
	packed []byte
}

// New returns an empty gallery.
func New(delay time.Duration, pool *scene.Pool) *Gallery {
	return &Gallery{delay: delay, pool: pool, added: pool.New(0, 0), shown: pool.New(0, 0)}
}

// Add keeps a cue and all that it points to. One with a Clock needs its scene.
func (g *Gallery) Add(now time.Duration, cue Cue, next *scene.Scene) {
	w := waiting{Cue: cue, at: now + g.delay}
	if cue.Clock != nil {
		if g.size > maxBytes && !cue.Sure {
			return
		}
		g.scratch = delta.Append(g.scratch[:0], g.added.Data, next.Data)
		w.id, w.packed = next.ID, wire.Pack(g.scratch)
		g.added.Release()
		g.added, g.size = next.Hold(), g.size+cap(w.packed)
	}
	g.queue = append(g.queue, w)
}

// Next returns a cue that is due, and for how long it has been.
func (g *Gallery) Next(now time.Duration) (cue Cue, overdue time.Duration, ok bool) {
	if len(g.queue) == 0 || g.queue[0].at > now {
		return Cue{}, 0, false
	}
	w := g.queue[0]
	g.queue[0], g.queue = waiting{}, g.queue[1:]
	if w.Clock != nil {
		// Neither can fail on what Add made.
		next := g.pool.New(w.id, w.Clock.Frame)
		g.scratch, _ = wire.UnpackInto(g.scratch, w.packed, wire.MaxMessage)
		next.Data, _ = delta.AppendTarget(next.Data, g.shown.Data, g.scratch, serverwire.MaxScene)
		g.shown.Release()
		g.shown, g.size = next, g.size-cap(w.packed)
	}
	return w.Cue, now - w.at, true
}

// Scene is that of the last Clock that Next gave.
func (g *Gallery) Scene() *scene.Scene { return g.shown }
