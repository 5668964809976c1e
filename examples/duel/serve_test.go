//go:build !js

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/playtest"
	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/netlab"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/session"
)

func TestServeNamesWhatItLacks(t *testing.T) {
	for _, address := range []string{"", "8000"} {
		assert.ErrorContains(t, serve(t.Context(), address, io.Discard), "want a host and a port")
	}
	t.Setenv("PATH", t.TempDir())
	assert.ErrorContains(t, serve(t.Context(), "127.0.0.1:0", io.Discard), "needs Go")
}

func TestBrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("builds wasm, and plays in real time")
	}
	browsertest.Find(t)
	netlab.Confine(t, func(t *testing.T) {
		site := startServing(t)
		t.Setenv("XDG_CACHE_HOME", t.TempDir()) // where a native peer keeps its secret
		tab := browsertest.Open(t,
			chromedp.Flag("allow-loopback-in-peer-connection", true),
			chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns"),
			// A hidden tab is to be slowed as a player's is.
			chromedp.Flag("disable-background-timer-throttling", false),
			chromedp.Flag("disable-backgrounding-occluded-windows", false),
			chromedp.Flag("disable-renderer-backgrounding", false),
		)

		// The steps share the browser, whose start is the slowest part.
		first := page{t, tab}
		first.playsANativePeer(site)
		first.playsAnotherPage(site)
		first.playsThroughARelay(site)
		first.namesTheFaultOfABadLink(site)
		for _, request := range tab.Requests() {
			assert.True(t, strings.HasPrefix(request, site), request)
		}
	})
}

func (p page) playsANativePeer(site string) {
	const room = `<img src=x onerror=alert(1)>&'"`
	t := p.t
	p.open(site + "?lag=40&room=" + url.QueryEscape(room))
	p.awaitStage("waiting")
	assert.Equal(t, room, p.text("room"))
	assert.Zero(t, browsertest.Eval[int](p.Tab, `document.images.length`))
	assert.Equal(t, "duel join "+site+"signal ROOM", p.text("command"))

	recording := filepath.Join(t.TempDir(), "native.rep")
	var out strings.Builder
	var referee referee
	native, done := newPeer(play.Settings{Output: recording}, false, botControls), make(chan error, 1)
	native.Room.Server, native.Room.Room = site+"signal", strings.ToUpper(room)
	native.NewView = func(tandem.Game, *session.Session) (play.View, error) { return &referee, nil }
	go func() { done <- native.Join(t.Context(), &out) }()
	p.awaitFrames(rules.Rate) // the bell

	keys := []struct {
		code    string
		buttons rules.Buttons
	}{
		{"KeyD", rules.Right}, {"KeyL", rules.Fire}, {"KeyJ", rules.Strike}, {"KeyK", rules.Down | rules.Strike},
		{"KeyI", rules.Grab}, {"Space", rules.Guard}, {"ArrowUp", rules.Up}, {"KeyS", rules.Down},
	}
	var want []string
	for _, key := range keys {
		p.key(input.DispatchKeyEventTypeKeyDown, key.code)
		p.key(input.DispatchKeyEventTypeKeyUp, key.code)
		p.awaitFrames(3)
		want = append(want, string(key.buttons.Append(nil)))
	}

	// The match ends in a hidden tab, which never hears that this key is released.
	p.key(input.DispatchKeyEventTypeKeyDown, "KeyA")
	want = append(want, string(rules.Left.Append(nil)))
	p.awaitFrames(3)
	p.setWindow(browser.WindowStateMinimized)
	p.await(`document.hidden`)
	referee.counting.Store(true)
	p.awaitStage("ended")
	require.NoError(t, <-done, &out)
	t.Logf("the page: %s\nthe native peer:\n%s", p.text("status"), &out)
	require.Regexp(t, playtest.Ending, p.text("status"))
	assert.Equal(t, playtest.Ending.FindString(out.String()), p.text("status"))
	assert.NotContains(t, out.String(), "left:")

	presses, last := pressesOfFirstSeat(t, recording)
	assert.Equal(t, want, presses)
	assert.Equal(t, idle, last, "a key is stuck")
	p.setWindow(browser.WindowStateNormal)
}

// referee is a view that finishes the match three seconds of play after it is told to count.
type referee struct {
	counting atomic.Bool
	from     tandem.Frame
	finished bool
}

func (r *referee) Draw(s *session.Session) {
	if !r.counting.Load() {
		r.from = s.Confirmed()
	} else if !r.finished && s.Confirmed() >= r.from+3*rules.Rate {
		r.finished = s.Finish() == nil
	}
}

func (*referee) Poll() bool { return false }
func (*referee) Close()     {}

func (p page) playsAnotherPage(site string) {
	// Chromium tells a page only the default route's address, and there is none
	// here, unless the page may use a microphone. A native peer needs no address.
	_, err := chromedp.CallBrowser(p.Context, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "microphone"}, Setting: browser.PermissionSettingGranted,
	})
	require.NoError(p.t, err)
	p.open(site)
	p.awaitStage("waiting")
	rival := page{p.t, p.NewWindow()}
	rival.open(browsertest.Eval[string](p.Tab, `document.getElementById("link").value`))
	rival.awaitFrames(10)

	browsertest.Eval[bool](p.Tab, `notices = ""; duel.notify = text => { notices += text }; true`)
	rival.Do(chromedp.Reload())
	p.await(`notices.includes("joined: player 1")`)
	rival.awaitFrames(10)

	rival.key(input.DispatchKeyEventTypeKeyDown, "Escape")
	rival.awaitStage("ended")
	p.await(`notices.includes("departed")`)
}

func (p page) playsThroughARelay(site string) {
	t := p.t
	p.open(site + "?room=timed&relayed=1")
	p.await(`document.getElementById("status").textContent.includes("no relay yet")`)
	assert.Equal(t, "duel join "+site+"signal timed --relayed", p.text("command"))
	assert.Contains(t, browsertest.Eval[string](p.Tab, `document.getElementById("link").value`), "relayed=1")

	native, done := newPeer(play.Settings{Relayed: true, Hiccup: 700 * time.Millisecond, Frames: 3 * rules.Rate}, false, botControls), make(chan error, 2)
	native.Room.Server, native.Room.Room = site+"signal", "timed"
	var out strings.Builder
	go func() { done <- native.Relay(t.Context(), 50*time.Millisecond) }()
	go func() { done <- native.Join(t.Context(), &out) }()
	p.awaitStage("ended")
	require.NoError(t, errors.Join(<-done, <-done), &out)
	assert.Regexp(t, `^you \d+, rival [1-9]\d+$`, p.text("stand-ins"))
	assert.Equal(t, playtest.Ending.FindString(out.String()), p.text("status"))
}

func (p page) namesTheFaultOfABadLink(site string) {
	p.open(site + "?room=" + strings.Repeat("x", 65))
	p.awaitStage("failed")
	assert.Contains(p.t, p.text("status"), "length of the room code")
	p.open(site + "?relayed=maybe")
	p.awaitStage("failed")
	assert.Contains(p.t, p.text("status"), "not 0 or 1")
}

var idle = string(rules.Buttons(0).Append(nil))

// pressesOfFirstSeat plays a recording, and returns each new input but the idle one, and the last input.
func pressesOfFirstSeat(t *testing.T, path string) (presses []string, last string) {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	player, err := replay.Open(file, newRecordedGame)
	require.NoError(t, err)
	for {
		err := player.Step()
		if errors.Is(err, io.EOF) {
			return presses, last
		}
		require.NoError(t, err)
		held := string(player.Tick().Inputs[0].Data)
		if held != last && held != idle && held != "" {
			presses = append(presses, held)
		}
		last = held
	}
}

// startServing runs duel serve until the test ends, and returns the address that it prints.
func startServing(t *testing.T) string {
	printed, out := io.Pipe()
	command, done := serveCommand(), make(chan error, 1)
	command.SetArgs([]string{"--listen", "127.0.0.1:0"})
	command.SetOut(out)
	go func() {
		defer out.Close()
		done <- command.ExecuteContext(t.Context())
	}()
	t.Cleanup(func() { assert.NoError(t, <-done) })
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if site, ok := strings.CutPrefix(lines.Text(), "open "); ok {
			return site
		}
	}
	require.FailNow(t, "duel serve printed no address")
	return ""
}

// page is duel in a tab.
type page struct {
	t *testing.T
	*browsertest.Tab
}

func (p page) open(address string) { p.Do(chromedp.Navigate(address)) }

func (p page) text(id string) string {
	return browsertest.Eval[string](p.Tab, fmt.Sprintf(`document.getElementById(%q).textContent`, id))
}

func (p page) stage() string {
	return browsertest.Eval[string](p.Tab, `document.body.dataset.stage ?? ""`)
}

// await polls from outside, since a hidden page's own timers are slow.
func (p page) await(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !browsertest.Eval[bool](p.Tab, condition); time.Sleep(20 * time.Millisecond) {
		if (p.stage() == "failed" || time.Now().After(deadline)) && !browsertest.Eval[bool](p.Tab, condition) {
			require.FailNow(p.t, "never "+condition, "%s: %s; %s", p.stage(), p.text("status"), p.text("notice"))
		}
	}
}

func (p page) awaitStage(stage string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`document.body.dataset.stage === %q`, stage))
}

// awaitFrames waits until the match has run n more.
func (p page) awaitFrames(n int) {
	p.t.Helper()
	const frame = `(Number(document.getElementById("frame").textContent) || 0)`
	for _, more := range []int{1, n} { // the number on show may be an old one at first
		p.await(fmt.Sprintf("%s >= %d", frame, browsertest.Eval[int](p.Tab, frame)+more))
	}
}

func (p page) key(kind input.DispatchKeyEventType, code string) {
	_, err := chromedp.Call(p.Context, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	require.NoError(p.t, err)
}

func (p page) setWindow(state browser.WindowState) {
	window, err := chromedp.Call(p.Context, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	require.NoError(p.t, err)
	_, err = chromedp.Call(p.Context, browser.SetWindowBounds, browser.SetWindowBoundsParams{
		WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: state},
	})
	require.NoError(p.t, err)
}
