package p2p

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

const (
	leaveTimeout = 300 * time.Millisecond
	// welcomeTimeout allows for a server whose store is electing a leader.
	welcomeTimeout = 12 * time.Second
	// The server cuts off a client that sends more than 512 messages and then 20 a second.
	// Healing, which goes on for as long as an outage does, stays well within that.
	// Past spareMessages no path is begun, and past maxDebt more no signal is sent.
	spareMessages, maxDebt, sparePerSecond = 256, 200, 12
	relayFactor                            = 4
)

// signaler is the connection to the signal server. It outlives its sockets.
type signaler struct {
	messages chan news // closed when the server is lost for good
	err      error     // why; set before messages is closed

	ctx    context.Context
	hangUp context.CancelFunc
	// staying ends with the goodbye, after which a lost socket is not replaced.
	staying context.Context
	leave   context.CancelFunc

	needed  chan struct{}
	budget  *rate.Limiter
	maxDebt float64
	pings   sync.WaitGroup
	pongs   atomic.Bool // the server answers a ping message
	playing atomic.Bool // Join has returned

	// Only the reading goroutine uses these.
	dialer       dialer
	request      rendezvous.Join
	searchBegan  time.Time
	reconnectFor time.Duration

	mu      sync.Mutex
	socket  socket
	resumes int             // sockets before this one
	view    rendezvous.View // the latest
	outage  outage
}

// news is a message, and how many sockets came before the one that brought it.
type news struct {
	rendezvous.Message
	resumes int
}

func newSignaler(servers []*url.URL, request rendezvous.Join, reconnectFor time.Duration, searchBegan time.Time) *signaler {
	s := &signaler{
		request: request, reconnectFor: reconnectFor, searchBegan: searchBegan,
		messages: make(chan news, 64), needed: make(chan struct{}, 1),
	}
	factor := 1
	if request.Role == rendezvous.Relay {
		factor = relayFactor
	}
	s.budget, s.maxDebt = rate.NewLimiter(rate.Limit(factor*sparePerSecond), factor*spareMessages), float64(factor*maxDebt)
	s.dialer = dialer{servers: servers, needed: s.needed}
	return s
}

// open reaches one of the servers and sends the request. Unless it fails, close must follow.
func (s *signaler) open(ctx context.Context, giveUp func(error) bool) (err error) {
	if s.socket, err = s.dialer.dial(ctx, giveUp); err != nil {
		return err
	}
	s.ctx, s.hangUp = context.WithCancel(context.Background())
	s.staying, s.leave = context.WithCancel(s.ctx)
	_ = s.socket.Write(ctx, s.joinMessage()) // a failure shows when reading
	go s.run(s.socket)
	return nil
}

func (s *signaler) joinMessage() rendezvous.Message {
	request := s.request
	request.Pings = s.reconnectFor > 0
	if request.Quick != nil {
		request.Quick = new(*request.Quick)
		request.Quick.Waited = int32(time.Since(s.searchBegan) / time.Second)
	}
	return rendezvous.Message{Join: &request}
}

func (s *signaler) run(socket socket) {
	defer close(s.messages)
	for {
		err := s.read(socket)
		if !isRefusal(err) && s.reconnectFor > 0 && s.staying.Err() == nil {
			if socket, err = s.reconnect(err); err == nil {
				continue
			}
		}
		s.err = err
		if !isRefusal(err) {
			s.err = fmt.Errorf("%w: %w", ErrServerLost, err)
		}
		return
	}
}

func isRefusal(err error) bool { return errors.Is(err, tandem.ErrRefused) }

// read passes on one socket's messages until it ends.
func (s *signaler) read(socket socket) error {
	ctx, cancel := context.WithCancel(s.ctx)
	defer s.pings.Wait()
	defer cancel()
	defer socket.Close()
	pulse := &heartbeat{server: s, socket: socket, heard: make(chan struct{}, 1), roundTrip: s.dialer.took / 2}
	if s.reconnectFor > 0 {
		s.pings.Go(func() { pulse.run(ctx) })
	}
	for {
		m, err := socket.Read(ctx)
		wait.Nudge(pulse.heard)
		switch {
		case err != nil:
			return err
		case m.Refusal != nil:
			return refused{m.Refusal}
		case m.Pong == nil:
			s.pass(m)
		}
	}
}

// pass hands a message on, and keeps what a reconnect needs to resume this place.
func (s *signaler) pass(m rendezvous.Message) {
	if m.Welcome != nil {
		s.pongs.Store(m.Welcome.Pongs)
		s.request.Existing = false // a room that is still waiting may go with its server
		s.dialer.backoff = 0
	}
	if view := m.Room; view != nil {
		if s.request.Quick != nil {
			s.request.Room = view.Code
		}
		s.request.Resume = view.Start != nil
		// A standby can take any place in its room, but must not begin the room anew.
		s.request.Existing = view.Standby != nil && view.Standby.Started
		s.mu.Lock()
		// The setups come only when they change.
		if view.Start != nil && s.view.Start != nil {
			view.Start.Terms = cmp.Or(view.Start.Terms, s.view.Start.Terms)
		}
		if view.Lobby != nil && s.view.Lobby != nil {
			view.Lobby.Setup = cmp.Or(view.Lobby.Setup, s.view.Lobby.Setup)
		}
		s.view = *view
		s.mu.Unlock()
	}
	s.messages <- news{m, s.resumes}
}

func (s *signaler) latest() rendezvous.View {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}

// send may be called from any goroutine. What a lost socket swallows is sent again:
// acts on resuming, and signals by their link.
func (s *signaler) send(m rendezvous.Message) {
	if m.Signal != nil && s.budget.Tokens() < -s.maxDebt {
		return
	}
	s.budget.ReserveN(time.Now(), 1)
	s.mu.Lock()
	socket := s.socket
	s.mu.Unlock()
	_ = socket.Write(s.ctx, m)
}

// sendAfter is send, but only on the socket that came after so many others.
func (s *signaler) sendAfter(resumes int, m rendezvous.Message) {
	s.budget.ReserveN(time.Now(), 1)
	s.mu.Lock()
	socket, current := s.socket, s.resumes == resumes
	s.mu.Unlock()
	if current {
		_ = socket.Write(s.ctx, m)
	}
}

// need says that a link is broken. The socket is put to the test or, if there is none, dialled for.
func (s *signaler) need() { wait.Nudge(s.needed) }

// hasRoom reports whether a link may send what it could also send later.
func (s *signaler) hasRoom() bool { return s.budget.Tokens() > 0 }

// close waits briefly for the server to hang up, which it does once the seats are
// free. So a Join that follows does not find this connection still in the room.
func (s *signaler) close(lastWords func()) {
	defer s.hangUp()
	s.leave()
	time.AfterFunc(leaveTimeout, s.hangUp) // just enough for a goodbye
	lastWords()
	s.send(rendezvous.Message{Leave: &struct{}{}})
	for range s.messages {
	}
}
