package netlab

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/tandem/tandem/internal/testkit/need"
)

// Confine runs body in a copy of this process whose network namespace has only
// loopback, since WebRTC uses every interface that it finds. t must be
// a top-level test. Where no namespace can be made, it calls [need.Missing].
func Confine(t *testing.T, body func(*testing.T)) {
	if os.Getenv(confinedVariable) == t.Name() {
		raiseLoopback(t)
		body(t)
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	// Of go test's flags only the choice of subtests is passed on: the others name this process's files.
	pattern := "^" + regexp.QuoteMeta(t.Name()) + "$"
	if i := slices.IndexFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.run=") }); i >= 0 {
		if _, subtests, ok := strings.Cut(os.Args[i], "/"); ok {
			pattern += "/" + subtests
		}
	}
	child := exec.CommandContext(t.Context(), self, "-test.v", "-test.parallel=4", "-test.timeout=8m", "-test.run="+pattern)
	child.Env = append(os.Environ(), confinedVariable+"="+t.Name())
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	out, err := child.CombinedOutput()
	if child.Process == nil {
		need.Missing(t, "a network namespace: "+err.Error())
	}
	require.NoError(t, err, "%s", out)
	if strings.Contains(string(out), "--- SKIP: "+t.Name()+" ") {
		t.Skipf("%s", out)
	}
	require.Contains(t, string(out), "--- PASS: "+t.Name()+" ")
	t.Logf("%s", out)
}

func raiseLoopback(t *testing.T) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	require.NoError(t, err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	require.NoError(t, err)
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		need.Missing(t, "the right to set up its network namespace: "+err.Error())
	}
	interfaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, i := range interfaces {
		require.Equal(t, i.Flags&net.FlagLoopback != 0, i.Flags&net.FlagUp != 0, "only loopback may be up: %v", i)
	}
}
