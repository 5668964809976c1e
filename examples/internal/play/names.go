//go:build !js

package play

import (
	"fmt"
	"strings"

	"github.com/tandem/tandem"
)

// names are what a game calls its players, by seat. A seat without one goes by its number.
type names []string

func (n names) of(p tandem.Player) string {
	if int(p) < len(n) {
		return n[p]
	}
	return fmt.Sprintf("player %d", p)
}

// describe is the event's own line, with its player named.
func (n names) describe(event tandem.Event) string {
	return strings.Replace(event.String(), ": "+names(nil).of(event.Player), ": "+n.of(event.Player), 1)
}
