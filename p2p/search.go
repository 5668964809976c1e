package p2p

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"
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
		return errors.Is(err, ErrRoomClosed)
	case serverLost:
		return j.config.Reconnect == 0
	}
	return j.progress.Stage == StageConnect
}

// searchPause is random, so that two who could not reach each other seldom meet again first.
func searchPause() time.Duration { return minBackoff + rand.N(4*minBackoff) }

// confirm follows connect in a quick match. It waits for each partner to say that its links
// are open too: two of them may not reach each other, or one may just have given up.
func (j *joiner) confirm(ctx context.Context) error {
	seats := j.conn.round.Seats
	waiting := slices.DeleteFunc(slices.Clone(j.conn.allLinks()), func(l *link) bool { return !slices.Contains(seats, l.peer) })
	say := func(text string) {
		for _, l := range waiting {
			l.active.Load().say(text)
		}
	}
	say(answerLinked)
	askedAt := time.Now()
	return j.await(ctx, false, func() ([]*link, error) {
		waiting = slices.DeleteFunc(waiting, func(l *link) bool { return l.peerLinked.Load() || !l.heals.Load() })
		if time.Since(askedAt) >= tickInterval/2 {
			askedAt = time.Now()
			say(question)
		}
		return waiting, nil
	})
}
