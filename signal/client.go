//go:build !js

package signal

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem/internal/rendezvous"
	"github.com/tandem/tandem/internal/room"
)

// The burst lets a client open 15 links with 30 candidates each. The outbox is
// larger, so that one member's flood cuts off the sender and not the receiver.
const (
	messageBurst      = 512
	messagesPerSecond = 20
	outboxMessages    = 1024
)

// client is the server's side of one websocket.
type client struct {
	server *Server
	socket rendezvous.Socket
	log    *slog.Logger
	id     room.MemberID
	outbox chan *rendezvous.Message
	room   atomic.Pointer[room.Room] // the latest news

	ctx        context.Context
	disconnect context.CancelFunc
}

func newClient(s *Server, socket rendezvous.Socket, log *slog.Logger) *client {
	c := &client{
		server: s, socket: socket, log: log,
		id:     room.MemberID(rand.Text()),
		outbox: make(chan *rendezvous.Message, outboxMessages),
	}
	c.room.Store(&room.Room{})
	c.ctx, c.disconnect = context.WithCancel(s.ctx)
	return c
}

func (c *client) serve() {
	var writer sync.WaitGroup
	defer writer.Wait()
	defer c.disconnect()

	request, err := c.readJoin()
	if err == nil {
		c.log = c.log.With("room", request.Room)
		err = c.attend(request, &writer)
	}
	if refusal, ok := errors.AsType[*rendezvous.Refusal](err); ok {
		c.log.Info("refused", "reason", refusal.Reason, "detail", refusal.Error())
		_ = c.socket.Write(c.ctx, rendezvous.Message{Refusal: refusal}) // the socket closes either way
	}
}

func (c *client) readJoin() (rendezvous.Join, error) {
	ctx, cancel := context.WithTimeout(c.ctx, c.server.keepAlive)
	defer cancel()
	m, err := c.socket.Read(ctx)
	switch {
	case err != nil:
		return rendezvous.Join{}, err
	case m.Join == nil:
		return rendezvous.Join{}, rendezvous.Refuse(rendezvous.Invalid, "the first message must be a join")
	case m.Join.Protocol != rendezvous.Protocol:
		return rendezvous.Join{}, rendezvous.Refuse(rendezvous.WrongProtocol,
			"the server's protocol is %d, not %d", rendezvous.Protocol, m.Join.Protocol)
	}
	if err := m.Join.Check(); err != nil {
		return rendezvous.Join{}, rendezvous.Refuse(rendezvous.Invalid, "%v", err)
	}
	return *m.Join, nil
}

// attend keeps the client in its room until it leaves, is lost or is refused.
func (c *client) attend(request rendezvous.Join, writer *sync.WaitGroup) error {
	store := c.server.store
	stop, err := store.Listen(c.id, c)
	if err != nil {
		return err
	}
	defer stop()

	// Queued ahead of the room's first news, but sent only if the join succeeds.
	c.post(rendezvous.Message{Welcome: &rendezvous.Welcome{Terms: request.Terms, ICEServers: c.server.iceServers}})
	seed := newSeed()
	err = store.Update(c.ctx, request.Room, func(r room.Room) (room.Room, error) { return r.Join(c.id, request, seed) })
	if err != nil {
		return err
	}
	c.log.Info("joined", "game", request.Terms.Game, "seats", request.Seats)
	writer.Go(c.write)

	cause := c.forward()
	c.log.Info("left", "cause", cause)
	err = store.Update(context.WithoutCancel(c.ctx), request.Room, func(r room.Room) (room.Room, error) {
		return r.Leave(c.id), nil
	})
	return errors.Join(cause, err)
}

// forward passes on the client's signals. It returns nil if the client said that it leaves.
func (c *client) forward() error {
	limiter := rate.NewLimiter(messagesPerSecond, messageBurst)
	for {
		m, err := c.socket.Read(c.ctx)
		switch {
		case err != nil:
			return err
		case !limiter.Allow():
			return rendezvous.Refuse(rendezvous.Busy, "too many messages: the limit is %d, then %d a second",
				messageBurst, messagesPerSecond)
		case m.Leave != nil:
			return nil
		case m.Join != nil:
			return rendezvous.Refuse(rendezvous.Invalid, "a connection can join only once")
		case m.Signal != nil:
			to, signal, err := c.room.Load().Route(c.id, *m.Signal)
			if err != nil {
				return err
			}
			if err := c.server.store.Send(c.ctx, to, signal); err != nil {
				return err
			}
		}
	}
}

func (c *client) write() {
	defer c.disconnect()
	pings := time.NewTicker(c.server.keepAlive)
	defer pings.Stop()
	for err := error(nil); err == nil; {
		select {
		case m := <-c.outbox:
			err = c.socket.Write(c.ctx, *m)
		case <-pings.C:
			ctx, cancel := context.WithTimeout(c.ctx, c.server.keepAlive)
			err = c.socket.Ping(ctx)
			cancel()
		case <-c.ctx.Done():
			return
		}
	}
}

// RoomChanged implements [room.Listener].
func (c *client) RoomChanged(r room.Room) {
	c.room.Store(&r)
	if view, ok := r.View(c.id); ok {
		c.post(rendezvous.Message{Room: &view})
	}
}

// Signalled implements [room.Listener].
func (c *client) Signalled(signal rendezvous.Signal) { c.post(rendezvous.Message{Signal: &signal}) }

// post never waits: a client that does not read is cut off.
func (c *client) post(m rendezvous.Message) {
	select {
	case c.outbox <- &m:
	default:
		c.disconnect()
	}
}

func newSeed() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // never fails
	return binary.LittleEndian.Uint64(b[:])
}
