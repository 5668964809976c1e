//go:build !js

package main

import (
	"context"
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
	cdp "github.com/chromedp/cdproto/page"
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

func TestBrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("builds wasm, and plays in real time")
	}
	browsertest.Find(t)
	netlab.Confine(t, func(t *testing.T) {
		site := startServing(t.Context(), t)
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
		stranded := page{t, tab.NewWindow()}
		stranded.losesItsServer()
		// A native peer keeps its secret there. So does Go its builds, so no server starts after this.
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		first.playsANativePeer(site)
		first.playsAnotherPage(site)
		first.playsThroughARelay(site)
		first.namesTheFaultOfABadLink(site)
		stranded.explainsTheLostServer()
		first.explainsAProgramThatDoesNotLoad(site)
		for _, request := range tab.Requests() {
			assert.True(t, strings.HasPrefix(request, site), request)
		}
	})
}

func (p page) playsANativePeer(site string) {
	const room = `<img src=x onerror=alert(1)>&'"`
	t := p.t
	p.open(site + "?Lag=40%20MS&loss=1%&room=" + url.QueryEscape(room))
	p.awaitStage("waiting")
	assert.Equal(t, room, p.text("room"))
	assert.Zero(t, browsertest.Eval[int](p.Tab, `document.images.length`))
	assert.Equal(t, "duel join "+site+"signal ROOM", p.text("command"))
	p.shows("waiting", "command")
	p.copiesItsLink()

	recording := filepath.Join(t.TempDir(), "native.rep")
	var out strings.Builder
	var referee referee
	native, done := newPeer(play.Settings{Output: recording}, false, botControls), make(chan error, 1)
	native.Room.Server, native.Room.Room = site+"signal", strings.ToUpper(room)
	native.NewView = func(tandem.Game, *session.Session) (play.View, error) { return &referee, nil }
	go func() { done <- native.Join(t.Context(), &out) }()
	p.awaitFrames(rules.Rate) // the bell
	p.await(`parseInt(document.getElementById("ping").textContent) >= 40`)
	p.shows("playing", "frame")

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
	t.Logf("the page: %s\nthe native peer:\n%s", p.text("detail"), &out)
	require.Regexp(t, playtest.Ending, p.text("detail"))
	assert.Equal(t, playtest.Ending.FindString(out.String()), p.text("detail"))
	assert.NotContains(t, out.String(), "left:")

	presses, last := pressesOfFirstSeat(t, recording)
	assert.Equal(t, want, presses)
	assert.Equal(t, idle, last, "a key is stuck")
	p.setWindow(browser.WindowStateNormal)
	p.shows("ended", "again")
}

func (p page) copiesItsLink() {
	p.allow("clipboard-read")
	p.run(`clipboard = navigator.clipboard`)
	for _, setUp := range []string{"", `delete Navigator.prototype.clipboard`} { // as on plain HTTP
		p.run(`document.getElementById("copy").textContent = "?"; pasted = ""; document.getElementById("link").value += "#"; ` + setUp)
		p.click("copy")
		p.awaitText("copy", "Copied")
		p.run(`clipboard.readText().then(text => { pasted = text })`)
		p.await(`pasted !== ""`)
		assert.Equal(p.t, p.link(), browsertest.Eval[string](p.Tab, "pasted"))
	}
}

func (p page) allow(permission string) {
	_, err := chromedp.CallBrowser(p.Context, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: permission}, Setting: browser.PermissionSettingGranted,
	})
	require.NoError(p.t, err)
}

// losesItsServer starts the ten seconds for which a page tries to get its server back. Other steps use them.
func (p page) losesItsServer() {
	serving, stop := context.WithCancel(p.t.Context())
	defer stop()
	p.open(startServing(serving, p.t))
	p.awaitStage("waiting")
	p.setWindow(browser.WindowStateMinimized)
}

func (p page) explainsTheLostServer() {
	p.awaitStage("failed")
	assert.Equal(p.t, "The server has stopped answering", p.text("status"))
	assert.Equal(p.t, p.text("status"), p.text("banner"))
	assert.Contains(p.t, p.text("advice"), "that the server is running")
	assert.NotContains(p.t, browsertest.Eval[string](p.Tab, "document.body.innerText"), "p2p")
	p.setWindow(browser.WindowStateNormal)
	p.shows("server-lost", "advice", "again")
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
	p.allow("microphone")
	p.open(site)
	p.awaitStage("waiting")
	rival := page{p.t, p.NewWindow()}
	rival.open(p.link())
	rival.awaitFrames(10)

	rival.Do(chromedp.Reload())
	p.awaitText("notices", "PINK has joined.")
	rival.awaitText("notices", "PINK has joined.")

	p.countsDownTheSilenceOf(rival)
	rival = rival.movesToADuplicate(site)
	p.announcesInAPauseTheLeavingOf(rival)
	assert.NotRegexp(p.t, `(player|peer) \d`, browsertest.Eval[string](p.Tab, "document.body.innerText"))
	rival.open("about:blank")
}

func (p page) countsDownTheSilenceOf(rival page) {
	rival.run(`tick = duel.tick; duel.tick = () => {}`)
	p.awaitText("banner", "PINK IS NOT ANSWERING")
	first := p.text("banner-detail")
	assert.Regexp(p.t, `^Waiting \d s more`, first)
	p.await(fmt.Sprintf(`document.getElementById("banner-detail").textContent < %q`, first))
	rival.run(`duel.tick = tick`)
	p.awaitFrames(10)
	assert.NotContains(p.t, p.text("banner"), "PINK")
}

func (p page) movesToADuplicate(site string) page {
	twin := p.duplicate(site)
	p.awaitStage("failed")
	assert.Equal(p.t, "This match moved to another tab", p.text("status"))
	assert.Equal(p.t, p.text("status"), p.text("banner"))
	p.shows("moved", "advice", "again")
	p.open("about:blank")
	twin.awaitText("notices", "PINK has joined.")
	return twin
}

func (p page) announcesInAPauseTheLeavingOf(rival page) {
	rival.key(input.DispatchKeyEventTypeKeyDown, "KeyP")
	p.awaitText("banner", "PAUSED")
	p.awaitText("notices", "PINK paused the match.")
	rival.key(input.DispatchKeyEventTypeKeyDown, "Escape")
	rival.awaitStage("ended")
	assert.Equal(p.t, "You left the match", rival.text("status"))
	p.awaitText("banner", "PINK HAS LEFT")
	assert.Regexp(p.t, `^Paused.*CYAN wins in \d+ s`, p.text("banner-detail"))
	p.shows("left-in-a-pause", "banner", "banner-detail", "notices")

	rival.click("again")
	p.awaitText("banner", "PAUSED")
}

func (p page) playsThroughARelay(site string) {
	t := p.t
	p.open(site + "?room=timed&relayed=Yes")
	p.awaitText("status", "and a relay")
	p.shows("waiting-for-a-relay", "command", "relay")
	assert.Equal(t, "duel join "+site+"signal timed --relayed", p.text("command"))
	assert.Contains(t, p.link(), "relayed=1")

	native, done := newPeer(play.Settings{Relayed: true, Hiccup: 700 * time.Millisecond, Frames: 3 * rules.Rate}, false, botControls), make(chan error, 2)
	native.Room.Server, native.Room.Room = site+"signal", "timed"
	var out strings.Builder
	go func() { done <- native.Relay(t.Context(), 50*time.Millisecond) }()
	go func() { done <- native.Join(t.Context(), &out) }()
	p.awaitStage("ended")
	require.NoError(t, errors.Join(<-done, <-done), &out)
	assert.Regexp(t, `^CYAN \d+, PINK [1-9]\d+$`, p.text("stand-ins"))
	assert.Equal(t, playtest.Ending.FindString(out.String()), p.text("detail"))
}

func (p page) namesTheFaultOfABadLink(site string) {
	p.open(site + "?room=" + strings.Repeat("x", 65))
	p.awaitStage("failed")
	assert.Contains(p.t, p.text("advice"), "length of the room code")
	p.open(site + "?relayed=maybe")
	p.awaitStage("failed")
	assert.Contains(p.t, p.text("advice"), `relayed is "maybe": want 1 or 0`)
	p.open(site + "?lag=" + url.QueryEscape("<img src=x>"))
	p.awaitStage("failed")
	assert.Contains(p.t, p.text("advice"), `lag is "<img src=x>": want a time`)
	p.shows("bad-link", "advice")
}

func (p page) explainsAProgramThatDoesNotLoad(site string) {
	_, err := chromedp.Call(p.Context, cdp.AddScriptToEvaluateOnNewDocument, cdp.AddScriptToEvaluateOnNewDocumentParams{
		Source: `fetch = async () => new Response("", { status: 502 })`,
	})
	require.NoError(p.t, err)
	p.open(site)
	p.awaitStage("failed")
	assert.Equal(p.t, "The game could not be loaded", p.text("status"))
	p.shows("not-loaded", "advice", "again")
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
