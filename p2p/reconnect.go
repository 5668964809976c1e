package p2p

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

// reconnect tries until a server takes this client back or refuses it, or reconnectFor ends.
// In a match it never gives up, since a link may need the server at any later time.
func (s *signaler) reconnect(cause error) (socket, error) {
	s.noteOutage(cause)
	limit := s.reconnectFor
	if standby := s.latest().Standby; standby != nil && standby.Started {
		limit = max(limit, time.Minute) // its match plays on, and may yet need it
	}
	for ; ; limit = time.Minute {
		resumed, err := s.resumeWithin(limit)
		if err == nil || isRefusal(err) || !s.playing.Load() || s.staying.Err() != nil {
			return resumed, err
		}
	}
}

func (s *signaler) resumeWithin(limit time.Duration) (socket, error) {
	end := time.Now().Add(limit)
	tooLate := func(err error) bool {
		s.noteOutage(err)
		return time.Now().After(end)
	}
	ctx, cancel := context.WithDeadline(s.staying, end.Add(maxBackoff)) // for a last dial, when the limit has come
	defer cancel()
	err := context.DeadlineExceeded
	for wait.Sleep(ctx, s.dialer.pause()) {
		var opened socket
		if opened, err = s.dialer.dial(ctx, tooLate); err != nil {
			break
		}
		if err = s.resume(opened); err == nil {
			return opened, nil
		}
		if _ = opened.Close(); isRefusal(err) || tooLate(err) {
			break
		}
	}
	return nil, err
}

// resume asks for this client's place, and on a welcome puts the socket to use.
func (s *signaler) resume(opened socket) error {
	ctx, cancel := context.WithTimeout(s.staying, welcomeTimeout)
	defer cancel()
	err := opened.Write(ctx, s.joinMessage())
	var m rendezvous.Message
	for err == nil && m.Welcome == nil {
		if m, err = opened.Read(ctx); m.Refusal != nil {
			err = refused{m.Refusal}
		}
	}
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.socket, s.resumes, s.outage = opened, s.resumes+1, outage{}
	s.mu.Unlock()
	s.pass(m)
	return nil
}

// outage is a time without the server. It is zero while there is a socket.
type outage struct {
	since time.Time
	cause error // the latest
}

func (s *signaler) noteOutage(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage = outage{since: cmp.Or(s.outage.since, time.Now()), cause: cause}
}

func (s *signaler) inOutage() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outage.cause != nil
}

// lostFor returns an [ErrServerLost] if one who began to need the server at that time has waited
// for it for reconnectFor.
func (s *signaler) lostFor(began time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.outage.cause == nil || min(time.Since(s.outage.since), time.Since(began)) < s.reconnectFor {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrServerLost, s.outage.cause)
}
