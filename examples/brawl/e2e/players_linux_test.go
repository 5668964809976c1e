package e2e

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/browsertest"
)

// patience only ends a test that is stuck.
const patience = 2 * time.Minute

// transcript is what a program has printed.
type transcript struct {
	t     *testing.T
	name  string
	mu    sync.Mutex
	text  []byte
	found int // where the last match ended
}

func newTranscript(t *testing.T, name string) *transcript {
	tr := &transcript{t: t, name: name}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s:\n%s", name, tr.unread(0))
		}
	})
	return tr
}

func (tr *transcript) Write(p []byte) (int, error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.text = append(tr.text, p...)
	return len(p), nil
}

func (tr *transcript) unread(from int) string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return string(tr.text[from:])
}

// await returns the submatches of the pattern's next match.
func (tr *transcript) await(pattern string) []string {
	tr.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		text := tr.unread(tr.found)
		if span := wanted.FindStringIndex(text); span != nil {
			tr.found += span[1]
			return wanted.FindStringSubmatch(text)
		}
	}
	tr.t.Fatalf("%s never printed %q", tr.name, pattern)
	return nil
}

// start runs a program until the test ends.
func start(t *testing.T, name string, command *exec.Cmd) *transcript {
	out := newTranscript(t, name)
	command.Stdout, command.Stderr = out, out
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, command.Start())
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	return out
}

func save(t *testing.T, name string, picture []byte) {
	if folder := os.Getenv(screenshotsVariable); folder != "" {
		require.NoError(t, os.MkdirAll(folder, 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o666))
	}
}

// window is the desktop program, alone on an X server, so that it has the keyboard.
type window struct {
	*transcript
	program     *exec.Cmd
	environment []string
	framebuffer string
}

func openWindow(t *testing.T, name string, arguments ...string) *window {
	folder := t.TempDir()
	// The one socket left is abstract, and so private to the network namespace.
	server := start(t, name+"'s Xvfb", exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "960x540x24", "-fbdir", folder, "-nolisten", "tcp", "-nolisten", "unix", "-noreset"))
	w := &window{
		program:     exec.Command(built("brawl"), append(arguments, "-name", name)...),
		environment: append(os.Environ(), "DISPLAY=:"+server.await(`(?m)^(\d+)\n`)[1], "LP_NUM_THREADS=0"),
		framebuffer: filepath.Join(folder, "Xvfb_screen0"),
	}
	w.program.Env = w.environment
	w.transcript = start(t, name, w.program)
	return w
}

// tap presses and releases keys, with no time between the two.
func (w *window) tap(keys ...string) { w.xdotool(append([]string{"key", "--delay", "0"}, keys...)...) }

func (w *window) xdotool(arguments ...string) {
	xdotool := exec.Command("xdotool", arguments...)
	xdotool.Env = w.environment
	output, err := xdotool.CombinedOutput()
	require.NoError(w.t, err, "%s", output)
}

// screen decodes Xvfb's framebuffer, which is an XWD file.
func (w *window) screen() *image.RGBA {
	file, err := os.ReadFile(w.framebuffer)
	require.NoError(w.t, err)
	field := func(i int) int { return int(binary.BigEndian.Uint32(file[4*i:])) }
	headerSize, width, height, stride, colours := field(0), field(4), field(5), field(12), field(19)
	pixels, picture := file[headerSize+12*colours:], image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			p := pixels[y*stride+4*x:]
			picture.SetRGBA(x, y, color.RGBA{p[2], p[1], p[0], 255})
		}
	}
	return picture
}

func (w *window) shows(name string, colours ...color.RGBA) {
	w.t.Helper()
	var encoded bytes.Buffer
	require.NoError(w.t, png.Encode(&encoded, awaitColours(w.t, name, func() image.Image { return w.screen() }, colours)))
	save(w.t, name, encoded.Bytes())
}

// awaitColours returns the first picture that has a patch of each colour.
func awaitColours(t *testing.T, name string, take func() image.Image, colours []color.RGBA) image.Image {
	t.Helper()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(100 * time.Millisecond) {
		picture, counts, missing := take(), make([]int, len(colours)), len(colours)
		for y := 0; y < picture.Bounds().Dy(); y += 2 {
			for x := 0; x < picture.Bounds().Dx(); x += 2 {
				pixel := color.RGBAModel.Convert(picture.At(x, y))
				for i, colour := range colours {
					if pixel == colour {
						if counts[i]++; counts[i] == 15 {
							missing--
						}
					}
				}
			}
		}
		if missing == 0 {
			return picture
		}
	}
	t.Fatalf("%s never had the colours %v", name, colours)
	return nil
}

// page is the browser's program. Its transcript is the console.
type page struct {
	*transcript
	tab *browsertest.Tab
}

func openPage(t *testing.T, downloads string) *page {
	p := &page{newTranscript(t, "the page"), browsertest.Open(t,
		chromedp.Flag("allow-loopback-in-peer-connection", true),
		chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,"+browsertest.UnusedFeatures),
		chromedp.Flag("enable-unsafe-swiftshader", true), // WebGL without a GPU
		// A hidden tab is to be slowed as a player's is.
		chromedp.Flag("disable-background-timer-throttling", false),
		chromedp.Flag("disable-backgrounding-occluded-windows", false),
		chromedp.Flag("disable-renderer-backgrounding", false),
	)}
	require.NoError(t, chromedp.Listen(p.tab.Context, func(event any) {
		var line string
		if call, ok := event.(*runtime.EventConsoleAPICalled); ok && len(call.Args) > 0 && json.Unmarshal(call.Args[0].Value, &line) == nil {
			_, _ = p.Write([]byte(line + "\n"))
		}
	}))
	_, err := chromedp.CallBrowser(p.tab.Context, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads,
	})
	require.NoError(t, err)
	p.tab.Do(chromedp.EmulateViewport(960, 540))
	return p
}

func (p *page) awaitTrue(expression string) {
	p.t.Helper()
	for start := time.Now(); !browsertest.Eval[bool](p.tab, expression); time.Sleep(50 * time.Millisecond) {
		require.Less(p.t, time.Since(start), patience, expression)
	}
}

func (p *page) hide() {
	window, err := chromedp.Call(p.tab.Context, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	require.NoError(p.t, err)
	_, err = chromedp.Call(p.tab.Context, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: browser.WindowStateMinimized}})
	require.NoError(p.t, err)
	p.awaitTrue("document.hidden")
}

func (p *page) shows(name string, colours ...color.RGBA) {
	p.t.Helper()
	var encoded []byte
	awaitColours(p.t, name, func() image.Image {
		var err error
		encoded, err = chromedp.Run(p.tab.Context, chromedp.CaptureScreenshot())
		require.NoError(p.t, err)
		picture, err := png.Decode(bytes.NewReader(encoded))
		require.NoError(p.t, err)
		return picture
	}, colours)
	save(p.t, name, encoded)
}
