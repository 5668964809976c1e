//go:build hosts

package cpptest

import (
	"slices"
	"testing"

	"github.com/tandem/tandem/bindings/internal/hosttest"
)

func example(t *testing.T, name string) string {
	t.Helper()
	source := hosttest.Path("bindings/cpp/example/" + name + ".cpp")
	return hosttest.Compile(t, "g++", "tandem", slices.Concat([]string{"-std=c++17", source}, bare, hosttest.Sanitize)...)
}

func TestTugPlaysAGoPeer(t *testing.T) { hosttest.PlayTug(t, nil, example(t, "tug")) }
