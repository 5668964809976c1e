package p2p

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/coder/websocket"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

const (
	pingInterval   = 3 * time.Second
	pingTimeout    = 8 * time.Second
	attemptTimeout = 4 * time.Second // for one of several servers
	minBackoff     = 100 * time.Millisecond
	maxBackoff     = 2 * time.Second
)

// watch closes a socket that has died silently, as one does when the server's
// machine fails or this one's address changes. A browser cannot ping, and does its own watching.
func (s *signaler) watch(ctx context.Context, socket rendezvous.Socket) {
	for wait.Sleep(ctx, pingInterval) {
		ping, cancel := context.WithTimeout(ctx, pingTimeout)
		err := socket.Ping(ping)
		cancel()
		if err != nil && len(s.messages) == 0 { // unread messages may be holding up the pong
			_ = socket.Close()
			return
		}
	}
}

// dialAny tries each server once, beginning after the one last tried.
func (s *signaler) dialAny(ctx context.Context) (_ rendezvous.Socket, err error) {
	for i := range s.servers {
		attempt, cancel := ctx, func() {}
		if i < len(s.servers)-1 {
			attempt, cancel = context.WithTimeout(ctx, attemptTimeout)
		}
		var conn *websocket.Conn
		conn, _, err = websocket.Dial(attempt, s.servers[s.next].String(), dialOptions())
		cancel()
		s.next = (s.next + 1) % len(s.servers)
		if err == nil {
			return rendezvous.NewSocket(conn), nil
		}
	}
	return rendezvous.Socket{}, err
}

// reconnect tries until a server takes this client back or refuses it, or reconnectFor
// ends. The waits are random, so that an instance's clients do not all come at once.
func (s *signaler) reconnect() (rendezvous.Socket, error) {
	ctx, cancel := context.WithTimeout(s.staying, s.reconnectFor)
	defer cancel()
	err := context.DeadlineExceeded
	for backoff := minBackoff; wait.Sleep(ctx, backoff/2+rand.N(backoff/2)); backoff = min(2*backoff, maxBackoff) {
		var socket rendezvous.Socket
		if socket, err = s.dialAny(ctx); err != nil {
			continue
		}
		if err = s.resume(ctx, socket); err == nil {
			return socket, nil
		}
		if _ = socket.Close(); isRefusal(err) {
			break
		}
	}
	return rendezvous.Socket{}, err
}

// resume asks for this client's place, and on a welcome puts the socket to use.
func (s *signaler) resume(ctx context.Context, socket rendezvous.Socket) error {
	if err := socket.Write(ctx, rendezvous.Message{Join: &s.request}); err != nil {
		return err
	}
	for {
		m, err := socket.Read(ctx)
		switch {
		case err != nil:
			return err
		case m.Refusal != nil:
			return refused{m.Refusal}
		case m.Welcome == nil:
			continue
		}
		s.mu.Lock()
		s.socket = socket
		rematch := s.rematch
		s.mu.Unlock()
		if rematch != nil {
			s.send(rendezvous.Message{Rematch: rematch})
		}
		s.messages <- m // in case the first socket ended before its welcome
		return nil
	}
}
