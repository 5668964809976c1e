//go:build hosts

package pytest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

func source(name string) string { return hosttest.Path("bindings/python/" + name) }

// python returns an interpreter that has these modules.
func python(t *testing.T, modules ...string) string {
	t.Helper()
	program := need.Program(t, "python3")
	if exec.Command(program, "-c", "import sys; sys.exit(sys.version_info < (3, 10))").Run() != nil {
		need.Missing(t, "Python 3.10 or later")
	}
	for _, module := range modules {
		if exec.Command(program, "-c", "import "+module).Run() != nil {
			need.Missing(t, "Python's "+module)
		}
	}
	return program
}

// environment lets Python find the package in a folder, and the library.
func environment(t *testing.T, folder string) []string {
	t.Helper()
	return []string{"PYTHONPATH=" + folder, "PYTHONDONTWRITEBYTECODE=1", "TANDEM_LIBRARY=" + hosttest.Library(t, "tandem")}
}

func TestUnits(t *testing.T) {
	needs := map[string][]string{"test_arrays.py": {"numpy"}, "test_gym.py": {"gymnasium"}}
	files, err := filepath.Glob(source("tests/test_*.py"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		name := filepath.Base(file)
		t.Run(strings.TrimSuffix(name, ".py"), func(t *testing.T) {
			t.Parallel()
			program := python(t, needs[name]...)
			env := append(environment(t, source("")), "TANDEM_TEST_SIGNAL="+hosttest.Signal(t), "TANDEM_TEST_DUEL="+hosttest.Wasm(t))
			output := hosttest.Run(t, env, program, "-m", "unittest", "discover", "-s", source("tests"), "-p", name)
			require.Regexp(t, `^\.+\n-+\nRan \d+ tests? in \S+\n\nOK\n$`, output, "a test was skipped, or something was printed")
		})
	}
}

func TestTypes(t *testing.T) {
	t.Parallel()
	program := python(t, "mypy", "gymnasium")
	hosttest.Run(t, []string{"PYTHONPATH="}, program, "-m", "mypy", "--strict",
		"--config-file", source("pyproject.toml"), "--cache-dir", t.TempDir(), source("tandem"), source("examples"))
}

func TestTheExamplePlaysAGoPeer(t *testing.T) {
	// With -S it has only the standard library.
	hosttest.PlayTug(t, environment(t, source("")), python(t), "-S", source("examples/tug.py"))
}

func TestATrainedPolicyPlaysAGoPeer(t *testing.T) {
	hosttest.PlayTug(t, environment(t, source("")), python(t, "gymnasium"), source("examples/tug_bot.py"))
}

func TestPipInstallsThePackage(t *testing.T) {
	t.Parallel()
	program := python(t, "pip")
	if exec.Command(program, "-c", "import setuptools.command.bdist_wheel").Run() != nil {
		t.Skip("there is no setuptools that builds wheels")
	}
	// pip builds in the folder that it is given.
	copied, target := t.TempDir(), t.TempDir()
	require.NoError(t, os.CopyFS(copied, os.DirFS(source(""))))
	hosttest.Run(t, nil, program, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir", "--target", target, copied)

	require.FileExists(t, filepath.Join(target, "tandem/py.typed"))
	hosttest.Run(t, environment(t, target), program, "-S", "-c", "import tandem; tandem.new_key()")
}

func TestTheManualRuns(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile(hosttest.Path("docs/python.md"))
	require.NoError(t, err)
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```python\n(.*?)```").FindAllSubmatch(manual, -1) {
		script.Write(block[1])
	}
	program := python(t, "gymnasium")
	output := hosttest.Run(t, environment(t, source("")), program, "-W", "error::UserWarning", "-c",
		strings.ReplaceAll(script.String(), "duel.wasm", hosttest.Wasm(t)))
	require.Contains(t, output, "True\n[100. 100.]\n")
}
