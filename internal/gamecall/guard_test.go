package gamecall

import (
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGuardReturnsTheCallsOwnResult(t *testing.T) {
	for _, want := range []error{nil, io.EOF} {
		assert.Equal(t, want, Guard(func() error { return want }))
	}
}

func TestGuardTurnsAPanicIntoAnError(t *testing.T) {
	for want, cause := range map[string]any{
		"the game panicked: boom": "boom",
		"the game panicked: EOF":  io.EOF,
		"the game panicked: [1]":  []int{1},
	} {
		err := Guard(func() error { panic(cause) })
		require.EqualError(t, err, want)
		var panicked *PanicError
		require.ErrorAs(t, err, &panicked)
		assert.Equal(t, cause, panicked.Cause)
		assert.NotErrorIs(t, err, io.EOF)
	}
}

func faultyStep() { panic("boom") }

func TestTheStackStartsAtThePanic(t *testing.T) {
	frames := runtime.CallersFrames(Catch(faultyStep).Stack)
	first, _ := frames.Next()
	second, _ := frames.Next()
	assert.Equal(t, "runtime.gopanic", first.Function)
	assert.Contains(t, second.Function, "faultyStep")
}

func TestGuardAllocatesNothing(t *testing.T) {
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		calls := 0
		_ = Guard(func() error { calls++; return nil })
	}))
}
