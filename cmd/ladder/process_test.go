//go:build !js

package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tandem/tandem/internal/testkit/pgtest"
	"github.com/tandem/tandem/ladder"
)

const (
	patience, poll = time.Minute, 10 * time.Millisecond
	asCommand      = "TANDEM_TEST_AS_LADDER"
)

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
		return
	}
	pgtest.Main(m)
}

func invoke(t *testing.T, folder string, args ...string) *exec.Cmd {
	program, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), asCommand+"=1", "TANDEM_LADDER_LISTEN=127.0.0.1:0", "TANDEM_LADDER_LOG_LEVEL=warn")
	return cmd
}

// instance is the command in a process of its own.
type instance struct {
	*exec.Cmd
	url string
}

func launch(t *testing.T, folder string, args ...string) instance {
	cmd := invoke(t, folder, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return instance{cmd, strings.TrimSpace(strings.TrimPrefix(line, "listening on "))}
}

func (i instance) kill() { _, _ = i.Process.Kill(), i.Wait() }

func (i instance) get(t *testing.T, path, token string) (int, string) {
	request, err := http.NewRequest(http.MethodGet, i.url+path, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func (i instance) client(t *testing.T) *ladder.Client {
	client, err := ladder.New(ladder.Config{Server: i.url})
	require.NoError(t, err)
	return client
}

func output(t *testing.T, cmd *exec.Cmd) string {
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestItNeedsNoSetUpAndItsBackupIsWhole(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	first := launch(t, folder)
	client := first.client(t)
	ada, err := client.Register(t.Context(), "Ada", "correct horse")
	require.NoError(t, err)
	status, _ := first.get(t, "/operator/servers", strings.TrimSpace(output(t, invoke(t, folder, "key", "operator"))))
	assert.Equal(t, http.StatusOK, status)
	public := output(t, invoke(t, folder, "key", "Public"))
	output(t, invoke(t, folder, "backup", "copy.db"))
	for _, name := range []string{"ladder.db", "ladder.db-wal", "copy.db"} {
		info, err := os.Stat(filepath.Join(folder, name))
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, name)
	}

	search := client.Search(ladder.Request{Mode: "ranked"})
	defer search.Close()
	require.Eventually(t, func() bool { ticket, _ := search.Poll(); return ticket.State == ladder.Waiting }, patience, poll)
	require.NoError(t, first.Process.Signal(syscall.SIGTERM))
	require.NoError(t, first.Wait())

	modes, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(output(t, invoke(t, folder, "modes")), "\n", "\r\n"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "modes.toml"), []byte(modes), 0o600))
	restored := launch(t, folder, "--database", "copy.db", "--modes", "modes.toml", "--metrics-listen", "127.0.0.1:0")
	again, err := restored.client(t).Login(t.Context(), "ada", "correct horse")
	require.NoError(t, err)
	assert.Equal(t, ada, again)
	_, served := restored.get(t, "/keys.pem", "")
	assert.Equal(t, public, served)
	status, _ = restored.get(t, "/metrics", "")
	assert.Equal(t, http.StatusNotFound, status)
}

func TestAMistakeIsNamedAndMakesNothing(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for cause, args := range map[string][]string{
		"--database is empty": {"--database", ""}, "--modes: open": {"--modes", "missing"}, "there is no database": {"key", "server"},
		"not \"private\"": {"key", "private"}, "--signing-key": {"--signing-key", "missing"}, "at least 24": {"--server-key", "short"},
		"choose another address": {"--listen", "nowhere"}, "go together": {"--tls-cert", "a"}, "--trusted-proxy": {"--trusted-proxy", "proxy"},
	} {
		out, err := invoke(t, folder, args...).CombinedOutput()
		assert.Error(t, err, cause)
		assert.Contains(t, string(out), cause)
	}
	misspelt := invoke(t, folder, "modes")
	misspelt.Env = append(misspelt.Env, "TANDEM_LADDER_DATABSE=x")
	assert.Equal(t, 1, strings.Count(output(t, misspelt), "a variable is ignored"))
	made, _ := os.ReadDir(folder)
	assert.Empty(t, made)
}

func TestAnInstanceOutlastsItsDatabaseAndADumpIsWhole(t *testing.T) {
	t.Parallel()
	cluster := pgtest.New(t)
	database, restored := cluster.Database(t), cluster.Database(t)
	service := launch(t, "", "--database", database, "--log-level", "error+4")
	ada, err := service.client(t).Register(t.Context(), "Ada", "correct horse")
	require.NoError(t, err)
	cluster.Stop()
	status, _ := service.get(t, "/readyz", "")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	cluster.Start(t)
	_, err = service.client(t).Find(t.Context(), "ada")
	require.NoError(t, err)

	dump := filepath.Join(t.TempDir(), "ladder.dump")
	output(t, exec.Command(pgtest.Program(t, "pg_dump"), "--format=custom", "--file", dump, database))
	output(t, exec.Command(pgtest.Program(t, "pg_restore"), "--no-owner", "--dbname", restored, dump))
	again, err := launch(t, "", "--database", restored).client(t).Login(t.Context(), "Ada", "correct horse")
	require.NoError(t, err)
	assert.Equal(t, ada, again)
}
