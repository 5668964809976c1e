// Package need lets a test say what it needs beyond Go.
package need

import (
	"os"
	"os/exec"
	"testing"
)

// Missing skips the test, except in CI, where nothing may be missing.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal("CI needs " + what)
	}
	t.Skip("this test needs " + what)
}

// Program returns the path of the first of these names that is installed.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		for _, candidate := range []string{name, "/usr/sbin/" + name} { // which only root has on PATH
			if path, err := exec.LookPath(candidate); err == nil {
				return path
			}
		}
	}
	Missing(t, names[0]+" on PATH")
	return ""
}
