//go:build !js

package play

import (
	"errors"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

// Mode says when a frame may run. It is a flag's value.
type Mode int

// The modes that the examples offer.
const (
	Rollback Mode = iota
	Lockstep
)

var modeNames = [...]string{Rollback: "rollback", Lockstep: "lockstep"}

// Input is the Input of a session's Config.
type Input = func(p tandem.Player, f tandem.Frame, dst []byte) []byte

// Start makes a session. Nothing else in an example depends on the mode.
func (s Settings) Start(parts Parts, input Input) (*session.Session, error) {
	if s.Mode == Lockstep {
		return lockstep.New(parts.Game, lockstep.Config{
			Match: parts.Match, Transport: parts.Transport, Input: input, Delay: s.Delay, Record: parts.Record,
			Options: parts.Options,
		})
	}
	return rollback.New(parts.Game, rollback.Config{
		Match: parts.Match, Transport: parts.Transport, Input: input, Delay: s.Delay, Record: parts.Record,
		Options: parts.Options,
	})
}

func (m Mode) String() string { return modeNames[m] }

// Type names the kind of value in a flag's help.
func (*Mode) Type() string { return "mode" }

// Set reads a mode's name, in any letter case.
func (m *Mode) Set(text string) error {
	for mode, name := range modeNames {
		if strings.EqualFold(strings.TrimSpace(text), name) {
			*m = Mode(mode)
			return nil
		}
	}
	return errors.New("want rollback or lockstep")
}
