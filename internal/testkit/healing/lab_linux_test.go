package healing

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/netlab"
)

const (
	patience = time.Minute // for waits that end at once unless something is broken
	// dropAfter is a session's default, which a link must heal within.
	dropAfter   = 5 * time.Second
	binVariable = "TANDEM_TEST_PROGRAMS"
	serverIP    = "11.0.0.1" // a public address, as TURN wants, on a network that leads nowhere
)

const page = `<script src="wasm_exec.js"></script><script>
const go = new Go();
go.argv = ["peer", "join", decodeURIComponent(location.hash.slice(1))];
WebAssembly.instantiateStreaming(fetch("peer.wasm"), go.importObject).then(r => go.run(r.instance));
</script>`

// inLab builds the programs, and runs each case on an internet of its own.
func inLab(t *testing.T, cases map[string]func(*lab)) {
	if testing.Short() {
		t.Skip("plays in real time")
	}
	netlab.NeedTools(t)
	if os.Getenv(binVariable) == "" {
		build(t)
	}
	t.Parallel() // only now, so that the next test finds the programs
	netlab.Confine(t, func(t *testing.T) {
		for name, test := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				l := &lab{T: t, internet: netlab.NewSwitch(t)}
				l.server = l.public(serverIP)
				test(l)
			})
		}
	})
}

// built is the folder of programs that this process has made. Its tests share it.
var built string

func TestMain(m *testing.M) {
	m.Run()
	if built != "" {
		_ = os.RemoveAll(built)
	}
}

func build(t *testing.T) {
	if built == "" {
		var err error
		built, err = os.MkdirTemp("", "healing")
		require.NoError(t, err)
	}
	run := func(environment []string, args ...string) string {
		command := exec.Command("go", args...)
		command.Env = append(os.Environ(), environment...)
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return strings.TrimSpace(string(out))
	}
	run(nil, "build", "-ldflags=-s -w", "-o", built, "./peer", "../../../cmd/signal", "github.com/nats-io/nats-server/v2")
	run([]string{"GOOS=js", "GOARCH=wasm"}, "build", "-ldflags=-s -w", "-o", filepath.Join(built, "peer.wasm"), "./peer")
	require.NoError(t, os.Symlink(filepath.Join(run(nil, "env", "GOROOT"), "lib", "wasm", "wasm_exec.js"), filepath.Join(built, "wasm_exec.js")))
	require.NoError(t, os.WriteFile(filepath.Join(built, "index.html"), []byte(page), 0o600))
	require.NoError(t, os.Setenv(binVariable, built)) // for the confined copies
}

func program(name string) string { return filepath.Join(os.Getenv(binVariable), name) }

type lab struct {
	*testing.T
	internet, server *netlab.Host
	servesPage       bool
}

func (l *lab) public(ip string) *netlab.Host {
	h := netlab.NewHost(l.T).Plug(l.internet, "eth0", ip+"/24")
	h.Shell("ip route add default via 11.0.0.254") // which is not there; a browser wants one
	return h
}

// home is a machine behind a NAT.
func (l *lab) home(ip string) (*netlab.Host, netlab.NAT) {
	nat := netlab.NewNAT(l.internet, ip+"/24")
	return nat.Machine("192.168.1.2/24"), nat
}

// readdress moves a public host, as a change of network does.
func readdress(h *netlab.Host, ip string) {
	h.Shell("ip address flush dev eth0; ip address add %s/24 dev eth0; ip route add default via 11.0.0.254", ip)
}

// signal starts an instance on the server.
func (l *lab) signal(port int, args ...string) *process {
	args = append(args, "--listen", fmt.Sprint(":", port), "--origin", "*")
	return l.start(l.server.Command(program("signal"), args...)).await("listening")
}

func withTURN(port int, args ...string) []string {
	return append(args, "--turn-listen", fmt.Sprint(":", port), "--public-ip", serverIP)
}

// twoInstances share a NATS and an address. Each has its own TURN server.
func (l *lab) twoInstances() (first, second *process) {
	l.start(l.server.Command(program("nats-server"), "-js", "-a", "127.0.0.1", "-sd", l.TempDir())).await("Server is ready")
	const nats = "--nats=nats://127.0.0.1:4222"
	return l.signal(8080, withTURN(3478, nats)...), l.signal(8081, withTURN(3479, nats)...)
}

// player is the part of a p2p.Config that the cases vary.
type player struct {
	Server, Room         string
	Rate, Players        int
	HideAddress, Goodbye bool
}

func (p player) encode() string {
	p.Server, p.Room, p.Rate, p.Players = cmp.Or(p.Server, serverIP+":8080"), "a", 60, 2
	encoded, _ := json.Marshal(p)
	return string(encoded)
}

func (l *lab) native(h *netlab.Host, p player) *process {
	return l.start(h.Command(program("peer"), "join", p.encode())).await("waiting for players")
}

func (l *lab) browser(h *netlab.Host, p player) *process {
	if !l.servesPage {
		l.servesPage = true
		l.start(l.server.Command(program("peer"), "serve", program(""))).await("listening")
	}
	profile, err := os.MkdirTemp(program(""), "profile") // removed with the programs, once all its processes have gone
	require.NoError(l, err)
	return l.start(h.Command(browsertest.Find(l.T),
		"--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-extensions", "--disable-default-apps", "--disable-sync", "--disable-breakpad", "--no-proxy-server",
		"--disable-features="+browsertest.UnusedFeatures,
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE "+serverIP+", EXCLUDE *.local",
		"--remote-debugging-port=0", "--enable-logging=stderr", "--user-data-dir="+profile,
		"http://"+serverIP+":8000/#"+url.PathEscape(p.encode()),
	)).await("waiting for players")
}

// process is a program whose lines are kept, each with its time.
type process struct {
	*exec.Cmd
	t *testing.T

	mu    sync.Mutex
	lines []line
	read  int // how many await has passed
}

type line struct {
	text string
	at   time.Time
}

func (l *lab) start(command *exec.Cmd) *process {
	p := &process{Cmd: command, t: l.T}
	output, input, err := os.Pipe()
	require.NoError(l, err)
	defer input.Close()
	command.Stdout, command.Stderr = input, input
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) } // a browser is many
	require.NoError(l, command.Start())
	go func() {
		defer output.Close()
		for lines := bufio.NewScanner(output); lines.Scan(); {
			p.mu.Lock()
			p.lines = append(p.lines, line{lines.Text(), time.Now()})
			p.mu.Unlock()
		}
	}()
	l.Cleanup(func() {
		if _ = command.Wait(); l.Failed() {
			l.Logf("%s\n%s", command, p.transcript())
		}
	})
	return p
}

var routine = regexp.MustCompile(`heard|dbus|:WARNING:`)

func (p *process) transcript() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var all strings.Builder
	for i, l := range p.lines {
		if !routine.MatchString(l.text) || i == len(p.lines)-1 {
			fmt.Fprintln(&all, l.at.Format("04:05.000"), l.text)
		}
	}
	return all.String()
}

// next waits for a further line that holds text, and returns its time.
func (p *process) next(text string) (at time.Time) {
	p.t.Helper()
	require.Eventually(p.t, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		for ; at.IsZero() && p.read < len(p.lines); p.read++ {
			if l := p.lines[p.read]; strings.Contains(l.text, text) {
				at = l.at
			}
		}
		return !at.IsZero()
	}, patience/2, 10*time.Millisecond, "no line with %q", text)
	return at
}

func (p *process) await(text string) *process {
	p.t.Helper()
	p.next(text)
	return p
}

// settle lets peers play for long enough to have given up the addresses that they do not use.
func settle(peers ...*process) {
	for _, p := range peers {
		for began := p.next("heard"); p.next("heard").Sub(began) < 2*time.Second; {
		}
	}
}

// heals requires that from the fault on, no peer goes without packets for as long as dropAfter.
// It returns the longest silence.
func (l *lab) heals(fault func(), peers ...*process) (longest time.Duration) {
	l.Helper()
	settle(peers...)
	began := time.Now()
	fault()
	end := time.Now().Add(2 * time.Second)
	for _, p := range peers {
		for last := began; last.Before(end); {
			if at := p.next("heard"); at.After(last) {
				longest, last = max(longest, at.Sub(last)), at
			}
		}
	}
	l.Log("the longest silence:", longest)
	assert.Less(l, longest, dropAfter)
	return longest
}
