package tandem_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/tandem/tandem"

// linked lists the packages outside the standard library that importing pkg brings in.
func linked(t *testing.T, pkg string) []string {
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if and .DepOnly (not .Standard)}}{{.ImportPath}}{{end}}", pkg).Output()
	require.NoError(t, err)
	return strings.Fields(string(out))
}

func TestTheRootImportsOnlyTheStandardLibrary(t *testing.T) {
	assert.Empty(t, linked(t, "."))
}

func TestAGameLinksNoHeavyDependency(t *testing.T) {
	const light = `^(` + module + `|github.com/zeebo/xxh3|github.com/klauspost/|golang.org/x/(sys|text)/)`
	for _, pkg := range []string{"./fixed", "./rng", "./state", "./command", "./entity", "./inputbuf", "./rollback", "./lockstep", "./turn", "./authority", "./smooth", "./relay", "./replay", "./netsim"} {
		for _, dependency := range linked(t, pkg) {
			assert.Regexp(t, light, dependency, "imported by %s", pkg)
		}
	}
}

func TestTheEngineOpensNoSocket(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "./rollback").Output()
	require.NoError(t, err)
	assert.NotContains(t, strings.Fields(string(out)), "net")
}
