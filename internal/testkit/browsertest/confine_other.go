//go:build !linux && !js && !wasip1

package browsertest

import "testing"

// Confine skips the test, or fails it if CI is "true".
func Confine(t *testing.T, _ func(*testing.T)) { lack(t, "a network namespace, which only Linux has") }
