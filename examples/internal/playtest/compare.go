//go:build !js

package playtest

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// CheckComparison holds the output of demo --compare to its point: the deadline moves the
// trouble to the bad link. The margins are wide, since the match ran in real time.
func CheckComparison(t *testing.T, out string) {
	t.Log(out)
	// A row is in the healthy players' part and then in the other's, without and with a deadline.
	row := func(name string) (figures []int) {
		for _, found := range regexp.MustCompile(name+` +(\d+)(?: ms)? +(\d+)`).FindAllStringSubmatch(out, -1) {
			for _, text := range found[1:] {
				figure, err := strconv.Atoi(text)
				require.NoError(t, err)
				figures = append(figures, figure)
			}
		}
		require.Len(t, figures, 4, name)
		return figures
	}
	frozen, longest, standIns := row("frozen in all"), row("longest freeze"), row("by a stand-in")
	assert.Greater(t, longest[0], 300, "the healthy never waited for the bad link")
	assert.Less(t, frozen[1], frozen[0], "the deadline did not help")
	assert.Zero(t, standIns[0]+standIns[2], "stand-ins without a deadline")
	assert.Greater(t, standIns[3], standIns[1])
	assert.Contains(t, out, "verified: OK")
}
