//go:build !js

package signal

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/wait"
)

const (
	// gatherTimeout is how long those whom a queue has matched wait for each other.
	gatherTimeout = 3 * time.Second
	// confirmTimeout is how long one of them may take to show that it is still there.
	confirmTimeout = 2 * time.Second
	// evictionWait is how long a new player waits for the players of a deserted room to resume
	// it, before it takes the code over. A client tries again at least every 2 s. Others
	// could not play there anyway, and wait for nearly as long as their Join allows.
	evictionWait, visitorWait = 2500 * time.Millisecond, 12 * time.Second
	// startedIdleFactor stretches the idle timeout once a match runs, as its packets bypass the server.
	startedIdleFactor = 24
)

var (
	errAbandoned = errors.New("the others of a quick match did not come")
	errHeld      = errors.New("the room is held for its players")
)

// membership is a client's time in one room. It is that room's [room.Listener].
type membership struct {
	*client
	code    string
	room    atomic.Pointer[room.Room] // as last reported by the store
	changed chan struct{}
	vacancy vacancy

	// Only RoomChanged uses these.
	told     *rendezvous.View // the last, without the setups
	lastSaid int
}

// enterRoom keeps the client in a room for as long as it may, and returns why that ended.
func (c *client) enterRoom(request rendezvous.Join) (entered bool, err error) {
	if offered := request.Role == rendezvous.Relay && request.Trusted && request.Quick != nil; !offered { // which is in players' rooms only
		exit, err := c.usage.enter(request.Room)
		if err != nil {
			return false, err
		}
		defer exit()
	}
	m := &membership{client: c, code: request.Room, changed: make(chan struct{}, 1)}
	stop := sync.OnceFunc(c.server.store.Listen(m.code, c.id, m))
	defer stop()

	began, metrics := time.Now(), c.server.metrics
	err = m.join(request)
	if isRefusal(err) || errors.Is(err, errHeld) {
		return false, err
	}
	if err == nil { // if the store failed, the join may still have been saved, so depart runs below
		metrics.joinTime.Observe(time.Since(began).Seconds())
		metrics.members.Inc()
		defer metrics.members.Dec()
		c.server.noteActivity()
		c.log.Info("joined", "room", m.code, "game", request.Terms.Game, "role", cmp.Or(request.Role, "player"), "id", request.Profile.ID)
		c.startWriter()
		err = m.follow()
	}
	stop()
	if !errors.Is(err, errAbandoned) {
		m.depart(errors.Is(err, errLeft) || isRefusal(err))
	}
	return true, err
}

func (m *membership) join(request rendezvous.Join) error {
	deadline := time.Now().Add(evictionWait)
	if request.Role != rendezvous.Player {
		deadline = time.Now().Add(visitorWait)
	}
	for {
		err := m.update(func(r room.Room, seed uint64) (room.Room, error) {
			if r.WouldEvict(request) && time.Now().Before(deadline) {
				return r, errHeld
			}
			return r.Join(m.id, request, seed)
		})
		if refusal, ok := errors.AsType[*rendezvous.Refusal](err); ok && refusal.Reason == rendezvous.Over {
			_ = m.update(func(r room.Room, _ uint64) (room.Room, error) { return r.Told(request), nil }) // else it is told again
		}
		if !errors.Is(err, errHeld) || !wait.Sleep(m.ctx, evictionWait/25) {
			return err
		}
	}
}

func (m *membership) depart(forGood bool) {
	err := m.update(func(r room.Room, seed uint64) (room.Room, error) {
		if forGood {
			return r.Leave(m.id, seed), nil
		}
		return r.Lose(m.id, time.Now()), nil
	})
	if err != nil {
		m.log.Debug("a place will be freed once the store works", "room", m.code, "error", err)
	}
}

// update changes the room. It runs to its end also if the client has gone.
func (m *membership) update(change func(room.Room, uint64) (room.Room, error)) error {
	seed := room.NewSeed()
	return m.server.store.Update(context.Background(), m.code, func(r room.Room) (room.Room, error) { return change(r, seed) })
}

func (m *membership) follow() (err error) {
	idle := time.NewTimer(m.idleTimeout())
	defer idle.Stop()
	defer m.withdrawSeats()
	var offerAgain <-chan time.Time
	for err == nil {
		select {
		case message, ok := <-m.inbox:
			if !ok {
				return m.readErr
			}
			err = m.act(message)
		case <-m.changed:
			err = m.displaced()
			idle.Reset(m.idleTimeout())
			m.offerSeats()
		case <-m.vacancy.spent(): // whoever was sent may not come
			offerAgain = time.After(gatherTimeout)
		case <-offerAgain:
			m.withdrawSeats()
			m.offerSeats()
		case <-idle.C:
			err = m.expire()
			idle.Reset(m.idleTimeout())
		}
	}
	return err
}

func (m *membership) latest() room.Room { return *cmp.Or(m.room.Load(), &room.Room{}) }

func (m *membership) idleTimeout() time.Duration {
	switch idle, r := m.server.config.IdleTimeout, m.latest(); {
	case r.Started() && (r.Lobby == nil || r.Running()):
		return max(idle, startedIdleFactor*idle)
	case m.request.Quick != nil && !r.Started():
		return gatherTimeout
	default:
		return idle
	}
}

func (m *membership) expire() error {
	if m.request.Quick == nil || m.latest().Started() {
		return rendezvous.Refuse(rendezvous.Expired, "nothing has happened in the room for %v", m.idleTimeout())
	}
	started := false // the last player may have arrived since the timer fired
	err := m.update(func(r room.Room, seed uint64) (room.Room, error) {
		if started = r.Started(); started {
			return r, nil
		}
		return r.Leave(m.id, seed), nil
	})
	if err != nil || started {
		return err
	}
	return errAbandoned
}

// displaced returns why the room no longer holds this connection, or nil.
func (m *membership) displaced() error {
	switch r := m.latest(); {
	case r.Connected(m.id):
		return nil
	case slices.ContainsFunc(r.Members, func(other room.Member) bool { return other.ID == m.id }):
		return errSentAway // another instance took this one for dead, so the client must resume
	case r.HasKey(m.request):
		return errSuperseded // no refusal, in case the other connection is the stale one
	default:
		return r.WhyGone(m.request)
	}
}

func (m *membership) act(message rendezvous.Message) error {
	switch {
	case message.Rematch != nil:
		return m.update(func(r room.Room, seed uint64) (room.Room, error) { return r.Rematch(m.id, message.Rematch.After, seed) })
	case message.Act != nil:
		if !m.acts.AllowN(time.Now(), message.Act.Cost()) {
			return rendezvous.Refuse(rendezvous.Busy, "too many messages and changes to the room")
		}
		return m.update(func(r room.Room, seed uint64) (room.Room, error) { return r.Act(m.id, *message.Act, seed) })
	case message.Report != nil:
		return m.update(func(r room.Room, _ uint64) (room.Room, error) { return r.Report(m.id, *message.Report), nil })
	case message.Signal != nil:
		if err := m.displaced(); err != nil {
			return err
		}
		to, signal, err := m.latest().Route(m.id, *message.Signal)
		if to == "" {
			return err
		}
		m.server.noteActivity()
		m.server.metrics.signals.Inc()
		return m.server.store.Send(m.ctx, m.code, to, signal)
	}
	return nil
}

// RoomChanged implements [room.Listener].
func (m *membership) RoomChanged(r room.Room) {
	m.room.Store(&r)
	if view, member := r.View(m.id); member {
		view.Code = m.code
		m.tell(r, view)
		for _, said := range r.SaidTo(m.id, m.lastSaid) {
			m.lastSaid = said.Number
			m.post(rendezvous.Message{Said: &said})
		}
	}
	wait.Nudge(m.changed)
}

// tell sends a view unless the client has it, and with it those setups that are new to the client.
func (m *membership) tell(r room.Room, view rendezvous.View) {
	last := cmp.Or(m.told, &rendezvous.View{})
	if reflect.DeepEqual(*last, view) {
		return
	}
	m.told = new(view)
	if view.Start != nil && (last.Start == nil || r.Lobby != nil && last.Start.Round != r.Round) {
		view.Start = new(*view.Start)
		view.Start.Terms = &r.Terms
	}
	if view.Lobby != nil && (last.Lobby == nil || last.Lobby.Edition != r.Lobby.Edition) {
		view.Lobby = new(*view.Lobby)
		view.Lobby.Setup = &rendezvous.Setup{Data: r.Lobby.Setup}
	}
	m.post(rendezvous.Message{Room: &view})
}

// Signalled implements [room.Listener].
func (m *membership) Signalled(signal rendezvous.Signal) { m.post(rendezvous.Message{Signal: &signal}) }
