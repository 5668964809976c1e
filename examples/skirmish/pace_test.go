//go:build unix

package main

import (
	"testing"

	"github.com/tandem/tandem/internal/testkit/pace"
)

func TestMain(m *testing.M) {
	pace.Overlap(4)
	m.Run()
}
