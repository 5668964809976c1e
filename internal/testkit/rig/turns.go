package rig

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/session"
	"github.com/tandem/tandem/turn"
)

// Turns are rules by which a [Game] is played in turns.
type Turns struct {
	Alternating bool
	Steps       uint64 // in a turn, of which the last is clean-up; 0 means 1
	TimeLimit   time.Duration
}

// Mode is a [Mode]. It leaves the whole session in the game's Turns.
func (t Turns) Mode(game tandem.Game, c Config) (*session.Session, error) {
	g := turnGame{game.(*Game), t, uint64(len(c.Match.Seats))}
	g.rules.Steps = max(t.Steps, 1)
	var err error
	g.Turns, err = turn.New(g, turn.Config{Match: c.Match, Transport: c.Transport, TimeLimit: t.TimeLimit, Record: c.Record, Options: c.Options})
	if err != nil {
		return nil, err
	}
	return g.Turns.Session, nil
}

type turnGame struct {
	*Game
	rules   Turns
	players uint64
}

func (g turnGame) ToMove(p tandem.Player) bool {
	return !g.rules.Alternating || g.Steps/g.rules.Steps%g.players == uint64(p)
}

func (g turnGame) Phase() turn.Phase {
	switch g.Steps % g.rules.Steps {
	case 0:
		return turn.Planning
	case g.rules.Steps - 1:
		return turn.CleanUp
	}
	return turn.Execution
}
