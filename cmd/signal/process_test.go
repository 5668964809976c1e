//go:build !js

package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/testkit/natstest"
)

const (
	patience  = 2 * time.Minute // for waits that end at once unless something is broken
	asCommand = "TANDEM_TEST_AS_SIGNAL"
)

func TestMain(m *testing.M) {
	natstest.ServeIfAsked()
	switch {
	case os.Getenv(asCommand) != "":
		main()
	case os.Getenv(asProxy) != "":
		balance(os.Args[1], os.Args[2:])
	default:
		os.Exit(m.Run())
	}
}

// instance is the command in a process of its own.
type instance struct {
	*exec.Cmd
	t   *testing.T
	url string
}

func launch(t *testing.T, args ...string) instance {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asCommand+"=1", "TANDEM_SIGNAL_LISTEN=127.0.0.1:0", "TANDEM_SIGNAL_LOG_LEVEL=error")
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return instance{cmd, t, strings.TrimSpace(strings.TrimPrefix(line, "listening on "))}
}

func (i instance) get(path string) (status int, body string) {
	response, err := http.Get("http" + strings.TrimPrefix(i.url, "ws") + path)
	require.NoError(i.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(i.t, err)
	return response.StatusCode, string(data)
}

// metric returns 0 for one that is absent.
func (i instance) metric(name string) (value float64) {
	_, body := i.get("/metrics")
	if found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (.*)$`).FindStringSubmatch(body); found != nil {
		value, _ = strconv.ParseFloat(found[1], 64)
	}
	return value
}

func (i instance) awaitMetric(name string, want int) {
	i.t.Helper()
	for deadline := time.Now().Add(patience); i.metric("tandem_signal_"+name) != float64(want); time.Sleep(10 * time.Millisecond) {
		require.True(i.t, time.Now().Before(deadline), "%s never became %d", name, want)
	}
}

func (i instance) awaitReadiness(status int) {
	i.t.Helper()
	require.Eventually(i.t, func() bool { got, _ := i.get("/readyz"); return got == status }, patience, 10*time.Millisecond)
}

// enter speaks the protocol by hand, up to the first view of a room or a refusal.
func enter(t *testing.T, url, code string, players int) (rendezvous.Socket, *rendezvous.View, error) {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, url, nil)
	if err != nil {
		return rendezvous.Socket{}, nil, err
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	socket := rendezvous.NewSocket(conn)
	err = socket.Write(ctx, rendezvous.Message{Join: &rendezvous.Join{
		Protocol: rendezvous.Protocol, Room: code, Seats: 1, Terms: rendezvous.Terms{Rate: 60, Players: players},
	}})
	for err == nil {
		var m rendezvous.Message
		if m, err = socket.Read(ctx); m.Refusal != nil {
			err = m.Refusal
		} else if m.Room != nil {
			return socket, m.Room, nil
		}
	}
	return socket, nil, err
}

func TestSIGTERMDrains(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	t.Parallel()
	server := launch(t)
	a, _, err := enter(t, server.url, "a", 2)
	require.NoError(t, err)
	b, _, err := enter(t, server.url, "a", 2)
	require.NoError(t, err)
	negotiate := func() {
		require.NoError(t, b.Write(t.Context(), rendezvous.Message{Signal: &rendezvous.Signal{Candidate: "x"}}))
		for m := (rendezvous.Message{}); m.Signal == nil; {
			m, err = a.Read(t.Context())
			require.NoError(t, err)
		}
	}
	negotiate()
	require.NoError(t, server.Process.Signal(syscall.SIGTERM))
	for status := http.StatusOK; status == http.StatusOK; status, _ = server.get("/readyz") {
		negotiate()
	}
	negotiate()
	_, _, err = enter(t, server.url, "b", 2)
	assert.ErrorContains(t, err, "503")
	assert.NoError(t, server.Wait())
}

func TestTLSAndKeysAsTheyAreSaved(t *testing.T) {
	t.Parallel()
	donor := httptest.NewTLSServer(nil) // of a certificate for loopback, and a client that trusts it
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	public, _, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	tokenKey, err := x509.MarshalPKIXPublicKey(public)
	require.NoError(t, err)

	for _, saved := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		save := func(kind string, der []byte) string {
			text := bytes.ReplaceAll(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), []byte("\n"), []byte("\r\n"))
			text, err := saved.NewEncoder().Bytes(text)
			require.NoError(t, err)
			file := filepath.Join(t.TempDir(), "file.pem")
			require.NoError(t, os.WriteFile(file, text, 0o600))
			return file
		}
		server := launch(t, "--tls-cert", save("CERTIFICATE", donor.Certificate().Raw), "--tls-key", save("PRIVATE KEY", key),
			"--token-key", save("PUBLIC KEY", tokenKey))
		require.Contains(t, server.url, "wss://")
		conn, _, err := websocket.Dial(t.Context(), server.url, &websocket.DialOptions{HTTPClient: donor.Client()})
		require.NoError(t, err)
		assert.NoError(t, conn.CloseNow())
	}
}

func TestAClientLinksNoPartOfTheServer(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "../../p2p").Output()
	require.NoError(t, err)
	assert.NotRegexp(t, `nats|prometheus|jwt|tandem/signal|internal/signaling/room`, string(out))
}
