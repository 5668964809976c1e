//go:build !js && !wasip1

package report

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/replaytest"
)

func TestHostileTextStaysTextInABrowser(t *testing.T) {
	const markup = `"'></title></style></td><script>window.ran=1</script><img src=/leak onerror="window.ran=1">{{.}}&amp;`
	hostile, shown := markup+"\u202e\x00\xff"+strings.Repeat("W", 140), markup+"\ufffd\ufffd\ufffd"+strings.Repeat("W", 140)
	script := replaytest.Eventful()
	script.Game, script.Orders = hostile, map[tandem.Frame][][]byte{100: {[]byte(hostile)}}
	script.Events = append(script.Events,
		tandem.Event{Kind: tandem.RecordingFailed, Frame: 9, Err: errors.New(hostile)},
		tandem.Event{Kind: tandem.Evidence, Frame: 100, Report: &tandem.DesyncReport{
			Frame: 100, Differences: []tandem.Difference{{Path: hostile, Local: hostile, Remote: hostile}},
		}})
	page := render(t, script.Record(), hostile, Check{Text: hostile})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/control" {
			_, _ = io.WriteString(w, "<!doctype html>"+markup)
		} else {
			_, _ = io.WriteString(w, page)
		}
	}))
	defer server.Close()

	tab := browsertest.Open(t)
	tab.Do(chromedp.Navigate(server.URL + "/report"))
	assert.False(t, browsertest.Eval[bool](tab, `"ran" in window`))
	assert.Zero(t, browsertest.Eval[int](tab, `document.querySelectorAll("script, img, [onerror]").length`))
	assert.Equal(t, []string{shown, shown, shown, shown, shown, shown}, browsertest.Eval[[]string](tab,
		`[...document.querySelectorAll("h1, #game, #check, #desync table:not(#closeup) td")].map(e => e.textContent)`))
	assert.Contains(t, browsertest.Eval[string](tab, `document.querySelector("#events").textContent`), "recording failed: "+shown)
	commands := browsertest.Eval[[]string](tab, `[...document.querySelectorAll(".command")].map(e => e.textContent)`)
	size := fmt.Sprintf("… (%d bytes)", len(hostile))
	assert.Equal(t, []string{string([]rune(shown)[:closeUpCharacters]) + size, string([]rune(shown)[:commandCharacters]) + size}, commands)
	assert.Equal(t, len(figures), browsertest.Eval[int](tab,
		`[...document.querySelectorAll(".plot .line")].filter(e => e.getBoundingClientRect().width > 100).length`))
	assert.InDelta(t, 100.0/203, browsertest.Eval[float64](tab, `document.querySelector(".fault").x1.baseVal.value / 100`), 0.001)
	for _, width := range []int64{1280, 390} {
		tab.Do(chromedp.EmulateViewport(width, 800))
		assert.LessOrEqual(t, browsertest.Eval[int64](tab, `document.documentElement.scrollWidth`), width)
	}
	assert.Equal(t, []string{server.URL + "/report"}, tab.Requests())

	// The same text unescaped shows that these checks can fail.
	tab.Do(chromedp.Navigate(server.URL + "/control"))
	require.True(t, browsertest.Eval[bool](tab, `"ran" in window`))
	require.Contains(t, tab.Requests(), server.URL+"/leak")
}
