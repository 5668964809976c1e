//go:build !js

package main

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/playtest"
	"github.com/tandem/tandem/examples/skirmish/rules"
	"github.com/tandem/tandem/inputbuf"
)

func newVirtualMatch(t *testing.T, o options) *playtest.Match {
	peer, err := o.peer()
	require.NoError(t, err)
	return playtest.NewMatch(t, peer)
}

func TestBotsPlayToTheEndInEitherMode(t *testing.T) {
	for mode, players := range map[play.Mode]int{play.Lockstep: 8, play.Rollback: 3} {
		t.Run(mode.String(), func(t *testing.T) {
			settings := play.Settings{Mode: mode}
			if mode == play.Rollback {
				settings.Delay = inputbuf.Fixed(0) // so that every command is late
			}
			m := newVirtualMatch(t, options{Settings: settings, players: players, setup: rules.Setup{Seconds: 30}, bot: true})
			assert.EqualValues(t, 30*rules.Rate, m.PlayOut())
			assert.Equal(t, mode == play.Rollback, m.Sessions[0].Stats().Rollbacks > 0)
			for p, player := range worldOf(m.Games[0]).Players {
				assert.Greater(t, player.Buildings, int32(1), "player %d's commands had no effect", p)
			}
			assert.Regexp(t, `wins|draw`, outcome(worldOf(m.Games[0])))
		})
	}
}

func TestJoinNamesWhatIsWrongBeforeItConnects(t *testing.T) {
	for want, flags := range map[string][]string{
		"give --bot":     nil,
		"--players is 9": {"--bot", "--players", "9"},
		"--players is 1": {"--bot", "--players", "1"},
		"army":           {"--bot", "--army", "-1"},
		"32 to 4096":     {"--bot", "--size", "5"},
	} {
		command := joinCommand()
		command.SetArgs(append([]string{"", "room", "--headless"}, flags...))
		command.SetOut(io.Discard)
		command.SetErr(io.Discard)
		assert.ErrorContains(t, command.Execute(), want)
	}
}
