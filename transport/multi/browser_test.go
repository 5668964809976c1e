//go:build !js

package multi_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/need"
	"github.com/tandem/tandem/internal/testkit/netlab"
	"github.com/tandem/tandem/transport"
)

const pageHTML = `<!doctype html><script src="wasm_exec.js"></script><script>
const go = new Go();
WebAssembly.instantiateStreaming(fetch("page.wasm"), go.importObject).then(wasm => go.run(wasm.instance));
</script>`

// servePage builds testdata/page, and returns its URL. The game's handler is at /game.
func servePage(t *testing.T, game http.Handler) string {
	program := filepath.Join(t.TempDir(), "page.wasm")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "./testdata/page")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)

	mux := http.NewServeMux()
	mux.Handle("/game", game)
	mux.Handle("/page.wasm", http.FileServer(http.Dir(filepath.Dir(program))))
	mux.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm"))))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, pageHTML) })
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	return strings.Replace(web.URL, "127.0.0.1", "localhost", 1)
}

func TestBrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("builds wasm, and starts a browser")
	}
	t.Parallel()
	browsertest.Find(t)
	need.Program(t, "ip")
	netlab.Confine(t, func(t *testing.T) {
		netlab.PlugIn(t) // with only loopback, Chromium sends no checks
		own, ownSite := serveAll(t, 1)
		tab := browsertest.Open(t)
		tab.Do(chromedp.Navigate(servePage(t, own)))
		await(t, "the program", func() bool { return browsertest.Eval[bool](tab, `"dial" in window`) })
		dial := func(url string, key transport.Key) (outcome string) {
			browsertest.Eval[bool](tab, fmt.Sprintf("dial(%q, %q)", url, key))
			await(t, "Dial", func() bool { outcome = browsertest.Eval[string](tab, "outcome"); return outcome != "" })
			return outcome
		}
		echoes := func(text string, id tandem.PeerID) {
			await(t, "an echo", func() bool {
				return browsertest.Eval[string](tab, fmt.Sprintf("echo(%q)", text)) == fmt.Sprintf("%s from %d", text, id)
			})
		}

		start := time.Now()
		require.Equal(t, "connected by webrtc", dial("/game", clientKey))
		t.Log("connected after", time.Since(start))
		assert.Equal(t, "webrtc", own.Network(1))
		assert.Contains(t, dial("/game", transport.NewKey()), transport.ErrWrongKey.Error())
		assert.Contains(t, dial("/elsewhere", clientKey), "404")
		assert.Contains(t, dial(ownSite.url, clientKey), "Origins do not list them")
		await(t, "the page's goodbye", func() bool { return len(own.Peers()) == 0 })
		byUDP.join(t, ownSite, nil)
		assert.Contains(t, dial("/game", clientKey), transport.ErrFull.Error())

		// This server is of another origin, and lists the page's.
		server := startProcess(t)
		byUDP.join(t, server.site, nil)
		require.Equal(t, "connected by webrtc", dial(server.url, clientKey))
		echoes(strings.Repeat("x", tandem.MaxPacket-len(" from 2")), 2)
		server.kill()
		server.start(t)
		start = time.Now()
		echoes("again", 2)
		t.Log("back after", time.Since(start))
		assert.Less(t, time.Since(start), 3*time.Second)
	})
}
