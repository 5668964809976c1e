//go:build hosts

package ctest

import (
	"testing"

	"github.com/tandem/tandem/bindings/internal/hosttest"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

func TestTheExamplePlaysAGoPeer(t *testing.T) {
	args := append([]string{"-std=c99", hosttest.Path("bindings/c/example/tug.c")}, hosttest.Sanitize...)
	hosttest.PlayTug(t, nil, hosttest.Compile(t, "gcc", "tandem", args...))
}
