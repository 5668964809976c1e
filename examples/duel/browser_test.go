//go:build !js

package main

import (
	"bufio"
	"context"
	"errors"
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
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/playtest"
	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/netlab"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/session"
)

func TestBrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("builds wasm, and plays in real time")
	}
	netlab.Parallel(t)
	browsertest.Find(t)
	netlab.Confine(t, func(t *testing.T) {
		site := startServing(t.Context(), t)
		tab := browsertest.Open(t,
			chromedp.Flag("allow-loopback-in-peer-connection", true),
			chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,"+browsertest.UnusedFeatures),
			// A hidden tab is to be slowed as a player's is.
			chromedp.Flag("disable-background-timer-throttling", false),
			chromedp.Flag("disable-backgrounding-occluded-windows", false),
			chromedp.Flag("disable-renderer-backgrounding", false),
		)

		// The steps share the browser, whose start is the slowest part.
		first, second := page{t, tab}, page{t, tab.NewWindow()}
		stranded := page{t, tab.NewWindow()}
		stranded.losesItsServer()
		// A native peer keeps its secret there. So does Go its builds, so no server starts after this.
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		first.playsANativePeer(site)
		second.namesTheFaultOfABadLink(site)
		first.warmsUpAfterTheMatch()
		first.playsAnotherPage(site, second)
		stranded.explainsTheLostServer()
		first.playsThroughARelay(site, func() {
			second.joinsATerminalsRoom(site)
			second.warmsUpWhileItSearches(site)
			second.explainsAProgramThatDoesNotLoad(site)
		})
		for _, request := range append(first.Requests(), second.Requests()...) {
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
	p.shows("alone", "members", "choice", "command", "line")
	p.copiesItsLink()
	p.turnsAwayOtherFlags(site, room)

	recording := filepath.Join(t.TempDir(), "native.rep")
	var out strings.Builder
	var referee referee
	native, done := newPeer(play.Settings{Output: recording}, false, botControls), make(chan error, 1)
	native.Room.Server, native.Room.Room = site+"signal", strings.ToUpper(room)
	native.NewView = func(tandem.Game, *session.Session) (play.View, error) { return &referee, nil }
	go func() { done <- native.Join(t.Context(), &out) }()
	p.awaitMembers(`CYAN you not ready`, `PINK terminal \d+ ms ✓ ready`)
	p.awaitText("log", "terminal I play one match")
	p.choose("Ready")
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

	// No frame can come between this press and its release.
	p.run(`for (const type of ["keydown", "keyup"]) dispatchEvent(new KeyboardEvent(type, { code: "KeyL" }))`)
	want = append(want, string(rules.Fire.Append(nil)))
	p.awaitFrames(3)

	// The chat's field lets go of this key, or the next press would have it too. What is typed there is no input.
	p.key(input.DispatchKeyEventTypeKeyDown, "KeyD")
	want = append(want, string(rules.Right.Append(nil)))
	p.awaitFrames(3)
	p.enter()
	p.Do(chromedp.KeyEvent("wasd jp" + kb.Escape))
	p.awaitFrames(3)
	assert.Equal(t, "wasd jp", p.value("line"))
	assert.NotContains(t, p.text("log"), "paused")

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
}

func (p page) warmsUpAfterTheMatch() {
	p.awaitText("offer", "terminal has left the room.")
	p.awaitWarmUp(0)
	p.shows("ended-and-warming-up", "offer", "command", "line")
}

// turnsAwayOtherFlags shows that a terminal's flags count in a lobby as in any room.
func (p page) turnsAwayOtherFlags(site, room string) {
	for want, native := range map[string]play.Peer{
		`not "endless"`:  newPeer(play.Settings{}, true, botControls),
		"use of a relay": newPeer(play.Settings{Relayed: true}, false, botControls),
	} {
		native.Room.Server, native.Room.Room = site+"signal", room
		err := native.Join(p.t.Context(), io.Discard)
		assert.ErrorIs(p.t, err, p2p.ErrWrongSettings)
		assert.ErrorContains(p.t, err, want)
	}
}

func (p page) joinsATerminalsRoom(site string) {
	native, done := newPeer(play.Settings{Frames: rules.Rate / 2}, false, botControls), make(chan error, 1)
	native.Room.Server, native.Room.Room = site+"signal", "plain"
	reader, writer := io.Pipe()
	go func() { done <- errors.Join(native.Join(p.t.Context(), writer), writer.Close()) }()
	out := bufio.NewReader(reader)
	first, _ := out.ReadString('\n')
	require.Contains(p.t, first, "1 of 2 players")

	p.open(site + "?room=plain")
	rest, _ := io.ReadAll(out)
	require.NoError(p.t, <-done)
	p.awaitStage("ended")
	assert.Equal(p.t, string(playtest.Ending.Find(rest)), p.text("detail"))
	assert.Contains(p.t, p.text("log"), "This room has no lobby")
	p.shows("ended-without-a-lobby", "again", "log")
}

func (p page) warmsUpWhileItSearches(site string) {
	p.onEveryLoad(`WebSocket = class extends EventTarget { close() {} }`) // it never opens
	p.open(site)
	p.awaitText("status", "Entering the room")
	p.awaitWarmUp(0)
	p.shows("searching")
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
	stop()
	p.await(`!document.getElementById("outage").hidden`)
	p.shows("reconnecting", "outage")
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

func (p page) playsThroughARelay(site string, meanwhile func()) {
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
	p.awaitMembers(`CYAN .*`, `PINK .* \d+ ms, relayed ✓ ready`)
	p.shows("lobby-relayed", "members")
	p.choose("Ready")
	meanwhile()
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
	p.onEveryLoad(`fetch = async () => new Response("", { status: 502 })`)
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
