package ladder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/call"
)

const newsWait = 20 * time.Second

// Search follows one ticket from the queue to its result. No method blocks, and all are safe for concurrent use.
type Search struct {
	client *Client
	stop   context.CancelFunc

	mu        sync.Mutex
	ticket    Ticket
	err       error
	accepted  string // the match
	leaving   bool
	interrupt context.CancelFunc // ends the wait for news
}

// Search joins a queue. If the account has a ticket for that mode already, as after a restart,
// it follows that one, and so finds its match again. Keep it open during the match, and then Close it.
//
// Once the ladder has answered, a Search outlasts its absence for as long as it takes.
func (c *Client) Search(request Request) *Search {
	return c.search(call.Request{Route: "POST /matchmaking/queue/join", Body: request})
}

// Follow is Search for the ticket that the player's [Account] names, whatever that is for.
func (c *Client) Follow(ticket string) *Search {
	return c.search(call.Request{Route: "GET /matchmaking/queue/status/" + url.PathEscape(ticket)})
}

func (c *Client) search(first call.Request) *Search {
	ctx, stop := context.WithCancel(context.Background())
	s := &Search{client: c, stop: stop, interrupt: func() {}}
	go func() {
		defer stop()
		err := s.follow(ctx, first)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.err = err
	}()
	return s
}

// Poll returns the ticket as it was last heard of, which at first is the zero one. Its parts must not
// be changed. An error is final. A ticket that has Ended is none.
func (s *Search) Poll() (Ticket, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ticket, s.err
}

// Accept says yes to the ticket's Proposal, if it has one. It may be called on every frame.
func (s *Search) Accept() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.ticket.Proposal; p != nil && !p.YouAccepted && s.accepted != p.Match {
		s.accepted = p.Match
		s.interrupt()
	}
}

// Leave leaves the queue, declines a proposal, or gives up a casual match's seat, which a mesh's
// players must do when it ends. Go on polling until
// the ticket has Ended. A ranked match that has a Seat cannot be left so, and ends the ticket when it ends.
func (s *Search) Leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.leaving {
		s.leaving = true
		s.interrupt()
	}
}

// Close stops following the ticket, and Poll then fails with context.Canceled unless it has Ended.
// The ladder keeps a ticket for a minute more, or to the end of a match that its player is in.
func (s *Search) Close() { s.stop() }

func (s *Search) follow(ctx context.Context, first call.Request) error {
	var ticket Ticket
	first.Reply = &ticket
	if err := s.client.asPlayer(ctx, first); err != nil || ticket.ID == "" {
		return cmp.Or(err, errors.New("the answer is not a ladder's: it has no ticket"))
	}
	for refusedAt := int64(-1); ; {
		waiting, interrupt := context.WithCancel(ctx)
		next := s.publish(ticket, interrupt, refusedAt)
		if ticket.State == Ended {
			interrupt()
			return nil
		}
		var news Ticket
		next.Reply = &news
		within := ctx
		if next.Wait > 0 {
			within = waiting
		}
		err := s.client.asPlayer(within, next)
		if err == nil && (news.ID != ticket.ID || news.Revision == ticket.Revision) { // as from an instance that drains
			wait.Sleep(within, time.Second)
			news = ticket
		}
		interrupted := within.Err() != nil
		interrupt()
		switch refusal, refused := errors.AsType[*Error](err); {
		case err == nil:
			ticket = news
		case ctx.Err() != nil:
			return ctx.Err()
		case interrupted:
		case refused && refusal.Status == http.StatusConflict:
			refusedAt = ticket.Revision
		case refused && !call.Passing(refusal.Status):
			return err
		default:
			wait.Sleep(ctx, time.Second)
		}
	}
}

// publish shows the game a ticket, and returns what to ask the ladder next. A wish
// that was refused is made again when the ticket has changed.
func (s *Search) publish(ticket Ticket, interrupt context.CancelFunc, refusedAt int64) call.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ticket, s.interrupt = ticket, interrupt
	switch p := ticket.Proposal; {
	case refusedAt == ticket.Revision:
	case s.leaving:
		return call.Request{Route: "POST /matchmaking/queue/leave/" + ticket.ID}
	case p != nil && !p.YouAccepted && s.accepted == p.Match:
		return call.Request{Route: fmt.Sprintf("POST /matchmaking/queue/accept/%s?match=%s", ticket.ID, p.Match)}
	}
	return call.Request{Route: fmt.Sprintf("GET /matchmaking/queue/status/%s?after=%d&wait=%d", ticket.ID, ticket.Revision, newsWait/time.Second), Wait: newsWait}
}
