//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/playtest"
	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/need"
	"github.com/tandem/tandem/internal/testkit/netlab"
)

// The ports are free, since the test has a network of its own.
const (
	site      = "http://127.0.0.1:8000/"
	serverRun = "arena --mode server --max-players 4 --bots 4 --wait-for 2 --spectators 1 --spectator-delay 1s " +
		"--match final --ticket-keys public.pem --save final.save --web-listen 8000 --webrtc-port 7778 --page page"
)

func TestAServersWholeLife(t *testing.T) {
	if testing.Short() {
		t.Skip("builds wasm, and plays in real time")
	}
	t.Parallel()
	browsertest.Find(t)
	need.Program(t, "ip")
	nft := need.Program(t, "nft")
	netlab.Confine(t, func(t *testing.T) {
		netlab.PlugIn(t)
		dir, start := t.TempDir(), install(t)
		_, err := execute("page " + filepath.Join(dir, "page"))
		require.NoError(t, err)
		start(t, dir, "arena keys").Wait()
		tickets := map[string]string{"ada": "--seat 2", "bob": "--seat 0", "cy": "--seat 3", "eve": "--watch"}
		for name, flags := range tickets {
			tickets[name] = strings.TrimSpace(start(t, dir, "arena ticket --match final "+name+" "+flags).Wait())
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("\uFEFF"+tickets[name]+" \r\n"), 0o600))
		}
		client := func(flags string) *playtest.Process { return start(t, dir, "arena --mode client "+flags) }
		firewall := func(rules string) {
			out, err := exec.Command(nft, rules).CombinedOutput()
			require.NoError(t, err, "%s", out)
		}
		server, tab := start(t, dir, serverRun), page{browsertest.Open(t), t}
		server.Await("open " + site)

		t.Log("UDP is blocked for the first player, and play waits for the second to load")
		firewall("add table ip test; add chain ip test in { type filter hook input priority 0; }; add rule ip test in udp dport 7777 drop")
		ada := client("--ticket-file ada")
		tab.Do(chromedp.Navigate(site))
		assert.Contains(t, server.Await("joined: player 2"), "identity=ada network=tcp")
		firewall("flush ruleset")
		began := time.Now()
		bob := client("--ticket-file bob --load-time 1500ms")
		assert.Contains(t, server.Await("joined: player 0"), "identity=bob network=udp")
		server.Await("loading began")
		assert.Contains(t, server.Await("joined: player 3"), "network=local")
		assert.Contains(t, server.Await("play began"), "frame 0")
		assert.Greater(t, time.Since(began), 1500*time.Millisecond)
		eve := client("--ticket-file eve --watch")

		t.Log("a browser is refused without a ticket, and with one takes a bot's seat")
		tab.await(`document.getElementById("notice").textContent.includes("ticket")`)
		tab.photograph("refused")
		tab.Do(chromedp.SetValue("#ticket", tickets["cy"]), chromedp.Click(`button[value="play"]`))
		server.Await("left: player 3 (departed)")
		assert.Contains(t, server.Await("joined: player 3"), "identity=cy network=webrtc")
		tab.walks()
		assert.Contains(t, browsertest.Eval[string](tab.Tab, `document.getElementById("board").textContent`), "bot 1: ")
		tab.photograph("playing")
		assert.Equal(t, 2, seatOf(t, ada))
		assert.Equal(t, 0, seatOf(t, bob))

		t.Log("after kill -9 all come back to their seats")
		assert.Contains(t, eve.Await("watching frame"), "fighters 4")
		killedAt := browsertest.Eval[int](tab.Tab, "arena.picture.Frame")
		require.NoError(t, server.Command.Process.Kill())
		require.Error(t, server.Command.Wait())
		tab.await(`arena.picture.Notice === "connecting"`)
		server = start(t, dir, serverRun)
		resumedAt := frameOf(t, server.Await("play began"))
		assert.Positive(t, resumedAt)
		assert.InDelta(t, killedAt, resumedAt, 2*rules.Rate)
		tab.walks()

		t.Log("a bot takes the seat back, the spectator is a second behind, and the replay verifies")
		eve.Await("play began")
		tab.Do(chromedp.KeyEvent(kb.Escape))
		tab.await(`document.getElementById("notice").textContent.includes("ended")`)
		assert.Contains(t, server.Await("joined: player 3"), "network=local")
		require.NoError(t, server.Command.Process.Signal(syscall.SIGTERM))
		assert.InDelta(t, rules.Rate, frameOf(t, server.Await("shut down"))-frameOf(t, eve.Await("shut down")), rules.Rate/2)
		log := server.Wait()
		for _, seat := range []int{0, 2, 3} {
			assert.Contains(t, log, fmt.Sprintf("%s: player %d", tandem.Reclaimed, seat))
		}
		assert.Contains(t, start(t, dir, "replaytool verify arena-2.rep").Wait(), "OK")
		assert.Positive(t, framesWalked(t, filepath.Join(dir, "arena-2.rep"))[3], "the browser's keys reached the server")
		cut := start(t, dir, "replaytool verify arena.rep")
		cut.Await("incomplete")
		require.Error(t, cut.Command.Wait())
		assert.Equal(t, 4, cut.Command.ProcessState.ExitCode(), "what the killed server wrote is sound, as far as it goes")
		for _, request := range tab.Requests() {
			assert.True(t, strings.HasPrefix(request, site), request)
		}
	})
}

func frameOf(t *testing.T, line string) (frame int) {
	_, rest, _ := strings.Cut(line, "frame ")
	_, err := fmt.Sscanf(rest, "%d", &frame)
	require.NoError(t, err, line)
	return frame
}

type page struct {
	*browsertest.Tab
	t *testing.T
}

// await also outlasts a reload, during which an expression fails.
func (p page) await(condition string) {
	p.t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		met, err := chromedp.Run(p.Context, chromedp.Evaluate[bool](condition))
		if met {
			return
		}
		if time.Since(start) > 30*time.Second {
			require.FailNow(p.t, condition, "%v\n%s", err, browsertest.Eval[string](p.Tab, "document.body.innerText"))
		}
	}
}

// walks moves seat 3's fighter towards the middle, along both axes since a wall may stop one, while it fires.
func (p page) walks() {
	const own = `arena.picture.Fighters.find(f => f.Seat === 3 && f.Name === "you").At`
	p.await(`arena.picture.Notice === "" && !!(window.from = ` + own + `)`)
	keys := `!!["Space", from.X < 19 ? "KeyD" : "KeyA", from.Y < 9 ? "KeyS" : "KeyW"].map(code => dispatchEvent(new KeyboardEvent(%q, { code })))`
	p.await(fmt.Sprintf(keys, "keydown"))
	p.await(`(to => Math.hypot(to.X - from.X, to.Y - from.Y) > 0.3)(` + own + `)`)
	p.await(fmt.Sprintf(keys, "keyup"))
}

func (p page) photograph(name string) {
	if folder := os.Getenv("ARENA_SCREENSHOTS"); folder != "" {
		p.Do(chromedp.EmulateViewport(1366, 768))
		picture, err := chromedp.Run(p.Context, chromedp.CaptureScreenshot())
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600))
	}
}
