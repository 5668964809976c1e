// Package limit checks numbers and secrets against their stated limits.
package limit

import (
	"fmt"

	"github.com/tandem/tandem"
)

// MinSecret is the fewest bytes of any secret or key.
const MinSecret = 16

// Within returns a [tandem.LimitError] unless low <= got <= high.
func Within(what string, got, low, high int) error {
	if got < low || got > high {
		return &tandem.LimitError{What: what, Got: got, Min: low, Max: high}
	}
	return nil
}

// Secret refuses a secret that is too short. An empty one means none, and passes.
func Secret(secret []byte) error {
	if len(secret) > 0 && len(secret) < MinSecret {
		return fmt.Errorf("the secret has %d bytes, and needs at least %d", len(secret), MinSecret)
	}
	return nil
}
