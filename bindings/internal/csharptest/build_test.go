//go:build hosts

package csharptest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
)

// scratch takes all that is built, so that none of it is left in the tree.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "tandem-csharp"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	hosttest.Main(m)
}

// offline keeps the SDK from the network, and from the user's packages.
func offline() []string {
	return []string{
		"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1", "DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1",
		"DOTNET_GENERATE_ASPNET_CERTIFICATE=false", "DOTNET_NOLOGO=1", "DOTNET_CLI_HOME=" + scratch, "NUGET_PACKAGES=" + filepath.Join(scratch, "packages"),
	}
}

func withLibrary(t *testing.T) []string {
	t.Helper()
	return append(offline(), "LD_LIBRARY_PATH="+filepath.Dir(hosttest.Library(t, "tandem")))
}

var builds sync.Map // by arguments, a func() error

// build runs a command of the SDK once for all tests. What that makes is under scratch/flavour.
func build(t *testing.T, flavour string, args ...string) string {
	t.Helper()
	dotnet, artifacts := need.Program(t, "dotnet"), filepath.Join(scratch, flavour)
	args = slices.Concat(args, []string{"--configuration", "Release", "--artifacts-path", artifacts, "--disable-build-servers"})
	once, _ := builds.LoadOrStore(fmt.Sprint(args), sync.OnceValue(func() error {
		command := exec.Command(dotnet, args...)
		command.Env = append(os.Environ(), offline()...)
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}))
	require.NoError(t, once.(func() error)())
	return artifacts
}

// testsForDotnet builds bindings/csharp/Tests, and so the wrapper and the example, and returns its path.
func testsForDotnet(t *testing.T) string {
	t.Helper()
	return filepath.Join(build(t, "dotnet", "build", hosttest.Path("bindings/csharp/Tests")), "bin/Tests/release/Tests.dll")
}

// sources returns all the text of the wrapper's files.
func sources(t *testing.T) (text string) {
	t.Helper()
	folder := os.DirFS(hosttest.Path("bindings/csharp/Tandem"))
	names, err := fs.Glob(folder, "*.cs")
	require.NoError(t, err)
	inner, err := fs.Glob(folder, "Interop/*.cs")
	require.NoError(t, err)
	for _, name := range append(names, inner...) {
		content, err := fs.ReadFile(folder, name)
		require.NoError(t, err)
		text += string(content)
	}
	return text
}
