package transport_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
)

const childVariable = "TANDEM_TEST_TRANSPORT_CHILD"

// runChild is a client of the kind that role names, or after "serve " a server, until it is killed.
func runChild(role, address string) {
	name, serves := strings.CutPrefix(role, "serve ")
	k := map[string]kind{"udp": overUDP, "tcp": overTCP, "ipc": overIPC, "shm": overSHM}[name]
	var err error
	if serves {
		_, err = k.listen(address, transport.ServerConfig{})
	} else {
		_, err = k.dial(context.Background(), address, transport.ClientConfig{Key: transport.Key(os.Args[2]), Secret: secret})
	}
	if err != nil {
		panic(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

func startChild(t *testing.T, role, address string) (kill func()) {
	child := exec.Command(os.Args[0], address, string(key))
	child.Env, child.Stderr = append(os.Environ(), childVariable+"="+role), os.Stderr
	_, err := child.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	kill = func() { _, _ = child.Process.Kill(), child.Wait() }
	t.Cleanup(kill)
	return kill
}

func TestAKilledClientGetsItsIDBack(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		server := k.server(t, k.freeAddress(), 0)
		kill := startChild(t, k.name, addressOf(server))
		await(t, "the child", func() bool { return server.Status(1) == nil })
		kill()
		assert.Equal(t, tandem.PeerID(2), k.client(t, addressOf(server), nil).Local())
		back := k.client(t, addressOf(server), secret)
		assert.Equal(t, tandem.PeerID(1), back.Local())
		converse(t, server, back)
	})
}

func TestANameIsTakenOverFromAKilledServerOnly(t *testing.T) {
	eachOf(t, takeOverAName, overIPC, overSHM)
}

func takeOverAName(t *testing.T, k kind) {
	name := k.freeAddress()
	kill := startChild(t, "serve "+k.name, name)
	client := k.client(t, " T"+name[1:]+"\r\n", nil)
	_, err := k.listen(name, transport.ServerConfig{})
	require.ErrorContains(t, err, "in use")
	kill()
	server := k.server(t, name, 0)
	converse(t, server, client)
	server.Close()
	assert.NoFileExists(t, server.Addr().String())
}

func TestANameRefusesWhatIsNotItsOwn(t *testing.T) {
	eachOf(t, refuseWhatIsForeign, overIPC, overSHM)
}

func refuseWhatIsForeign(t *testing.T, k kind) {
	for _, name := range []string{"", "../up", "a/b", "two words", "a23456789012345678901234567890123"} {
		_, err := k.listen(name, transport.ServerConfig{})
		assert.ErrorContains(t, err, "1 to 32 letters", name)
	}
	name := k.freeAddress()
	server := k.server(t, name, 0)
	server.Close()
	path := server.Addr().String()
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	defer os.Remove(path)
	_, err := k.listen(name, transport.ServerConfig{})
	assert.ErrorContains(t, err, "not a socket")
	assert.FileExists(t, path)

	if runtime.GOOS != "windows" {
		require.NoError(t, os.Chmod(filepath.Dir(path), 0o755))
		_, err = k.dial(t.Context(), name, transport.ClientConfig{})
		assert.ErrorContains(t, err, "only this user")
		require.NoError(t, os.Chmod(filepath.Dir(path), 0o700))
	}
}
