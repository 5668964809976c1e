package p2p

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

const (
	leaveTimeout      = 300 * time.Millisecond
	maxKeptCandidates = 24 // for each peer
)

// signaler is the connection to the signal server. It outlives its sockets.
type signaler struct {
	messages chan rendezvous.Message // closed when the server is lost for good
	err      error                   // why; set before messages is closed

	ctx    context.Context
	hangUp context.CancelFunc
	// staying ends with the goodbye, after which a lost socket is not replaced.
	staying context.Context
	leave   context.CancelFunc

	// Only the reading goroutine uses these.
	servers      []*url.URL
	next         int // the server to dial
	request      rendezvous.Join
	reconnectFor time.Duration

	mu      sync.Mutex
	socket  rendezvous.Socket
	view    rendezvous.View // the latest
	sent    map[tandem.PeerID]negotiation
	rematch *rendezvous.Rematch
}

// negotiation is what was last sent to a peer, kept in case the server lost it.
type negotiation struct {
	description []rendezvous.Signal // at most one
	candidates  []rendezvous.Signal
}

// dial reaches one of the servers. The caller sends the request the first time.
func dial(ctx context.Context, servers []*url.URL, request rendezvous.Join, reconnectFor time.Duration) (_ *signaler, err error) {
	s := &signaler{
		servers: servers, request: request, reconnectFor: reconnectFor,
		messages: make(chan rendezvous.Message, 64), sent: map[tandem.PeerID]negotiation{},
	}
	s.socket, err = s.dialAny(ctx)
	if err != nil {
		return nil, err
	}
	s.ctx, s.hangUp = context.WithCancel(context.Background())
	s.staying, s.leave = context.WithCancel(s.ctx)
	go s.run(s.socket)
	return s, nil
}

func (s *signaler) run(socket rendezvous.Socket) {
	defer close(s.messages)
	for {
		err := s.read(socket)
		s.request.Existing = false // a room that was still waiting may have gone with this client
		mayReconnect := !isRefusal(err) && s.reconnectFor > 0 && s.staying.Err() == nil
		if mayReconnect {
			if socket, err = s.reconnect(); err == nil {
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
func (s *signaler) read(socket rendezvous.Socket) error {
	ctx, cancel := context.WithCancel(s.ctx)
	var pinger sync.WaitGroup
	defer pinger.Wait()
	defer cancel()
	defer socket.Close()
	if s.reconnectFor > 0 {
		pinger.Go(func() { s.watch(ctx, socket) })
	}
	for {
		m, err := socket.Read(ctx)
		switch {
		case err != nil:
			return err
		case m.Refusal != nil:
			return refused{m.Refusal}
		case m.Room != nil:
			s.note(*m.Room)
		}
		s.messages <- m
	}
}

// note keeps the view, and what a reconnect needs to resume this place.
func (s *signaler) note(view rendezvous.View) {
	if s.request.Quick != nil {
		s.request.Room = view.Code
	}
	s.request.Resume = view.Start != nil
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view = view
}

func (s *signaler) latest() rendezvous.View {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}

// send may be called from any goroutine. What a lost socket swallows is sent again:
// a rematch by reconnect, and signals by repeat.
func (s *signaler) send(m rendezvous.Message) {
	s.mu.Lock()
	if m.Rematch != nil {
		s.rematch = m.Rematch
	}
	if m.Signal != nil {
		n := s.sent[m.Signal.Peer]
		if m.Signal.Candidate != "" && m.Signal.Candidate != askRestart {
			n.candidates = append(n.candidates[max(len(n.candidates)-maxKeptCandidates+1, 0):], *m.Signal)
		} else if m.Signal.Offer != "" || m.Signal.Answer != "" {
			n.description = []rendezvous.Signal{*m.Signal}
		}
		s.sent[m.Signal.Peer] = n
	}
	socket := s.socket
	s.mu.Unlock()
	_ = socket.Write(s.ctx, m)
}

// repeat sends a peer the latest negotiation again.
func (s *signaler) repeat(peer tandem.PeerID) {
	s.mu.Lock()
	socket, signals := s.socket, slices.Concat(s.sent[peer].description, s.sent[peer].candidates)
	s.mu.Unlock()
	for _, signal := range signals {
		_ = socket.Write(s.ctx, rendezvous.Message{Signal: &signal})
	}
}

func (s *signaler) forget(peer tandem.PeerID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sent, peer)
}

// hangUpSoon leaves just enough time for a goodbye.
func (s *signaler) hangUpSoon() { time.AfterFunc(leaveTimeout, s.hangUp) }

// close waits briefly for the server to hang up, which it does once the seats are
// free. So a Join that follows does not find this connection still in the room.
func (s *signaler) close() {
	defer s.hangUp()
	s.leave()
	s.hangUpSoon()
	s.send(rendezvous.Message{Leave: &struct{}{}})
	for range s.messages {
	}
}
