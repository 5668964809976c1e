package main

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/signal"
)

const asProgram = "TUG_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

func TestTheGuideShowsThisProgram(t *testing.T) {
	source, err := os.ReadFile("main.go")
	require.NoError(t, err)
	guide, err := os.ReadFile("../../docs/getting-started.md")
	require.NoError(t, err)
	require.Contains(t, string(guide), "```go\n"+string(source)+"```\n")
}

func TestTwoProcessesPlayAndVerify(t *testing.T) {
	handler, err := signal.New(signal.Config{})
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	defer server.Close()
	defer handler.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	outputs := make(chan string)
	for _, name := range []string{"a.rep", "b.rep"} {
		player := exec.CommandContext(ctx, os.Args[0], server.URL, "rope", filepath.Join(t.TempDir(), name))
		player.Env = append(os.Environ(), asProgram+"=1")
		go func() {
			output, _ := player.CombinedOutput()
			outputs <- string(output)
		}()
	}
	first, second := <-outputs, <-outputs
	require.Regexp(t, `^the rope is at \S+ after 120 verified frames\n$`, first)
	require.Equal(t, first, second)
}
