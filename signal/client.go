//go:build !js

package signal

import (
	"cmp"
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
// A relay has more links, and more of each.
const (
	messageBurst      = 512
	messagesPerSecond = 20
	outboxMessages    = 1024
	relayShare        = 4
)

// client is the server's side of one websocket.
type client struct {
	server *Server
	socket rendezvous.Socket
	log    *slog.Logger
	id     room.MemberID
	outbox chan *rendezvous.Message
	room   atomic.Pointer[room.Room] // the latest news

	toldTerms atomic.Bool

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
	store, share := c.server.store, 1
	if request.Role == rendezvous.Relay {
		share = relayShare
		c.outbox = make(chan *rendezvous.Message, share*outboxMessages)
	}
	stop := sync.OnceFunc(store.Listen("", c.id, c))
	defer stop()

	// Queued ahead of the room's first news, but sent only if the join succeeds.
	c.post(rendezvous.Message{Welcome: &rendezvous.Welcome{ICEServers: c.server.iceServers}})
	err := c.update(c.ctx, request.Room, func(r room.Room, seed uint64) (room.Room, error) { return r.Join(c.id, request, seed) })
	if err != nil {
		return err
	}
	c.log.Info("joined", "game", request.Terms.Game, "role", cmp.Or(request.Role, "player"), "seats", request.Seats)
	writer.Go(c.write)

	cause := c.forward(request.Room, rate.NewLimiter(rate.Limit(share*messagesPerSecond), share*messageBurst))
	c.log.Info("left", "cause", cause)
	stop()
	err = c.update(context.WithoutCancel(c.ctx), request.Room, func(r room.Room, seed uint64) (room.Room, error) {
		return r.Leave(c.id, seed), nil
	})
	return errors.Join(cause, err)
}

// update changes a room. Any change may start a round, so each is given a seed.
func (c *client) update(ctx context.Context, code string, change func(room.Room, uint64) (room.Room, error)) error {
	seed := newSeed()
	return c.server.store.Update(ctx, code, func(r room.Room) (room.Room, error) { return change(r, seed) })
}

// forward acts on the client's messages. It returns nil if the client said that it leaves.
func (c *client) forward(code string, limiter *rate.Limiter) error {
	for {
		m, err := c.socket.Read(c.ctx)
		switch {
		case err != nil:
			return err
		case !limiter.Allow():
			return rendezvous.Refuse(rendezvous.Busy, "too many messages: the limit is %d, then %v a second",
				limiter.Burst(), limiter.Limit())
		case m.Leave != nil:
			return nil
		case m.Join != nil:
			return rendezvous.Refuse(rendezvous.Invalid, "a connection can join only once")
		case m.Rematch != nil:
			err = c.update(c.ctx, code, func(r room.Room, seed uint64) (room.Room, error) {
				return r.Rematch(c.id, m.Rematch.After, seed)
			})
		case m.Signal != nil:
			err = c.pass(*m.Signal)
		}
		if err != nil {
			return err
		}
	}
}

func (c *client) pass(signal rendezvous.Signal) error {
	to, signal, err := c.room.Load().Route(c.id, signal)
	if to == "" {
		return err
	}
	return c.server.store.Send(c.ctx, "", to, signal)
}

func (c *client) write() {
	defer c.disconnect()
	pings := time.NewTicker(c.server.keepAlive)
	defer pings.Stop()
	for err := error(nil); err == nil; {
		select {
		case m := <-c.outbox:
			if err = c.socket.Write(c.ctx, *m); m.Refusal != nil {
				return
			}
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
	view, member := r.View(c.id)
	switch {
	case member:
		c.room.Store(&r)
		if view.Start != nil && !c.toldTerms.Swap(true) {
			view.Start.Terms = &r.Terms
		}
		c.post(rendezvous.Message{Room: &view})
	case r.Exists():
		c.post(rendezvous.Message{Refusal: rendezvous.Refuse(rendezvous.Replaced, "another program has joined with this one's secret")})
	default:
		c.post(rendezvous.Message{Refusal: rendezvous.Refuse(rendezvous.Closed, "every player has left the room")})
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
