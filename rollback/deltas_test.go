package rollback

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnUndoGivesBackTheOlderState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := func(label string) []byte {
			state := make([]byte, rapid.IntRange(0, 1200).Draw(t, label))
			for _, at := range rapid.SliceOfN(rapid.IntRange(0, 1200), 0, 80).Draw(t, "changes") {
				if at < len(state) {
					state[at]++
				}
			}
			return state
		}
		older, newer := state("older"), state("newer")
		require.True(t, bytes.Equal(older, applyUndo(slices.Clone(newer), appendUndo(nil, older, newer))))
	})
}
