package csvtable

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

//go:generate go test -run TestDuelsCopyIsCurrent -update

var update = flag.Bool("update", false, "rewrite duel's copy of table.go")

// Both netsim and duel read tables. An example imports nothing internal to Tandem, and
// Tandem nothing of an example, so duel gets a copy that nobody has to maintain.
func TestDuelsCopyIsCurrent(t *testing.T) {
	const (
		path   = "../../examples/duel/internal/csvtable/table.go"
		header = "// Code generated from Tandem's internal/csvtable/table.go, which an example may not import. DO NOT EDIT.\n\n"
	)
	source, err := os.ReadFile("table.go")
	require.NoError(t, err)
	want := header + string(source)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got), "run go generate ./internal/csvtable")
}
