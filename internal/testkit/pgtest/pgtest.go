// Package pgtest gives tests databases in a real PostgreSQL, which it starts on loopback.
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
)

// Cluster is one PostgreSQL.
type Cluster struct {
	programs, folder string
	port             int
	process          *exec.Cmd
	databases        atomic.Int32
}

var (
	shared   *Cluster
	starting sync.Mutex
)

// Main is a TestMain that stops the cluster which [Database] has started.
func Main(m *testing.M) {
	m.Run()
	if shared != nil {
		shared.remove()
	}
}

// Database returns the URL of an empty one. Without PostgreSQL it skips the test, or fails it if CI is "true".
func Database(t testing.TB) string {
	t.Helper()
	starting.Lock()
	defer starting.Unlock()
	if shared == nil {
		shared = create(t)
	}
	return shared.Database(t)
}

// New returns a cluster that the test may stop and start, and that ends with it.
func New(t testing.TB) *Cluster {
	c := create(t)
	t.Cleanup(c.remove)
	return c
}

// Program returns the path of one of PostgreSQL's, which Debian keeps off PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); debian != nil {
		return debian[len(debian)-1]
	}
	return need.Program(t, name)
}

func create(t testing.TB) *Cluster {
	t.Helper()
	if attributes() == nil {
		need.Missing(t, "Linux, to start PostgreSQL")
	}
	c := &Cluster{programs: filepath.Dir(Program(t, "initdb"))}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	c.port = listener.Addr().(*net.TCPAddr).Port
	defer listener.Close()
	c.folder, err = os.MkdirTemp("", "postgres")
	require.NoError(t, err)
	if os.Getuid() == 0 {
		require.NoError(t, os.Chown(c.folder, nobody, nobody))
	}
	out, err := c.command("initdb", "-D", c.folder, "-U", "tandem", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NoError(t, listener.Close())
	c.Start(t)
	return c
}

// nobody runs PostgreSQL for root, which it refuses.
const nobody = 65534

func (c *Cluster) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(c.programs, name), args...)
	command.Dir, command.SysProcAttr = c.folder, attributes()
	return command
}

// Start returns once the cluster answers. It does not wait for the disk, as the machine outlives the test.
func (c *Cluster) Start(t testing.TB) {
	t.Helper()
	c.process = c.command("postgres", "-D", c.folder, "-h", "127.0.0.1", "-p", strconv.Itoa(c.port), "-k", "", "-F", "-c", "max_connections=200")
	require.NoError(t, c.process.Start())
	require.Eventually(t, func() bool { return c.exec("SELECT 1") == nil }, time.Minute, 20*time.Millisecond)
}

// Stop is a crash, as far as its clients can tell.
func (c *Cluster) Stop() {
	_ = c.process.Process.Signal(syscall.SIGQUIT) // which fails if it has stopped
	_ = c.process.Wait()
}

func (c *Cluster) remove() {
	c.Stop()
	_ = os.RemoveAll(c.folder) // at worst some temporary files stay
}

func (c *Cluster) url(database string) string {
	return fmt.Sprintf("postgres://tandem@127.0.0.1:%d/%s?sslmode=disable", c.port, database)
}

func (c *Cluster) exec(statement string) error {
	conn, err := pgx.Connect(context.Background(), c.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(context.Background())
	_, err = conn.Exec(context.Background(), statement)
	return err
}

// Database returns the URL of a new, empty one.
func (c *Cluster) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", c.databases.Add(1))
	require.NoError(t, c.exec("CREATE DATABASE "+name))
	return c.url(name)
}

// Each runs a test on an SQLite file and on PostgreSQL.
func Each(t *testing.T, test func(t *testing.T, database string)) {
	t.Run("SQLite", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "test.db")) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, Database(t)) })
}
