//go:build hosts

package mathtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
)

const (
	headers = "../../c"
	driver  = "testdata/driver.c"

	asC      = " -x c -std=c99"
	asCPP    = " -x c++ -std=c++11"
	portable = " -DTANDEM_FIXED_PORTABLE"
	sanitize = " -fsanitize=address,undefined -fno-sanitize-recover=all"
	strict   = " -Wall -Wextra -pedantic -Wconversion -Wshadow -Werror"
)

func TestResultsAreThoseOfGo(t *testing.T) {
	builds := map[string]string{
		"gcc":                      "gcc -O2" + asC,
		"gcc fast math":            "gcc -O3 -ffast-math" + asC,
		"gcc sanitized":            "gcc -O0" + asC + sanitize,
		"gcc C++ portable":         "g++ -O2" + asCPP + portable,
		"clang":                    "clang -O2" + asC,
		"clang sanitized":          "clang -O0" + asC + sanitize + " -fsanitize=implicit-conversion",
		"clang sanitized portable": "clang -O0" + asC + sanitize + portable,
		"clang C++ fast math":      "clang++ -O3 -ffast-math" + asCPP,
	}
	if runtime.GOARCH == "amd64" {
		builds["gcc x87"] = "gcc -O1 -ffast-math -mfpmath=387" + asC
	}
	vectors := slices.Concat(goldenVectors(t, "fixed.txt"), goldenVectors(t, "rng.txt"), seededVectors())
	var questions strings.Builder
	for _, vector := range vectors {
		question, _, _ := strings.Cut(vector, " ->")
		questions.WriteString(question + "\n")
	}
	t.Logf("%d vectors", len(vectors))

	for name, command := range builds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			answers, complaint, err := ask(compile(t, command, driver), questions.String())
			require.NoError(t, err, complaint)
			require.Equal(t, len(vectors), len(answers))
			wrong := 0
			for i, vector := range vectors {
				if _, want, _ := strings.Cut(vector, " ->"); answers[i] != want {
					t.Errorf("want %s, got%s", vector, answers[i])
					wrong++
					require.Less(t, wrong, 10, "there may be more")
				}
			}
		})
	}
}

func TestAnUnknownFunctionFails(t *testing.T) {
	t.Parallel()
	_, complaint, err := ask(compile(t, "gcc"+asC, driver), "cbrt 8 -> 2\n")
	require.Error(t, err)
	assert.Contains(t, complaint, "unknown function: cbrt")
}

func TestHeadersCompileAfterWindowsH(t *testing.T) {
	t.Parallel()
	compile(t, "x86_64-w64-mingw32-gcc -fsyntax-only"+asC, driver)
	compile(t, "x86_64-w64-mingw32-g++ -fsyntax-only"+asCPP+portable, driver)
}

func TestEachHeaderStandsAlone(t *testing.T) {
	t.Parallel()
	for _, header := range []string{"tandem_fixed.h", "tandem_rng.h"} {
		source := filepath.Join(t.TempDir(), "alone.c")
		require.NoError(t, os.WriteFile(source, []byte(`#include "`+header+"\"\n"), 0o644))
		// Freestanding, only the compiler's own headers exist; and int64_t is wider than a pointer.
		compile(t, "clang -c -ffreestanding -nostdlibinc --target=i686-pc-windows-msvc"+asC, source)
		compile(t, "gcc -c"+asCPP, source)
	}
}

func TestTheDriverCallsEveryPublicFunction(t *testing.T) {
	paths, err := filepath.Glob(headers + "/tandem_fixed*.h")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	calls := read(t, driver)
	public := regexp.MustCompile(`(?m)^static inline .*?\b(tandem_(?:num|vec2|vec3|rng)_\w+\()`)
	for _, path := range append(paths, headers+"/tandem_rng.h") {
		text := read(t, path)
		for _, match := range public.FindAllStringSubmatch(text, -1) {
			assert.True(t, strings.Contains(calls, match[1]), "nothing calls %s)", match[1])
		}
		assert.False(t, strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }),
			"%s must be ASCII, since MSVC reads it in the local code page", path)
	}
}

// compile runs a compiler with every warning an error, and returns the path of its output.
func compile(t *testing.T, command, source string) string {
	t.Helper()
	words := strings.Fields(command + strict)
	output := filepath.Join(t.TempDir(), "driver.exe")
	said, err := exec.Command(need.Program(t, words[0]), append(words[1:], "-I", headers, "-o", output, source)...).CombinedOutput()
	require.NoError(t, err, "%s\n%s", command, said)
	return output
}

func ask(program, questions string) (answers []string, complaint string, err error) {
	var stderr strings.Builder
	command := exec.Command(program)
	command.Stdin, command.Stderr = strings.NewReader(questions), &stderr
	output, err := command.Output()
	return lines(string(output)), stderr.String(), err
}

func goldenVectors(t *testing.T, name string) []string {
	vectors := lines(read(t, "../../../conformance/vectors/"+name))
	require.NotEmpty(t, vectors)
	return vectors
}

func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		all = append(all, strings.TrimRight(line, "\r\n"))
	}
	return all
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
