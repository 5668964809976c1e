package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/session"
)

func TestAZeroSessionHasEnded(t *testing.T) {
	var s session.Session
	for _, err := range []error{s.Update(time.Unix(1, 0)), s.Submit(0, nil), s.Pause(), s.Finish(), s.Kick(0)} {
		assert.ErrorIs(t, err, tandem.ErrEnded)
	}
	s.Leave()
	assert.NoError(t, s.Close())
	assert.Zero(t, s.Frame())
	assert.Zero(t, s.Fraction())
	assert.Empty(t, s.WaitingFor())
	assert.Equal(t, tandem.Stats{Speed: 1}, s.Stats())
}
