//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/examples/internal/playtest"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/transport"
)

// install builds the programs, and returns what starts a command line in a folder.
func install(t *testing.T) func(t *testing.T, dir, line string) *playtest.Process {
	bin := t.TempDir()
	built, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", bin, ".", "./drive", "../../cmd/replaytool").CombinedOutput()
	require.NoError(t, err, "%s", built)
	return func(t *testing.T, dir, line string) *playtest.Process {
		words := strings.Fields(line)
		return playtest.Start(t, dir, filepath.Join(bin, words[0]), words[1:]...)
	}
}

// TestPrograms runs the real programs, as a person would, on loopback.
func TestPrograms(t *testing.T) {
	t.Parallel()
	start := install(t)

	t.Run("one client joins late, one is killed and reclaims its seat, and the replay verifies", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		server := start(t, dir, "arena --mode server --port 0 --max-players 3")
		join := "arena --mode client --server " + addressOf(t, server)
		first, doomed := start(t, dir, join), start(t, dir, join)
		firstSeat, doomedSeat := seatOf(t, first), seatOf(t, doomed)
		late := start(t, dir, join)
		require.ElementsMatch(t, []int{0, 1}, []int{firstSeat, doomedSeat})
		require.Equal(t, 2, seatOf(t, late))

		extra := start(t, dir, join)
		server.Await(tandem.ServerFull.String())
		require.Error(t, extra.Command.Wait())

		require.NoError(t, doomed.Command.Process.Kill())
		require.Error(t, doomed.Command.Wait())
		back := start(t, dir, join)
		server.Await(fmt.Sprintf("%s: player %d", tandem.Reclaimed, doomedSeat))
		require.Equal(t, doomedSeat, seatOf(t, back))

		require.NoError(t, server.Command.Process.Signal(syscall.SIGTERM))
		for _, client := range []*playtest.Process{first, late, back} {
			assert.Contains(t, client.Wait(), tandem.ShutDown.String())
		}
		server.Wait()
		assert.Contains(t, start(t, dir, "replaytool verify arena.rep").Wait(), "OK")
		for seat, frames := range framesWalked(t, filepath.Join(dir, "arena.rep")) {
			assert.Positive(t, frames, "player %d", seat)
		}
	})

	t.Run("a client from elsewhere falls back to TCP with the printed key", func(t *testing.T) {
		t.Parallel()
		dir, elsewhere := t.TempDir(), t.TempDir()
		server := start(t, dir, "arena --mode server --port 0 --tcp -o tcp.rep --key "+string(transport.NewKey()))
		join := "arena --mode client --server " + addressOf(t, server)
		_, key, _ := strings.Cut(server.Await("--key client-"), "--key ")
		require.Error(t, start(t, elsewhere, join+" --tcp").Command.Wait())
		client := start(t, elsewhere, join+" --key "+key)
		require.Regexp(t, "^playing as player 0 .* tcp$", client.Await("playing as"))
		require.NoError(t, client.Command.Process.Signal(os.Interrupt))
		client.Wait()
		require.NoError(t, server.Command.Process.Signal(os.Interrupt))
		assert.Contains(t, server.Wait(), "player 0 (departed)")
		assert.Contains(t, start(t, dir, "replaytool verify tcp.rep").Wait(), "OK")
	})

	t.Run("another process drives a headless game", func(t *testing.T) {
		t.Parallel()
		dir, name := t.TempDir(), fmt.Sprint("arena-test-", os.Getpid())
		game := start(t, dir, "arena --mode local --headless -o driven.rep --ipc "+name)
		game.Await("started")
		assert.Equal(t, 5, strings.Count(start(t, dir, "drive "+name).Wait(), ": at "))
		require.NoError(t, game.Command.Process.Signal(os.Interrupt))
		assert.Contains(t, game.Wait(), "player 0 (departed)")
		assert.Positive(t, framesWalked(t, filepath.Join(dir, "driven.rep"))[0])
	})

	t.Run("a client takes a headless game's seat through shared memory", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("shm needs Linux")
		}
		t.Parallel()
		dir, name := t.TempDir(), fmt.Sprint("arena-test-", os.Getpid())
		game := start(t, dir, "arena --mode local --headless --shm "+name)
		game.Await("(shm)")
		client := start(t, dir, "arena --mode client --shm "+name)
		require.Regexp(t, "^playing as player 0 .* shm$", client.Await("playing as"))
		require.NoError(t, game.Command.Process.Signal(os.Interrupt))
		game.Wait()
		assert.Contains(t, client.Wait(), tandem.ShutDown.String())
	})
}

func addressOf(t *testing.T, server *playtest.Process) (address string) {
	_, err := fmt.Sscanf(server.Await("listening on 127.0.0.1:"), "listening on %s", &address)
	require.NoError(t, err)
	return address
}

// seatOf waits until a client has played for a second.
func seatOf(t *testing.T, client *playtest.Process) (seat int) {
	_, err := fmt.Sscanf(client.Await("playing as"), "playing as player %d", &seat)
	require.NoError(t, err)
	return seat
}

// walkCounter counts, by seat, the frames on which a fighter walked.
type walkCounter struct {
	tandem.Game
	frames []int
}

func (c walkCounter) Step(t *tandem.Tick) {
	world, _ := tandem.As[*rules.World](c.Game)
	before := slices.Clone(world.Fighters)
	c.Game.Step(t)
	for p, f := range world.Fighters {
		if f.Alive && before[p].Alive && f.At != before[p].At {
			c.frames[p]++
		}
	}
}

// framesWalked requires that a recording verifies.
func framesWalked(t *testing.T, path string) (bySeat []int) {
	recording, err := os.ReadFile(path)
	require.NoError(t, err)
	_, err = replay.Verify(bytes.NewReader(recording), func(match tandem.Match) (tandem.Game, error) {
		game, err := rules.New(match)
		bySeat = make([]int, len(match.Seats))
		return walkCounter{game, bySeat}, err
	})
	require.NoError(t, err)
	return bySeat
}
