package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTags(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/tagged")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/tagged\ngo 1.26.0\n"), 0o600))
	faultyFile := regexp.MustCompile(`\w+\.go`)

	for name, c := range map[string]struct {
		goflags       string
		command, want []string
	}{
		"none":             {"", []string{tool(t)}, nil},
		"commas":           {"", []string{tool(t), "-tags", "a,b"}, []string{"a.go", "b.go"}},
		"spaces":           {"", []string{tool(t), "--tags", "a b"}, []string{"a.go", "b.go"}},
		"equals":           {"", []string{tool(t), "-c", "-1", "-tags=a"}, []string{"a.go"}},
		"the last wins":    {"", []string{tool(t), "-tags=a", "--tags=b"}, []string{"b.go"}},
		"GOFLAGS alone":    {"-tags=a", []string{tool(t)}, []string{"a.go"}},
		"replaces GOFLAGS": {"-mod=mod -tags=a", []string{tool(t), "-tags=b"}, []string{"b.go"}},
		"empty":            {"-tags=a", []string{tool(t), "-tags="}, nil},
		"go vet":           {"", []string{"go", "vet", "-tags", "b", "-vettool=" + tool(t)}, []string{"b.go"}},
	} {
		t.Run(name, func(t *testing.T) {
			output, status := runWith(t, []string{"GOFLAGS=" + c.goflags}, dir, c.command[0], append(c.command[1:], "./...")...)
			assert.ElementsMatch(t, c.want, faultyFile.FindAllString(output, -1), output)
			assert.Equal(t, c.want == nil, status == 0, output)
		})
	}

	t.Run("keeps the flags of go env -w", func(t *testing.T) {
		stored := filepath.Join(t.TempDir(), "env")
		require.NoError(t, os.WriteFile(stored, []byte("GOFLAGS=-modfile=absent.mod\n"), 0o600))
		output, _ := runWith(t, []string{"GOFLAGS=", "GOENV=" + stored}, dir, tool(t), "-tags=a", "./...")
		assert.Contains(t, output, "absent.mod")
	})

	t.Run("help", func(t *testing.T) {
		output, _ := run(t, dir, tool(t), "-h")
		assert.Contains(t, output, "build tags, as for go build")
	})
}
