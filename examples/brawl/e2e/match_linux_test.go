package e2e

import (
	"errors"
	"flag"
	"image/color"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/need"
	"github.com/tandem/tandem/internal/testkit/netlab"
	"github.com/tandem/tandem/replay"
)

var screenshots = flag.String("screenshots", "", "save pictures of the screens in this `folder`")

// These reach the copy of the test that runs in the network namespace, as flags do not.
const programsVariable, screenshotsVariable = "BRAWL_PROGRAMS", "BRAWL_SCREENSHOTS"

var (
	coral = color.RGBA{0xff, 0x6b, 0x6b, 255}
	sky   = color.RGBA{0x4d, 0xc3, 0xff, 255}
	lime  = color.RGBA{0x94, 0xe0, 0x4f, 255}
	rose  = color.RGBA{0xff, 0x8f, 0xd0, 255}
	lift  = color.RGBA{0x5f, 0xd4, 0xc0, 255}
	dusk  = color.RGBA{0x22, 0x2b, 0x4a, 255}
	alarm = color.RGBA{0xff, 0x9d, 0x5c, 255}
)

func TestTwoWindowsAndAPage(t *testing.T) {
	if testing.Short() {
		t.Skip("builds programs, and plays in real time")
	}
	browsertest.Find(t)
	for _, program := range []string{"Xvfb", "xdotool", "qemu-aarch64", "node"} {
		need.Program(t, program)
	}
	if os.Getenv(programsVariable) == "" { // Go may have to download, which it cannot in the namespace
		t.Setenv(programsVariable, t.TempDir())
		t.Setenv(screenshotsVariable, *screenshots)
		goTool(t, nil, "build", "-o", built(""), ".", "./cmd/...")
		goTool(t, []string{"GOARCH=arm64"}, "build", "-o", built("verify-arm64"), "./cmd/verify")
		goTool(t, []string{"GOOS=js", "GOARCH=wasm"}, "build", "-o", built("verify.wasm"), "./cmd/verify")
	}
	netlab.Confine(t, func(t *testing.T) {
		serve := exec.Command(built("serve"), "-listen", "127.0.0.1:0")
		serve.Dir = ".."
		site := start(t, "serve", serve).await(`open (http://\S+/)\?`)[1]
		recordings := t.TempDir()
		page := openPage(t, recordings)

		page.tab.Do(chromedp.Navigate(site + "?loss=<b>"))
		page.awaitTrue(`document.body.innerText.includes('invalid value "<b>" for flag -loss')`)
		playOnline(t, site, page, recordings)
		t.Run("offline", playOffline)
		t.Run("no server", explainALostServer)
	})
}

func playOnline(t *testing.T, site string, page *page, recordings string) {
	flags := func(recording string, more ...string) []string {
		return append(more, "-server", site+"signal", "-room", "e2e", "-seconds", "25", "-rtt", "150ms", "-loss", "2", "-record", filepath.Join(recordings, recording))
	}
	// Ada comes first, and so has the first seat. She plays by the keyboard, and the others are bots.
	ada := openWindow(t, "Ada", flags("ada.rep")...)
	ada.await("phase: in the lobby")
	ada.shows("alone", coral)
	ada.tap("Left")
	bo := openWindow(t, "Bo", flags("bo.rep", "-bot", "-players", "3")...)
	bo.await("phase: in the lobby")
	page.tab.Do(chromedp.Navigate(site + "?room=e2e&name=<b>Cy&bot&rtt=150ms&loss=2&record=cy.rep"))
	page.await("phase: in the lobby")
	page.shows("lobby-page", rose, coral, sky)
	ada.shows("lobby-window", rose, coral, sky)
	ada.tap("Return")

	ada.await("started")
	ada.tap("space", "j", "k", "a", "w", "s")
	ada.xdotool("keydown", "d") // until she runs off the stage
	page.await("knocked out: player 0")
	ada.xdotool("keyup", "d")
	ada.shows("fight-ada", lift, rose, coral, sky)
	bo.shows("fight-bo", lift, rose, coral, sky)
	page.shows("fight-page", lift, rose, coral, sky)

	page.hide() // for the rest of the match, and the rematch
	const ending = `match (.+): (\d+ frames, hash \w+); (\d+) rollbacks.*`
	var results []string
	for _, player := range []*transcript{ada.transcript, bo.transcript, page.transcript} {
		found := player.await(ending)
		t.Logf("%s: %s", player.name, found[0])
		assert.Equal(t, "agreed", found[1], player.name)
		assert.NotEqual(t, "0", found[3], "%s's rollbacks", player.name)
		assert.NotContains(t, player.unread(0), "left", player.name)
		results = append(results, found[2])
	}
	assert.Equal(t, []string{results[0], results[0], results[0]}, results)
	ada.await("phase: results")
	ada.shows("results", dusk, rose, coral, sky)

	// In a rematch, Ada leaves and comes back, and Bo's program is interrupted.
	ada.tap("Return")
	ada.await("started")
	ada.tap("Escape")
	bo.await(`left: player 0 \(departed\)`)
	ada.await("phase: results")
	ada.tap("Return")
	bo.await("joined: player 0")
	require.NoError(t, bo.program.Process.Signal(os.Interrupt))
	assert.NoError(t, bo.program.Wait())
	page.await(`left: player 1`)
	page.tab.Do(chromedp.Navigate("about:blank"))
	require.NoError(t, ada.program.Process.Signal(os.Interrupt))
	assert.NoError(t, ada.program.Wait())

	for _, name := range []string{"ada.rep", "bo.rep", "cy.rep"} {
		for _, output := range verifyEverywhere(t, filepath.Join(recordings, name)) {
			assert.Contains(t, output, "verified "+results[0])
		}
	}
	assert.Equal(t, map[rules.Buttons]int{rules.Left: 1, rules.Right: 1, rules.Up: 1, rules.Down: 1, rules.Jump: 1, rules.Strike: 1, rules.Shoot: 1},
		pressesOfFirstSeat(t, filepath.Join(recordings, "cy.rep")))
}

func playOffline(t *testing.T) {
	w := openWindow(t, "Di", "-players", "4", "-seconds", "1", "-bot")
	w.await("started")
	w.shows("offline", lift, coral, sky, lime)
	w.await("match agreed: 360 frames")
}

// explainALostServer uses a port at which nothing can listen, since the namespace is the test's own.
func explainALostServer(t *testing.T) {
	w := openWindow(t, "Ed", "-server", "127.0.0.1:1")
	w.await("error: .*connection refused")
	w.shows("no-server", alarm)
	w.tap("Return")
	w.await("phase: search")
}

func built(name string) string { return filepath.Join(os.Getenv(programsVariable), name) }

func goTool(t *testing.T, environment []string, arguments ...string) string {
	command := exec.Command("go", arguments...)
	command.Dir, command.Env = "..", append(os.Environ(), environment...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

// verifyEverywhere returns what verify says natively, on arm64 and on wasm.
func verifyEverywhere(t *testing.T, recording string) (outputs []string) {
	runner := filepath.Join(goTool(t, nil, "env", "GOROOT"), "lib", "wasm", "wasm_exec_node.js")
	for _, command := range []*exec.Cmd{
		exec.Command(built("verify"), recording),
		exec.Command("qemu-aarch64", built("verify-arm64"), recording),
		exec.Command("node", runner, built("verify.wasm"), recording),
	} {
		command.Env = []string{} // Go's wasm refuses a large one
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s: %s", command, output)
		outputs = append(outputs, string(output))
	}
	return outputs
}

// pressesOfFirstSeat counts how often each button went down.
func pressesOfFirstSeat(t *testing.T, recording string) map[rules.Buttons]int {
	file, err := os.Open(recording)
	require.NoError(t, err)
	defer file.Close()
	playback, err := replay.Open(file, rules.New)
	require.NoError(t, err)
	presses, before := map[rules.Buttons]int{}, rules.Buttons(0)
	for err = playback.Step(); !errors.Is(err, io.EOF); err = playback.Step() {
		require.NoError(t, err)
		held := rules.ReadButtons(playback.Tick().Inputs[0].Data)
		for button := rules.Left; button <= rules.Shoot; button <<= 1 {
			if held.Has(button) && !before.Has(button) {
				presses[button]++
			}
		}
		before = held
	}
	assert.Zero(t, before, "a key is stuck")
	return presses
}
