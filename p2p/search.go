package p2p

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// searchesOn reports whether a quick match goes back to the queue after err. Once a server
// has answered, it ends only by the player's wish or by a refusal that would come again.
func (j *joiner) searchesOn(ctx context.Context, err error) bool {
	serverLost := errors.Is(err, ErrServerLost) || j.progress.Stage < StageWait
	answer, answered := errors.AsType[dialError](err)
	switch {
	case answered && !answer.busy:
		return false
	case j.config.Quick == nil || !j.answered || ctx.Err() != nil || errors.Is(err, errNoTURN):
		return false
	case isRefusal(err):
		return errors.Is(err, ErrRoomClosed) || j.config.Role == Relaying && errors.Is(err, ErrRoomExpired)
	case serverLost:
		return j.config.Reconnect == 0
	}
	return j.progress.Stage == StageConnect
}

// searchPause is random, so that two who could not reach each other seldom meet again first.
func searchPause() time.Duration { return minBackoff + rand.N(4*minBackoff) }

// shun keeps this player from meeting some others again at once.
func (j *joiner) shun(members ...Member) {
	for _, m := range members {
		if m.Role == Playing && !m.Local && m.Tag != "" {
			j.shunned[m.Tag] = time.Now()
		}
	}
}

// declined lists those that are still shunned, the latest first.
func (j *joiner) declined() []string {
	maps.DeleteFunc(j.shunned, func(_ string, at time.Time) bool { return time.Since(at) >= rendezvous.DeclinedFor })
	tags := slices.SortedFunc(maps.Keys(j.shunned), func(a, b string) int { return j.shunned[b].Compare(j.shunned[a]) })
	return tags[:min(len(tags), rendezvous.MaxDeclined)]
}

// confirm follows connect in a quick match. It measures the links if that matters, and waits for
// each partner to say that its links are open and will do: two of them may not reach each other,
// or one may just have given up. A relay says so for all, once they have.
func (j *joiner) confirm(ctx context.Context) error {
	c := j.conn
	links := slices.DeleteFunc(slices.Clone(c.allLinks()), func(l *link) bool {
		return l.role != rendezvous.Relay && !slices.ContainsFunc(j.partners, func(m Member) bool { return m.Peer == l.peer })
	})
	say := func(text string, to []*link) {
		for _, l := range to {
			if active := l.active.Load(); active != nil {
				active.say(text)
			}
		}
	}
	agree := func() {
		c.linked.Store(true)
		say(answerLinked, links)
	}
	if j.config.Role == Playing {
		if err := j.checkPings(ctx, links); err != nil {
			return err
		}
		agree()
	}
	waiting, askedAt := slices.Clone(links), time.Now()
	err := j.await(ctx, false, func() ([]*link, error) {
		waiting = slices.DeleteFunc(waiting, func(l *link) bool { return l.peerLinked.Load() || !l.heals.Load() })
		if time.Since(askedAt) >= tickInterval/2 {
			askedAt = time.Now()
			say(question, waiting)
		}
		return waiting, nil
	})
	if err == nil && j.config.Role == Relaying {
		agree()
	}
	return err
}

// checkPings waits for the round trips, if a lobby is to show them or a limit to judge them.
func (j *joiner) checkPings(ctx context.Context, links []*link) error {
	limit := j.config.Quick.MaxPing
	if limit == 0 && !j.forLobby {
		return nil
	}
	return j.await(ctx, false, func() (unmeasured []*link, err error) {
		for _, l := range links {
			switch roundTrip, _ := l.read(); {
			case roundTrip == 0:
				l.measure()
				unmeasured = append(unmeasured, l)
			case limit > 0 && roundTrip > limit:
				j.shun(slices.DeleteFunc(slices.Clone(j.partners), func(m Member) bool { return m.Peer != l.peer && l.role != rendezvous.Relay })...)
				return nil, fmt.Errorf("a round trip of %v is over the limit", roundTrip)
			}
		}
		return unmeasured, nil
	})
}
