// Package hosttest builds and runs programs in other languages, for the tests of the bindings. Those
// need compilers, so they have the build tag "hosts". Go's test cache cannot see what they build:
//
//	go test -tags hosts -count=1 ./bindings/...
package hosttest

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/signal"
)

// patience ends a program that hangs. It is no measure of speed.
const patience = 5 * time.Minute

// Strict are the flags under which all C and C++ of the project compiles without a word.
var Strict = []string{"-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Werror"}

// Sanitize stops a program at its first memory error, leak or undefined behaviour.
var Sanitize = []string{"-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}

var (
	root = sync.OnceValue(func() string {
		out, err := exec.Command("go", "env", "GOMOD").Output()
		if err != nil {
			panic(err)
		}
		return filepath.Dir(strings.TrimSpace(string(out)))
	})
	scratch string
	built   sync.Map // by name, a func() error
)

// Main is the TestMain of a package that uses Library, Program or Wasm.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "tandem-hosts"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// Path returns that of a file in the module.
func Path(name string) string { return filepath.Join(root(), name) }

// build runs go build, once for all tests.
func build(t testing.TB, name string, env []string, args ...string) string {
	t.Helper()
	require.NotEmpty(t, scratch, "TestMain must call hosttest.Main")
	path := filepath.Join(scratch, name)
	once, _ := built.LoadOrStore(name, sync.OnceValue(func() error {
		command := exec.Command("go", append([]string{"build", "-o", path}, args...)...)
		command.Dir, command.Env = root(), append(os.Environ(), env...)
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}))
	require.NoError(t, once.(func() error)())
	return path
}

// Library builds libtandem.so or libggpo.so, by the name "tandem" or "ggpo", and returns its path.
func Library(t testing.TB, name string) string {
	t.Helper()
	if need.Program(t, "gcc"); runtime.GOOS != "linux" {
		need.Missing(t, "Linux")
	}
	folder := map[string]string{"tandem": "c", "ggpo": "ggpo"}[name]
	return build(t, "lib"+name+".so", []string{"CGO_ENABLED=1"}, "-buildmode=c-shared", "./bindings/"+folder)
}

// Program builds one of the module's commands, such as "examples/tug", and returns its path.
func Program(t testing.TB, folder string) string {
	t.Helper()
	return build(t, "go-"+filepath.Base(folder), nil, "./"+folder)
}

// Wasm builds duel as a module, and returns its path.
func Wasm(t testing.TB) string {
	t.Helper()
	return build(t, "duel.wasm", []string{"GOOS=wasip1", "GOARCH=wasm"}, "-buildmode=c-shared", "./examples/duel/wasm")
}

// Compile builds a program against a library, under Strict and the given flags and sources, and returns its path.
func Compile(t testing.TB, compiler, library string, args ...string) string {
	t.Helper()
	program, folder := filepath.Join(t.TempDir(), "program"), filepath.Dir(Library(t, library))
	args = append(append(args[:len(args):len(args)], Strict...), "-o", program, "-pthread", "-L"+folder, "-Wl,-rpath,"+folder, "-l"+library)
	for _, headers := range []string{"c", "cpp", "ggpo"} {
		args = append(args, "-I"+Path("bindings/"+headers))
	}
	Run(t, nil, need.Program(t, compiler), args...)
	return program
}

// Process is a program that runs until Wait, or the test's end.
type Process struct {
	*exec.Cmd
	output bytes.Buffer
}

// Start runs a program in a folder of its own, with more variables in its environment.
func Start(t testing.TB, env []string, program string, args ...string) *Process {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	p := &Process{Cmd: exec.CommandContext(ctx, program, args...)}
	p.Dir, p.Env, p.Stdout, p.Stderr, p.WaitDelay = t.TempDir(), append(os.Environ(), env...), &p.output, &p.output, time.Second
	t.Cleanup(func() {
		cancel()
		_ = p.Wait() // the test has, if it cares
	})
	require.NoError(t, p.Start())
	return p
}

// Result waits for the end, and returns all that the program printed.
func (p *Process) Result() (string, error) {
	err := p.Wait()
	return p.output.String(), err
}

// Succeed is Result for a program that must exit with 0.
func (p *Process) Succeed(t testing.TB) string {
	t.Helper()
	output, err := p.Result()
	require.NoError(t, err, "%s\n%s", p, output)
	return output
}

// Run is Start and Succeed.
func Run(t testing.TB, env []string, program string, args ...string) string {
	t.Helper()
	return Start(t, env, program, args...).Succeed(t)
}

// Signal starts a signal server on loopback, and returns its address.
func Signal(t testing.TB) string {
	t.Helper()
	server, err := signal.New(signal.Config{})
	require.NoError(t, err)
	listener := httptest.NewServer(server)
	t.Cleanup(func() {
		_ = server.Close()
		listener.Close()
	})
	return listener.Listener.Addr().String()
}

// Inspect reads a whole replay.
func Inspect(t testing.TB, path string) replay.Info {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	info, err := replay.Inspect(file)
	require.NoError(t, err)
	return info
}

// PlayTug has a program play examples/tug over WebRTC. It gets the further arguments SERVER ROOM REPLAY,
// and must verify its replay, print "verified 120 frames, hash " and that in hex, and exit with 0.
func PlayTug(t *testing.T, env []string, program string, args ...string) {
	t.Helper()
	server, theirs, ours := Signal(t), filepath.Join(t.TempDir(), "go.rep"), filepath.Join(t.TempDir(), "host.rep")
	peer := Start(t, nil, Program(t, "examples/tug"), server, "rope", theirs)
	output := Run(t, env, program, append(args[:len(args):len(args)], server, "rope", ours)...)
	require.Regexp(t, `^the rope is at \S+ after 120 verified frames\n$`, peer.Succeed(t))

	hash := Inspect(t, theirs).FinalHash
	require.Equal(t, hash, Inspect(t, ours).FinalHash)
	require.Contains(t, output, fmt.Sprintf("verified 120 frames, hash %016x\n", hash))
	t.Logf("both ended on %016x", hash)
}
