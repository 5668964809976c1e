//go:build !js

package pool

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/ladder"
)

func TestLeavingIsALoss(t *testing.T) {
	onBoth(t, ranked, func(w *world, _ *task) {
		leader, other := w.seat(w.player(), w.player())
		leaving := leader.play()
		other.play()
		leader.plays()
		other.plays()
		leaving.stop()
		result := other.result()
		assert.True(w, result.Rated && result.Players[0].Left && result.Players[1].Outcome == ladder.Win, "%+v", result)
	})
}

func TestAbsencesShareOneAllowance(t *testing.T) {
	onBoth(t, ranked, func(w *world, _ *task) {
		restless, other := w.seat(w.player(), w.player())
		other.play()
		for returns := 0; ; returns++ { // after a third of the mode's 3 s
			playing := restless.play()
			other.plays()
			time.Sleep(time.Second)
			playing.stop()
			time.Sleep(time.Second)
			if ticket, _ := other.Poll(); ticket.Seat == nil {
				break
			}
			require.Less(w, returns, 8, "the match goes on for ever")
		}
		result := other.verdict()
		assert.True(w, result.Rated && result.Players[0].Left, "%+v", result)
	})
}

func TestOneWhoGaveUpCannotComeBackAndWin(t *testing.T) {
	story := func(w *world, _ *task) {
		quitter, winner := w.seat(w.player(), w.player())
		sessions := []*task{quitter.play(), winner.play()}
		quitter.plays()
		winner.plays()
		for _, playing := range sessions {
			playing.stop()
			require.NoError(w, playing.wait())
			time.Sleep(500 * time.Millisecond)
		}
		quitter.play()
		assert.Equal(w, ladder.Win, winner.verdict().Players[1].Outcome)
	}
	onBoth(t, ranked, story)
	t.Run("turns", func(t *testing.T) {
		t.Parallel()
		w, settings := newWorld(t, onServer+ranked), hosting()
		settings.Server.Turns = &authority.Turns{Limit: 10 * time.Millisecond}
		story(w, w.server(settings))
	})
}

func TestToPullThePlugIsToLeaveAtThatMoment(t *testing.T) {
	onBoth(t, ranked, func(w *world, _ *task) {
		leader, other := w.seat(w.player(), w.player())
		leader.each = func(s session) {
			if s.Frame() > 30 {
				<-w.Context().Done()
			}
		}
		leader.play()
		playing := other.play()
		leader.plays()
		time.Sleep(2 * time.Second)
		playing.stop()
		assert.Equal(w, ladder.Win, other.verdict().Players[1].Outcome)
	})
}

func TestOneWhoLoadsAgainIsAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onServer+ranked)
	w.server(hosting())
	leader, other := w.seat(w.player(), w.player())
	leader.play()
	other.play()
	leader.plays()
	(&player{w: w, seat: leader.seat, loading: true}).play()
	assert.True(t, other.verdict().Players[0].Left)
}
