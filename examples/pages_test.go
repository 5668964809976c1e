// Package examples has only the tests of the programs that the manual prints.
package examples

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/signal"
)

func TestTheManualsProgramsAreTheseAndPlay(t *testing.T) {
	for _, c := range []struct {
		program, page, from, to, output string
		arguments                       []string
	}{
		{"race", "../README.md", "type Race", "\nfunc must", `^\[\d+ \d+\] the session has ended\n$`, nil},
		{"tug", "../docs/getting-started.md", "// Tug is", "", `^the rope is at \S+ after 120 verified frames\n$`, []string{"rope", "match.rep"}},
	} {
		t.Run(c.program, func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(filepath.Join(c.program, "main.go"))
			require.NoError(t, err)
			page, err := os.ReadFile(c.page)
			require.NoError(t, err)
			shown := string(source)[strings.Index(string(source), c.from):]
			require.Contains(t, string(page), "```go\n"+shown[:strings.LastIndex(shown, c.to)]+"```\n")

			first, second := playTwice(t, c.program, c.arguments)
			require.Regexp(t, c.output, first)
			require.Equal(t, first, second)
		})
	}
}

// playTwice runs two processes of a program against each other, and returns their outputs.
func playTwice(t *testing.T, program string, arguments []string) (first, second string) {
	binary := filepath.Join(t.TempDir(), program+".exe")
	output, err := exec.Command("go", "build", "-o", binary, "./"+program).CombinedOutput()
	require.NoError(t, err, "%s", output)

	handler, err := signal.New(signal.Config{})
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	defer server.Close()
	defer handler.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	outputs := make(chan string)
	for range 2 {
		player := exec.CommandContext(ctx, binary, append([]string{server.URL}, arguments...)...)
		player.Dir = t.TempDir()
		go func() {
			output, _ := player.CombinedOutput()
			outputs <- string(output)
		}()
	}
	return <-outputs, <-outputs
}
