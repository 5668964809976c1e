//go:build !js

package signal

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/wait"
)

// The burst lets a client open 15 links with 30 candidates each. The outbox is
// larger, so that one member's flood cuts off the sender and not the receiver.
// A relay has a link to every player, so it gets relayFactor times each limit.
const (
	messageBurst      = 512
	messagesPerSecond = 20
	outboxMessages    = 1024
	relayFactor       = 4
	maxLaterMessage   = 2 * rendezvous.MaxDescription // only a join carries a setup, and a lobby's act
	// actBurst allows for the acts of 12 s, which come at once when a stalled store or network moves again.
	actBurst = rendezvous.ActBurst + 12*rendezvous.ActsPerSecond
)

// Why a connection ends, other than by a refusal or a failure of its socket.
var (
	errLeft       = errors.New("it left")
	errSentAway   = errors.New("this instance has stopped serving")
	errSuperseded = errors.New("it has connected again")
	errNotReading = errors.New("it does not read its messages")
	errPingFlood  = errors.New("it sends too many pings")
)

// client is the server's side of one websocket. A reader fills its inbox, a writer
// empties its outbox, and the handler's goroutine does all else.
type client struct {
	server  *Server
	usage   *addressUsage
	socket  rendezvous.Socket
	log     *slog.Logger
	id      room.MemberID
	address netip.Addr // zero if a proxy hides it
	request rendezvous.Join
	regions []string // those that its quick match's players have in common

	arrived time.Time
	limiter *rate.Limiter
	acts    *rate.Limiter
	inbox   chan rendezvous.Message // closed when the reader ends
	heard   chan struct{}
	readErr error // why; set before inbox is closed
	outbox  chan *rendezvous.Message
	workers sync.WaitGroup
	// startWriter is called once the client is admitted, so that one which is refused gets no welcome.
	startWriter func()

	ctx        context.Context
	disconnect context.CancelCauseFunc
}

func newClient(s *Server, address netip.Addr) *client {
	c := &client{
		server: s, address: address, log: s.config.Logger.With("address", address), arrived: time.Now(), id: s.store.NewID(),
		limiter: rate.NewLimiter(messagesPerSecond, messageBurst), acts: rate.NewLimiter(2*rendezvous.ActsPerSecond, actBurst),
		heard: make(chan struct{}, 1), inbox: make(chan rendezvous.Message), outbox: make(chan *rendezvous.Message, outboxMessages),
	}
	c.startWriter = sync.OnceFunc(func() { c.workers.Go(c.write) })
	c.ctx, c.disconnect = context.WithCancelCause(context.Background())
	return c
}

func (c *client) serve() {
	defer c.workers.Wait()
	defer c.disconnect(nil)
	err := c.readJoin()
	if err == nil {
		c.workers.Go(c.read)
		if c.request.Pings {
			c.workers.Go(c.expectPings)
		}
		err = c.serveRequest()
	}
	if refusal, ok := errors.AsType[*rendezvous.Refusal](err); ok {
		c.server.metrics.refusals.WithLabelValues(string(refusal.Reason)).Inc()
		c.log.Info("refused", "reason", refusal.Reason, "detail", refusal.Error())
		_ = c.socket.Write(c.ctx, rendezvous.Message{Refusal: refusal}) // the socket closes either way
		return
	}
	if errors.Is(err, errNotReading) || errors.Is(err, errPingFlood) {
		c.server.metrics.refusals.WithLabelValues(string(rendezvous.Busy)).Inc()
	}
	c.log.Info("left", "cause", rendezvous.Printable(err.Error()))
}

func (c *client) readJoin() error {
	ctx, cancel := context.WithTimeout(c.ctx, c.server.config.KeepAlive)
	defer cancel()
	m, err := c.socket.Read(ctx)
	switch {
	case err != nil:
		return err
	case m.Join == nil:
		return rendezvous.Refuse(rendezvous.Invalid, "the first message must be a join")
	case m.Join.Protocol != rendezvous.Protocol:
		return rendezvous.Refuse(rendezvous.WrongProtocol, "the server's protocol is %d, not %d", rendezvous.Protocol, m.Join.Protocol)
	}
	if err := m.Join.Check(); err != nil {
		return rendezvous.Refuse(rendezvous.Invalid, "%v", err)
	}
	c.request = *m.Join
	if !c.request.Lobby {
		c.socket.SetReadLimit(maxLaterMessage)
	}
	if c.request.Quick != nil {
		c.regions = c.request.Quick.Regions
	}
	if c.request.Role == rendezvous.Relay {
		c.limiter = rate.NewLimiter(relayFactor*messagesPerSecond, relayFactor*messageBurst)
		c.outbox = make(chan *rendezvous.Message, relayFactor*outboxMessages)
	}
	return nil
}

// serveRequest serves a client until it leaves, is lost or is refused, and returns which.
func (c *client) serveRequest() error {
	tokenErr := c.server.config.identify(&c.request, c.address)
	servers, err := c.server.ice.serversFor(cmp.Or(c.request.Profile.ID, c.usage.network.String()))
	if err != nil {
		return err
	}
	c.post(rendezvous.Message{Welcome: &rendezvous.Welcome{ICEServers: servers, Pongs: true, Knows: rendezvous.Revision}})

	if c.request.Room != "" {
		// Two kinds of client may only resume a place that the room holds for their key.
		// One has no valid token, as happens when a token expires during a match. The other
		// is a quick match's, which must not enter a room that the queue did not give it.
		request := c.request
		request.Resume = request.Resume || tokenErr != nil || request.Quick != nil
		entered, err := c.enterRoom(request)
		noPlaceHeld := !entered && isRefusal(err)
		mayQueueAgain := request.Quick != nil && !c.request.Resume
		switch {
		case errors.Is(err, errAbandoned):
		case noPlaceHeld && (tokenErr != nil || mayQueueAgain):
		default:
			return err
		}
	}
	if tokenErr != nil {
		return rendezvous.Refuse(rendezvous.BadToken, "%v", tokenErr)
	}
	return c.quickMatch()
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*rendezvous.Refusal](err)
	return ok
}

func (c *client) read() {
	defer close(c.inbox)
	for c.readErr == nil {
		m, err := c.socket.Read(c.ctx)
		wait.Nudge(c.heard)
		switch {
		case err != nil:
			c.readErr = cmp.Or(context.Cause(c.ctx), err)
		case !c.limiter.Allow():
			c.readErr = rendezvous.Refuse(rendezvous.Busy, "too many messages: the limit is %d, then %v a second",
				c.limiter.Burst(), c.limiter.Limit())
		case m.Leave != nil:
			c.readErr = errLeft
		case m.Ping != nil:
			c.post(rendezvous.Message{Pong: &struct{}{}})
		case m.Join != nil:
			c.readErr = rendezvous.Refuse(rendezvous.Invalid, "a connection can join only once")
		default:
			select {
			case c.inbox <- m:
			case <-c.ctx.Done():
				c.readErr = context.Cause(c.ctx)
			}
		}
	}
}

// pinged counts a ping like any message, and reports whether to answer it.
func (c *client) pinged(context.Context, []byte) bool {
	if !c.limiter.Allow() {
		c.disconnect(errPingFlood)
	}
	return c.ctx.Err() == nil
}

func (c *client) write() {
	pings := time.NewTicker(c.server.config.KeepAlive)
	defer pings.Stop()
	var err error
	for err == nil {
		select {
		case m := <-c.outbox:
			err = c.socket.Write(c.ctx, *m)
		case <-pings.C:
			c.ping(c.server.config.KeepAlive)
		case <-c.ctx.Done():
			return
		}
	}
	c.disconnect(err)
}

// post never waits: a client that does not read is cut off.
func (c *client) post(m rendezvous.Message) {
	if !wait.TrySend(c.outbox, &m) {
		c.disconnect(errNotReading)
	}
}
