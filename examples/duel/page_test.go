//go:build !js

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	cdp "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/browsertest"
)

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
			require.FailNow(p.t, "never "+condition, "%s: %s; %s; %s; %s; %s", p.stage(), p.text("members"), p.text("status"), p.text("banner"), p.text("detail"), p.text("log"))
		}
	}
}

func (p page) awaitStage(stage string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`document.body.dataset.stage === %q`, stage))
}

func (p page) awaitText(id, text string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`document.getElementById(%q).textContent.includes(%q)`, id, text))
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

func (p page) run(script string) { browsertest.Eval[bool](p.Tab, script+"; true") }

func (p page) onEveryLoad(script string) {
	_, err := chromedp.Call(p.Context, cdp.AddScriptToEvaluateOnNewDocument, cdp.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	require.NoError(p.t, err)
}

func (p page) value(id string) string {
	return browsertest.Eval[string](p.Tab, fmt.Sprintf(`document.getElementById(%q).value`, id))
}

func (p page) link() string { return p.value("link") }

// choose clicks the panel's button with that label, once there is one.
func (p page) choose(label string) {
	p.t.Helper()
	button := fmt.Sprintf(`[...document.querySelectorAll("#next button")].find(b => b.textContent === %q)`, label)
	p.await("!!" + button)
	p.click(browsertest.Eval[string](p.Tab, button+".id"))
}

// say sends a line. As a player does, it starts with Enter unless the field has the focus.
func (p page) say(line string) {
	if !browsertest.Eval[bool](p.Tab, `document.activeElement.id === "line"`) {
		p.enter()
	}
	_, err := chromedp.Call(p.Context, input.InsertText, input.InsertTextParams{Text: line})
	require.NoError(p.t, err)
	p.enter()
}

// enter is one event, as a keyboard's is. chromedp.KeyEvent sends the character apart, where no preventDefault stops it.
func (p page) enter() {
	_, err := chromedp.Call(p.Context, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Code: "Enter", Key: "Enter", Text: "\r",
	})
	require.NoError(p.t, err)
}

// awaitMembers waits until the list has a row for each regular expression.
func (p page) awaitMembers(rows ...string) {
	p.t.Helper()
	const list = `[...document.getElementById("members").children].map(row => row.innerText.replace(/\s+/g, " ")).join("\n")`
	p.await(fmt.Sprintf(`new RegExp(%q).test(%s)`, "^"+strings.Join(rows, "\n")+"$", list))
}

// awaitWarmUp waits until the page is given scenes in which the player has that seat, and a bot the other.
func (p page) awaitWarmUp(seat int) {
	p.t.Helper()
	p.run(`shown = null; show = duel.show; duel.show = json => { shown = JSON.parse(json); show(json) }`)
	p.await(fmt.Sprintf(`shown?.Frame > 1 && shown.Local[0] === %d && shown.Fighters[%d].Name === "WARM-UP BOT"`, seat, 1-seat))
	p.run(`duel.show = show`)
}

func (p page) click(id string) { p.Do(chromedp.Click("#" + id)) }

// duplicate does what a browser's "Duplicate tab" does: it copies the address and the session's storage.
func (p page) duplicate(site string) page {
	twin := page{p.t, p.NewWindow()}
	twin.open(site + "style.css")
	twin.run("Object.assign(sessionStorage, " + browsertest.Eval[string](p.Tab, "JSON.stringify(sessionStorage)") + ")")
	twin.open(browsertest.Eval[string](p.Tab, "location.href"))
	return twin
}

// unseen lists those of the elements that are hidden, cut off or covered, and the page if it scrolls.
const unseen = `(ids => {
	const seen = element => {
		const { left, right, top, bottom, width } = element.getBoundingClientRect();
		return width > 0 && left >= 0 && right <= innerWidth &&
			[top + 2, bottom - 2].every(y => element.contains(document.elementFromPoint((left + right) / 2, y)));
	};
	const { scrollWidth, scrollHeight } = document.documentElement;
	return ids.filter(id => !seen(document.getElementById(id)))
		.concat(scrollWidth > innerWidth || scrollHeight > innerHeight ? ["the page"] : []);
})(%q.split(" "))`

// shows requires that the controls, the status and the given elements are in view at three sizes.
// If DUEL_SCREENSHOTS names a folder, it saves a picture of each there.
func (p page) shows(screen string, ids ...string) {
	p.t.Helper()
	ids = append(ids, "keys", "copy", "status")
	for name, size := range map[string][2]int64{"desktop": {1920, 1080}, "laptop": {1366, 650}, "phone": {390, 844}} {
		p.Do(chromedp.EmulateViewport(size[0], size[1]))
		wanted := strings.Join(ids, " ")
		if name != "phone" || p.stage() == "playing" { // there the lobby has the graph's place
			wanted += " graph"
		}
		assert.Empty(p.t, browsertest.Eval[[]string](p.Tab, fmt.Sprintf(unseen, wanted)), "%s on a %s", screen, name)
		if folder := os.Getenv("DUEL_SCREENSHOTS"); folder != "" {
			picture, err := chromedp.Run(p.Context, chromedp.CaptureScreenshot())
			require.NoError(p.t, err)
			require.NoError(p.t, os.WriteFile(filepath.Join(folder, screen+"-"+name+".png"), picture, 0o600))
		}
	}
	p.Do(chromedp.ResetViewport())
}
