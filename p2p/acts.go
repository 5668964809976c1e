package p2p

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// maxWaitingActs bounds the messages and removals that the server has yet to take.
const maxWaitingActs = 16

// acts is what this member has told its room, until the server shows that it has it. Any
// goroutine may add, and none waits for the socket.
type acts struct {
	mu       sync.Mutex
	stance   rendezvous.Stance // as the server will hold it
	waiting  []rendezvous.Act
	last     int // the number given out
	sent     int // and the one written to this socket
	everSent int
	resumes  int        // which socket that is
	sending  sync.Mutex // keeps them in order
	budget   *rate.Limiter
}

func newActs(payload []byte) *acts {
	return &acts{stance: rendezvous.Stance{Round: -1, Payload: payload}, budget: rate.NewLimiter(rendezvous.ActsPerSecond, rendezvous.ActBurst)}
}

// amend changes the stance, unless another round has begun.
func (a *acts) amend(round int, change func(*rendezvous.Stance)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	next := a.stance
	if change(&next); round == a.stance.Round && !reflect.DeepEqual(next, a.stance) {
		a.stance = next
		a.restate()
	}
}

func (a *acts) restate() {
	a.waiting = slices.DeleteFunc(a.waiting, func(act rendezvous.Act) bool { return act.Stance != nil })
	a.push(rendezvous.Act{Stance: new(a.stance)})
}

// push lets anything but a message pass those that wait for the budget. An act that has
// never been sent can take another number.
func (a *acts) push(act rendezvous.Act) {
	at := slices.IndexFunc(a.waiting, func(other rendezvous.Act) bool { return other.Say != nil && other.Number > a.everSent })
	if at < 0 || act.Say != nil {
		at = len(a.waiting)
	}
	a.waiting = slices.Insert(a.waiting, at, act)
	for i := at; i < len(a.waiting); i++ {
		a.last++
		a.waiting[i].Number = a.last
	}
}

// add reports false if too many are waiting.
func (a *acts) add(act rendezvous.Act) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.waiting) >= maxWaitingActs {
		return false
	}
	a.push(act)
	return true
}

// changeSetup replaces any setup that is waiting. A stance that is waiting goes behind it, so
// that no round starts in between.
func (a *acts) changeSetup(setup []byte) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = slices.DeleteFunc(a.waiting, func(act rendezvous.Act) bool { return act.Setup != nil })
	a.push(rendezvous.Act{Setup: &rendezvous.Setup{Data: setup}})
	if slices.ContainsFunc(a.waiting, func(act rendezvous.Act) bool { return act.Stance != nil }) {
		a.restate()
	}
}

// setup returns the one that is waiting, or nil.
func (a *acts) setup() *rendezvous.Setup {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.waiting, func(act rendezvous.Act) bool { return act.Setup != nil }); i >= 0 {
		return a.waiting[i].Setup
	}
	return nil
}

func (a *acts) idle() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.stance.Idle
}

func (a *acts) settled() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.waiting) == 0
}

// note follows the server's view, which after a reconnection no longer holds this member ready.
func (a *acts) note(view *rendezvous.View, resumes int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	start := view.Start
	a.waiting = slices.DeleteFunc(a.waiting, func(act rendezvous.Act) bool { return act.Number <= start.Acted })
	if start.Round != a.stance.Round {
		a.stance.Round, a.stance.Ready, a.stance.Idle = start.Round, false, view.Lobby != nil && start.Late
	}
	if resumes != a.resumes {
		a.resumes, a.sent = resumes, 0
		if a.last > 0 {
			a.restate()
		}
	}
}

// due returns the acts to send now, and the socket that they are for. On any other they would
// overtake those that were lost with this one. The last are only messages, and need no budget.
func (a *acts) due(last bool) (due []rendezvous.Act, resumes int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, act := range a.waiting {
		if act.Number <= a.sent || last && act.Say == nil {
			continue
		}
		if !last && !a.budget.AllowN(time.Now(), act.Cost()) {
			break
		}
		due, a.sent, a.everSent = append(due, act), act.Number, max(a.everSent, act.Number)
	}
	return due, a.resumes
}

// sendActs tells a server of the first release the one thing that it understands.
func (c *Conn) sendActs(last bool) {
	c.acts.sending.Lock()
	defer c.acts.sending.Unlock()
	due, resumes := c.acts.due(last)
	for _, act := range due {
		if c.serverKnows.Load() > 0 {
			c.server.sendAfter(resumes, rendezvous.Message{Act: &act})
		} else if act.Stance != nil && act.Stance.Ready {
			c.server.sendAfter(resumes, rendezvous.Message{Rematch: &rendezvous.Rematch{After: act.Stance.Round}})
		}
	}
}

func (c *Conn) amend(round int, change func(*rendezvous.Stance)) {
	c.acts.amend(round, change)
	if !c.acts.settled() {
		c.wake()
	}
}
