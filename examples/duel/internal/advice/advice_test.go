package advice

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
)

func TestEachFailureHasWordsOfItsOwn(t *testing.T) {
	joining := func(stage p2p.Stage, causes ...error) error {
		return &p2p.JoinError{Stage: stage, Peer: tandem.NoPeer, Err: errors.Join(causes...)}
	}
	refusal := func(cause error) error { return joining(p2p.StageEnter, tandem.ErrRefused, cause) }
	seen := map[string]bool{}
	for want, err := range map[string]error{
		"room is full":             refusal(p2p.ErrRoomFull),
		"Another game":             refusal(p2p.ErrWrongGame),
		"another version":          refusal(p2p.ErrWrongVersion),
		"other settings":           refusal(p2p.ErrWrongSettings),
		"Everyone has left":        refusal(p2p.ErrRoomClosed),
		"no such room":             refusal(p2p.ErrUnknownRoom),
		"no token":                 refusal(p2p.ErrBadToken),
		"idle":                     refusal(p2p.ErrRoomExpired),
		"moved":                    refusal(p2p.ErrReplaced),
		"put you out":              refusal(p2p.ErrRemoved),
		"rival has left":           p2p.ErrNoOpponent,
		"no chat":                  p2p.ErrNoLobby,
		"ended before":             tandem.ErrMatchOver,
		"busy":                     joining(p2p.StageEnter, tandem.ErrRefused),
		"the code is empty":        joining(p2p.StageConfig, errors.New("the code is empty")),
		"cannot be reached":        joining(p2p.StageDial, tandem.ErrTimeout),
		"stopped answering":        joining(p2p.StageWait, p2p.ErrServerLost),
		"cut short":                joining(p2p.StageWait, errors.New("a bad message")),
		"firewall":                 joining(p2p.StageConnect, tandem.ErrTimeout),
		"left before":              joining(p2p.StageConnect, tandem.ErrTimeout, p2p.ErrPeerLeft),
		"take your seat back":      fmt.Errorf("%w by peer 1", tandem.ErrDropped),
		"did not answer":           tandem.ErrTimeout,
		"would not let you in":     tandem.ErrRefused,
		"out of step":              errors.Join(tandem.ErrDropped, ErrDesync),
		"mode is rollback here, a": &tandem.MismatchError{Field: "mode", Local: "rollback", Remote: "lockstep"},
	} {
		advice, known := For(err)
		assert.True(t, known, err)
		assert.Contains(t, advice.Happened+". "+advice.Remedy, want)
		assert.NotRegexp(t, `p2p|peer`, advice.Happened+advice.Remedy)
		assert.NotEmpty(t, advice.Remedy, err)
		assert.False(t, seen[advice.Happened], advice.Happened)
		seen[advice.Happened] = true
	}
	advice, known := For(errors.New("the disk is full"))
	assert.False(t, known)
	assert.NotEmpty(t, advice.Remedy)
}

func TestARefusedLineOfChatIsExplained(t *testing.T) {
	for want, err := range map[string]error{
		"too long: 300 characters, and 280 fit": &tandem.LimitError{Got: 300, Min: 1, Max: 280},
		"too fast":                              tandem.ErrBusy,
		"stopped answering":                     p2p.ErrServerLost,
		"sent: a bell.":                         errors.New("a bell"),
	} {
		assert.Contains(t, ForChat(fmt.Errorf("p2p: %w", err)), want)
	}
}
