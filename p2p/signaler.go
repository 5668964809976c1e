package p2p

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/tandem/tandem/internal/rendezvous"
)

const leaveTimeout = 300 * time.Millisecond

// signaler is the connection to the signal server.
type signaler struct {
	socket   rendezvous.Socket
	messages chan rendezvous.Message // closed when the connection ends
	err      error                   // why it ended; set before messages is closed

	ctx    context.Context
	hangUp context.CancelFunc
}

func dial(ctx context.Context, server *url.URL) (*signaler, error) {
	conn, _, err := websocket.Dial(ctx, server.String(), dialOptions())
	if err != nil {
		return nil, err
	}
	s := &signaler{socket: rendezvous.NewSocket(conn), messages: make(chan rendezvous.Message, 64)}
	s.ctx, s.hangUp = context.WithCancel(context.Background())
	go s.read()
	return s, nil
}

func (s *signaler) read() {
	defer close(s.messages)
	defer s.socket.Close()
	for {
		m, err := s.socket.Read(s.ctx)
		switch {
		case err != nil:
			s.err = fmt.Errorf("%w: %w", ErrServerLost, err)
			return
		case m.Refusal != nil:
			s.err = refused{m.Refusal}
			return
		}
		s.messages <- m
	}
}

// send may be called from any goroutine. A failure shows as the end of messages.
func (s *signaler) send(m rendezvous.Message) { _ = s.socket.Write(s.ctx, m) }

// hangUpSoon leaves just enough time for a goodbye.
func (s *signaler) hangUpSoon() { time.AfterFunc(leaveTimeout, s.hangUp) }

// close waits briefly for the server to hang up, which it does once the seats are
// free. So a Join that follows does not find its own ghost in the room.
func (s *signaler) close() {
	defer s.hangUp()
	s.hangUpSoon()
	s.send(rendezvous.Message{Leave: &struct{}{}})
	for range s.messages {
	}
}
