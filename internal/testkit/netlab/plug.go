package netlab

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
)

const confinedVariable = "TANDEM_TEST_CONFINED"

// Parallel is t.Parallel for a test that calls [Confine]. The confined copy runs alone, so it may still call t.Setenv.
func Parallel(t *testing.T) {
	if os.Getenv(confinedVariable) == "" {
		t.Parallel()
	}
}

// PlugIn gives a confined test an interface, on a cable that leads only back to it.
func PlugIn(t *testing.T) {
	require.NotEmpty(t, os.Getenv(confinedVariable), "only a confined test may change its network")
	ip := exec.Command(need.Program(t, "ip"), "-batch", "-")
	ip.Stdin = strings.NewReader(`link add name near up type veth peer name far
		link set dev far up
		address add 192.0.2.2/24 dev near
		address add 2001:db8::2/64 dev near nodad
		route add default dev near`)
	out, err := ip.CombinedOutput()
	require.NoError(t, err, "%s", out)
}
