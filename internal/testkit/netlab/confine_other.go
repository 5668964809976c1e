//go:build !linux && !js && !wasip1

package netlab

import (
	"testing"

	"github.com/tandem/tandem/internal/testkit/need"
)

// Confine skips the test, or fails it if CI is "true".
func Confine(t *testing.T, _ func(*testing.T)) {
	need.Missing(t, "a network namespace, which only Linux has")
}
