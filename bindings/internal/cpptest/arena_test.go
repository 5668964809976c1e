//go:build hosts

package cpptest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/replay"
)

// talker is a program whose lines are read while it runs.
type talker struct {
	*exec.Cmd
	lines *bufio.Scanner
	heard strings.Builder
}

func talk(t *testing.T, env []string, program string, args ...string) *talker {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // ends one that hangs
	p := &talker{Cmd: exec.CommandContext(ctx, program, args...)}
	output, err := p.StdoutPipe()
	require.NoError(t, err)
	p.Env, p.Stderr, p.lines = append(os.Environ(), env...), p.Stdout, bufio.NewScanner(output)
	t.Cleanup(func() {
		cancel()
		_ = p.Wait() // the test has, if it cares
	})
	require.NoError(t, p.Start())
	return p
}

// until reads through the first line that is wanted, and reports whether there was one.
func (p *talker) until(wanted func(line string) bool) bool {
	for p.lines.Scan() {
		if p.heard.WriteString(p.lines.Text() + "\n"); wanted(p.lines.Text()) {
			return true
		}
	}
	return false
}

func (p *talker) await(t *testing.T, text string) {
	t.Helper()
	require.True(t, p.until(func(line string) bool { return strings.Contains(line, text) }), "no %q in:\n%s", text, &p.heard)
}

// end waits for the exit, and returns its code.
func (p *talker) end() int {
	p.until(func(string) bool { return false })
	_ = p.Wait() // the code says it
	return p.ProcessState.ExitCode()
}

func TestArena(t *testing.T) {
	renderer := example(t, "arena")
	begin := func(t *testing.T) (server, client *talker, recording string) {
		// A folder of its own for the socket. That of TempDir can be too long for one.
		folder, err := os.MkdirTemp("", "arena")
		require.NoError(t, err)
		t.Cleanup(func() { os.RemoveAll(folder) })
		env, recording := []string{"XDG_RUNTIME_DIR=" + folder, "TMPDIR=" + folder}, filepath.Join(folder, "arena.rep")
		server = talk(t, env, hosttest.Program(t, "examples/arena"), "--mode", "local", "--headless", "--shm", "gym", "-o", recording)
		server.await(t, "listening on "+folder)
		return server, talk(t, env, renderer, "gym"), recording
	}

	t.Run("the client moves its player, and draws what the server has", func(t *testing.T) {
		server, client, recording := begin(t)
		require.True(t, client.until(hasWalked()), "%s", &client.heard)
		for _, p := range []*talker{client, server} {
			require.NoError(t, p.Process.Signal(os.Interrupt))
			require.Zero(t, p.end(), "%s", &p.heard)
		}
		require.Contains(t, server.heard.String(), "left: player 0 (departed)")

		pictures, held := replayArena(t, recording)
		require.Subset(t, held, []rules.Buttons{rules.Left, rules.Right, rules.Up, rules.Down})
		drawn := regexp.MustCompile(`(?m)^(?:#.*\n)+frame (\d+): .*\n`).FindAllStringSubmatch(client.heard.String(), -1)
		require.NotEmpty(t, drawn)
		for _, picture := range drawn {
			frame, _ := strconv.Atoi(picture[1])
			require.Equal(t, pictures[tandem.Frame(frame)], picture[0])
		}
	})

	t.Run("the client ends with the server", func(t *testing.T) {
		server, client, _ := begin(t)
		client.await(t, ": at ")
		require.NoError(t, server.Process.Signal(os.Interrupt))
		require.Zero(t, client.end(), "%s", &client.heard)
	})

	t.Run("the client says that the server has died", func(t *testing.T) {
		server, client, _ := begin(t)
		client.await(t, ": at ")
		require.NoError(t, server.Process.Kill())
		require.Equal(t, 1, client.end())
		require.Contains(t, client.heard.String(), "arena: timed out: the server was silent")
	})
}

// hasWalked is true from the line by which the player has moved in all four directions. A new life is no move.
func hasWalked() func(line string) bool {
	var lastX, lastY float64
	lastDeaths, moves := -1, map[[2]bool]bool{}
	return func(line string) bool {
		var frame, health, kills, deaths int
		var x, y float64
		if _, err := fmt.Sscanf(line, "frame %d: at %f, %f, health %d, kills %d, deaths %d", &frame, &x, &y, &health, &kills, &deaths); err != nil {
			return false
		}
		if deaths == lastDeaths && (x == lastX) != (y == lastY) {
			moves[[2]bool{x == lastX, x+y > lastX+lastY}] = true
		}
		lastX, lastY, lastDeaths = x, y, deaths
		return len(moves) == 4
	}
}

// replayArena returns what player 0 should have drawn after each number of frames, and the buttons that it held.
func replayArena(t *testing.T, path string) (pictures map[tandem.Frame]string, held []rules.Buttons) {
	t.Helper()
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	playback, err := replay.Open(file, rules.New)
	require.NoError(t, err)
	world, _ := tandem.As[*rules.World](playback.Game())
	for pictures = map[tandem.Frame]string{}; err == nil; err = playback.Step() {
		pictures[playback.Frame()] = draw(playback.Frame(), world.SeenBy(0).Fighters)
		if inputs := playback.Tick().Inputs; len(inputs) > 0 && len(inputs[0].Data) > 0 {
			held = append(held, rules.Buttons(inputs[0].Data[0]))
		}
	}
	require.ErrorIs(t, err, io.EOF)
	return pictures, held
}

func draw(frame tandem.Frame, fighters []rules.Fighter) string {
	var picture []byte
	for y := range rules.Height {
		for x := range rules.Width {
			picture = append(picture, map[bool]byte{true: '#', false: '.'}[rules.Wall(rules.Tile(x, y))])
		}
		picture = append(picture, '\n')
	}
	place := func(f rules.Fighter, mark byte) {
		if f.Alive {
			picture[f.At.Y.Floor().Int()*(rules.Width+1)+f.At.X.Floor().Int()] = mark
		}
	}
	for seat, f := range fighters {
		place(f, '0'+byte(seat))
	}
	own := fighters[0]
	place(own, '@')
	if picture = fmt.Appendf(picture, "frame %d: ", frame); own.Alive {
		picture = fmt.Appendf(picture, "at %.2f, %.2f, ", own.At.X.Float64(), own.At.Y.Float64())
	}
	return fmt.Sprintf("%shealth %d, kills %d, deaths %d\n", picture, own.Health, own.Kills, own.Deaths)
}
