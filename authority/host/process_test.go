//go:build unix

package host

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/transport/multi"
)

func TestOneSignalDrainsAndASecondStops(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	var log transcript
	server := exec.CommandContext(t.Context(), self, "--log-json", "--drain", "1h")
	server.Env, server.Stderr = append(os.Environ(), childVariable+"=1", "TANDEM_HOST_KEY="+string(key)), &log
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	log.await(t, `"msg":"listening"`)
	at := regexp.MustCompile(`"game":"(.*?)","metrics":"(.*?)"`).FindStringSubmatch(log.String())
	client := join(t, multi.Dial, at[1], authority.ClientConfig{}).hears("started")

	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	log.await(t, `"msg":"draining"`)
	status, _ := get(t, at[2], "/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.NotContains(t, client.log.String(), "shut down")

	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	require.NoError(t, server.Wait(), log.String())
	assert.ErrorIs(t, client.hears("shut down").wait(), tandem.ErrEnded)
	assert.Contains(t, log.String(), `"msg":"stopped"`)
}
