//go:build !js && !wasip1

// Package browsertest gives a test a headless Chromium.
package browsertest

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
)

// patience is for the browser's whole life, on a loaded machine.
const patience = 4 * time.Minute

// UnusedFeatures is for --disable-features. With these, even a headless Chromium loads pages
// for its address bar, which doubles the work of its start.
const UnusedFeatures = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"

// Tab is a browser's tab. Its Context is for [chromedp.Run].
type Tab struct {
	Context context.Context

	t        testing.TB
	mu       sync.Mutex
	requests []string
}

// Open starts a browser that ends with the test, and resolves no name but
// localhost. Without one on PATH it skips the test, or fails it if CI is "true".
func Open(t testing.TB, options ...chromedp.ExecAllocatorOption) *Tab {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(Find(t)),
		chromedp.NoSandbox, // which containers lack, and the pages are the test's own
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-features", "Translate,BlinkGenPropertyTrees,"+UnusedFeatures), // the first two are chromedp's
	}, options)...)
	t.Cleanup(cancel)
	return newTab(ctx, t)
}

// NewWindow opens another tab of the same browser, in a window of its own.
func (tab *Tab) NewWindow() *Tab {
	tab.t.Helper()
	return newTab(tab.Context, tab.t, chromedp.WithNewWindow(true))
}

func newTab(ctx context.Context, t testing.TB, options ...chromedp.ContextOption) *Tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(ctx, options...)
	t.Cleanup(cancel)
	tab := &Tab{Context: ctx, t: t}
	tab.Do()
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		if sent, ok := event.(*network.EventRequestWillBeSent); ok {
			tab.mu.Lock()
			defer tab.mu.Unlock()
			tab.requests = append(tab.requests, sent.Request.URL)
		}
	}))
	return tab
}

// Find returns the browser's path. Without one it skips the test, or fails it if CI is "true".
func Find(t testing.TB) string {
	t.Helper()
	return need.Program(t, "chromium", "chromium-browser", "google-chrome")
}

// Do runs steps, and fails the test on an error.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	require.NoError(tab.t, chromedp.Do(tab.Context, steps...))
}

// Requests returns every URL that the tab has asked for.
func (tab *Tab) Requests() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.requests)
}

// Eval returns the value of a JavaScript expression in the tab's page.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.Context, chromedp.Evaluate[T](expression))
	require.NoError(tab.t, err, expression)
	return value
}
