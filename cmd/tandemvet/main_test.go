package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asTool makes the test binary act as tandemvet, which saves linking it again.
const asTool = "TANDEMVET_TEST_AS_TOOL"

func TestMain(m *testing.M) {
	if os.Getenv(asTool) != "" {
		main()
	}
	os.Exit(m.Run())
}

func tool(t *testing.T) string {
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

func run(t *testing.T, dir, name string, args ...string) (output string, status int) {
	return runWith(t, []string{"GOFLAGS=-mod=mod"}, dir, name, args...)
}

func runWith(t *testing.T, env []string, dir, name string, args ...string) (output string, status int) {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), asTool+"=1", "GOWORK=off", "GOPROXY=off")
	cmd.Env = append(cmd.Env, env...)
	out, err := cmd.CombinedOutput()
	require.NotNil(t, cmd.ProcessState, "%v", err)
	return string(out), cmd.ProcessState.ExitCode()
}

// outsideModule copies testdata/game to a module that depends on this checkout.
func outsideModule(t *testing.T) string {
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	sums, err := os.ReadFile("../../go.sum")
	require.NoError(t, err)
	const sdk = "github.com/tandem/tandem"
	module := fmt.Sprintf("module example.com/game\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", sdk, checkout)

	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/game")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte(module), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600))
	return dir
}

// assertFindings compares output with the "// want `pattern`" comments in testdata/game.
func assertFindings(t *testing.T, output string) {
	found := map[string][]string{}
	finding := regexp.MustCompile(`(\w+/\w+\.go:\d+):\d+: (.*)`)
	for line := range strings.Lines(filepath.ToSlash(output)) {
		if match := finding.FindStringSubmatch(line); match != nil {
			found[match[1]] = append(found[match[1]], match[2])
		} else {
			assert.Regexp(t, `^#`, line, "neither a finding nor a package's heading")
		}
	}
	game := os.DirFS("testdata/game")
	files, err := fs.Glob(game, "*/*.go")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		source, err := fs.ReadFile(game, file)
		require.NoError(t, err)
		for i, line := range strings.Split(string(source), "\n") {
			place := fmt.Sprintf("%s:%d", file, i+1)
			_, wants, _ := strings.Cut(line, "// want ")
			patterns := strings.Split(wants, "`")
			if assert.Len(t, found[place], len(patterns)/2, "%s: %s", place, line) {
				for n, message := range found[place] {
					assert.Regexp(t, patterns[2*n+1], message, place)
				}
			}
		}
	}
}

func TestAlone(t *testing.T) {
	output, status := run(t, outsideModule(t), tool(t), "./...")
	assertFindings(t, output)
	assert.Equal(t, 3, status)
}

func TestUnderGoVet(t *testing.T) {
	dir := outsideModule(t)
	output, status := run(t, dir, "go", "vet", "-vettool="+tool(t), "./...")
	assertFindings(t, output)
	assert.Equal(t, 1, status)

	output, status = run(t, dir, "go", "vet", "-vettool="+tool(t), "./clean", "./lib")
	assert.Empty(t, output)
	assert.Zero(t, status)
}
