//go:build hosts

package csharptest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
)

func TestTheWrapperAgreesWithTheHeader(t *testing.T) {
	layout := hosttest.Run(t, offline(), need.Program(t, "dotnet"), testsForDotnet(t), "layout")
	text, err := os.ReadFile(hosttest.Path("bindings/c/tandem.h"))
	require.NoError(t, err)
	header := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(string(text), "")
	find := func(pattern, in string) [][]string {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(in, -1)
		require.NotEmpty(t, found, pattern)
		return found
	}

	t.Run("gcc finds the same sizes, offsets and constants", func(t *testing.T) {
		program := "#include <tandem.h>\n"
		for _, claim := range find(`(?m)^.* == .*$`, layout) {
			program += fmt.Sprintf("_Static_assert(%s, %[1]q);\n", claim[0])
		}
		path := filepath.Join(t.TempDir(), "layout.c")
		require.NoError(t, os.WriteFile(path, []byte(program), 0o600))
		hosttest.Run(t, nil, need.Program(t, "gcc"), "-std=c11", "-fsyntax-only", "-I"+hosttest.Path("bindings/c"), path)
	})

	t.Run("no constant or field is missing", func(t *testing.T) {
		for _, constant := range find(`\bTANDEM_\w+`, header) {
			if name := constant[0]; name != "TANDEM_H" && name != "TANDEM_API" && name != "TANDEM_BUILDING" {
				assert.True(t, strings.Contains(layout, name+" == "), name)
			}
		}
		for _, found := range find(`(?s)typedef struct (\w+) \{(.*?)\}`, header) {
			fields := regexp.MustCompile(`\(\*(\w+)\)\(.*?\)`).ReplaceAllString(found[2], "$1")
			for _, field := range find(`(\w+)(?:\[\d+\])?[,;]`, fields) {
				assert.True(t, strings.Contains(layout, fmt.Sprintf("offsetof(%s, %s)", found[1], field[1])), "%s.%s", found[1], field[1])
			}
		}
	})

	t.Run("every function and callback has its signature, and is used", func(t *testing.T) {
		var want, got []string
		wrapper := sources(t)
		for _, function := range find(`(?ms)^TANDEM_API (.*?)(tandem_\w+)\((.*?)\);`, header) {
			want = append(want, signature(function[1], function[2], function[3]))
			assert.True(t, strings.Contains(wrapper, "Native."+function[2]+"("), "nothing calls %s", function[2])
		}
		for _, callback := range find(`(\w+ )\(\*(\w+)\)\((.*?)\);`, header) {
			want = append(want, signature(callback[1], callback[2], callback[3]))
		}
		for _, line := range find(`function (.*)`, layout) {
			got = append(got, line[1])
		}
		assert.ElementsMatch(t, want, got)
	})
}

// signature writes a declaration as Layout.cs does: no parameter has a name, and every pointer is a star.
func signature(result, name, parameters string) string {
	typeOf := func(declaration string) string {
		if strings.ContainsAny(declaration, "*[") {
			return "*"
		}
		return strings.Fields(declaration)[0]
	}
	var types []string
	for parameter := range strings.SplitSeq(parameters, ",") {
		if parameter != "void" {
			types = append(types, typeOf(parameter))
		}
	}
	return fmt.Sprintf("%s %s(%s)", typeOf(result), name, strings.Join(types, ", "))
}
