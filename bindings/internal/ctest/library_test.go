//go:build hosts

package ctest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
)

func compile(t *testing.T, compiler, source string) string {
	return hosttest.Compile(t, compiler, "tandem", append([]string{"-std=c99", hosttest.Path("bindings/internal/ctest/testdata/" + source)}, hosttest.Sanitize...)...)
}

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(hosttest.Path(name))
	require.NoError(t, err)
	return string(text)
}

func runEach(t *testing.T, program string) {
	names, server := strings.Fields(hosttest.Run(t, nil, program)), hosttest.Signal(t)
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			folder, err := os.MkdirTemp("", "") // short enough for a socket
			require.NoError(t, err)
			defer os.RemoveAll(folder)
			// The collector runs all the time, so that it finds any pointer that it should not have.
			hosttest.Run(t, []string{"GOGC=1", "TMPDIR=" + folder}, program, name, server)
		})
	}
}

func TestMisuse(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) { runEach(t, compile(t, compiler, "misuse.c")) })
	}
}

func TestMatches(t *testing.T) { runEach(t, compile(t, "gcc", "matches.c")) }

func TestAGoGameRunsAsAModule(t *testing.T) {
	recording := hosttest.Path("conformance/vectors/replays/duel.rep")
	output := hosttest.Run(t, nil, compile(t, "gcc", "module.c"), hosttest.Wasm(t), recording)
	assert.Equal(t, fmt.Sprintf("%016x\n", hosttest.Inspect(t, recording).FinalHash), output)
}

func TestEveryFunctionRefusesZeros(t *testing.T) {
	source := "#include <tandem.h>\nint main(void) {\n"
	functions := regexp.MustCompile(`TANDEM_API tandem_result (\w+)\(([^)]*)\)`).FindAllStringSubmatch(read(t, "bindings/c/tandem.h"), -1)
	require.Len(t, functions, strings.Count(read(t, "bindings/c/tandem.h"), "\nTANDEM_API ")-2)
	for i, f := range functions {
		call := fmt.Sprintf("%s(0%s)", f[1], strings.Repeat(", 0", strings.Count(f[2], ",")))
		source += fmt.Sprintf("if (%s >= 0 || %[1]s == TANDEM_ERROR_INTERNAL) return %d;\n", call, i+1)
	}
	path := filepath.Join(t.TempDir(), "zeros.c")
	require.NoError(t, os.WriteFile(path, []byte(source+"}\n"), 0o600))
	hosttest.Run(t, nil, hosttest.Compile(t, "clang", "tandem", append([]string{path}, hosttest.Sanitize...)...))
}

// The library passes these numbers on as they are.
func TestTheHeadersEnumsAreInGosOrder(t *testing.T) {
	header := read(t, "bindings/c/tandem.h")
	for _, enum := range []struct{ prefix, file, first, omitted string }{
		{"EVENT_", "event.go", "Started", ""},
		{"REASON_", "event.go", "Departed", ""},
		{"EFFECT_", "effect.go", "EffectAppeared", "Effect"},
		{"BY_", "conduct.go", "Anyone", ""},
		{"SAVE_", "rollback/rollback.go", "SaveWhole", "Save"},
		{"TURN_", "turn/turn.go", "Planning", ""},
		{"PHASE_", "authority/authority.go", "Connecting", ""},
	} {
		block := regexp.MustCompile(`(?s)\n\t` + enum.first + ` +\w+ = iota.*?\n\)`).FindString(read(t, enum.file))
		var inGo, inC []string
		for _, m := range regexp.MustCompile(`\n\t(\w+)`).FindAllStringSubmatch(block, -1) {
			inGo = append(inGo, strings.ToUpper(strings.TrimPrefix(m[1], enum.omitted)))
		}
		for _, m := range regexp.MustCompile(`(?:\n    |[{,] )TANDEM_`+enum.prefix+`(\w+)`).FindAllStringSubmatch(header, -1) {
			if name := strings.ReplaceAll(m[1], "_", ""); !slices.Contains(inC, name) {
				inC = append(inC, name)
			}
		}
		require.NotEmpty(t, inGo, enum.prefix)
		assert.Equal(t, inGo, inC)
	}
}

func TestTheHeaderIsCleanCAndCPlusPlus(t *testing.T) {
	for _, how := range [][]string{{"gcc", "-xc", "-std=c99"}, {"clang", "-xc", "-std=c99"}, {"g++", "-xc++", "-std=c++11"}, {"clang++", "-xc++", "-std=c++20"}} {
		hosttest.Run(t, nil, need.Program(t, how[0]), slices.Concat(how[1:], hosttest.Strict, []string{"-fsyntax-only", hosttest.Path("bindings/c/tandem.h")})...)
	}
}
