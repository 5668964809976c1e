//go:build hosts

package ggpotest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
	"github.com/tandem/tandem/transport"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

func compile(t *testing.T, source string) string {
	return hosttest.Compile(t, "gcc", "ggpo", append([]string{"-std=c99", hosttest.Path(source)}, hosttest.Sanitize...)...)
}

func chase(t *testing.T) string { return compile(t, "bindings/ggpo/example/chase.c") }

// outcome is what chase must print, by its rules and with no network: an input lands delay frames after it is read.
func outcome(players, frames, delay int) string {
	x, catches := []uint32{0, 64, 128, 192}[:players], uint32(0)
	for f := range frames {
		for p := range x {
			if x[p] *= 3; f >= delay {
				x[p] += uint32(uint16((f - delay) / (5 + p) * 7919))
			}
			if x[p]%16 == x[(p+1)%players]%16 {
				catches++
			}
		}
	}
	for _, x := range x {
		catches = catches*31 + x
	}
	return fmt.Sprintf("running\nframe %d has checksum %08x, after ", frames, catches>>1)
}

// play starts all the machines, and holds each to the outcome and to saying nothing else.
func play(t *testing.T, program string, players, frames int, env []string, machines ...[]string) (outputs []string) {
	var running []*hosttest.Process
	for _, args := range machines {
		running = append(running, hosttest.Start(t, env, program, append([]string{strconv.Itoa(frames)}, args...)...))
	}
	for _, process := range running {
		output := process.Succeed(t)
		outputs = append(outputs, output)
		assert.Regexp(t, `^(ggpo: waiting.*\n)?`+outcome(players, frames, 2)+`\d+ rollbacks\n$`, output)
	}
	return outputs
}

func TestPlayersAndASpectatorOnABadNetwork(t *testing.T) {
	program := chase(t)
	for _, c := range []struct {
		players int
		key     transport.Key
	}{{2, ""}, {4, ""}, {4, transport.NewKey()}} {
		t.Run(fmt.Sprint(c.players, " keyed ", c.key != ""), func(t *testing.T) {
			t.Parallel()
			const frames = 600
			network := &internet{t: t}
			players, spectator := network.table(c.players)
			outputs := play(t, program, c.players, frames, []string{"TANDEM_GGPO_KEY=" + string(c.key)}, append(players, spectator)...)
			for _, output := range outputs[:c.players] {
				assert.NotContains(t, output, " 0 rollbacks")
			}
			assert.Equal(t, c.key != "", network.sawHandshake.Load())
			t.Logf("%q; %d packets and %d bytes in all", outputs, network.packets.Load(), network.bytes.Load())
		})
	}
}

func TestARoomInPlaceOfAddressesAndThenARematch(t *testing.T) {
	t.Parallel()
	program, env := chase(t), []string{"TANDEM_GGPO_SERVER=" + hosttest.Signal(t), "TANDEM_GGPO_ROOM= Back Yard "}
	for range 2 {
		play(t, program, 3, 90, env,
			[]string{"0", "watch", "3", "ignored:1"}, []string{"0", "ignored:1", "local", "ignored:1", "+ignored:1"}, []string{"0", "local", "ignored:1", "local"})
	}
}

func TestASpectatorThatIsBackEarlyWaitsForTheNextMatch(t *testing.T) {
	t.Parallel()
	program, env := chase(t), []string{"TANDEM_GGPO_SERVER=" + hosttest.Signal(t), "TANDEM_GGPO_ROOM=yard"}
	players := [][]string{{"0", "local", "ignored:1", "+ignored:1"}, {"0", "ignored:1", "local"}}
	twice := hosttest.Start(t, env, "sh", "-c", `"$0" 10 0 watch 2 ignored:1 && "$0" 10 0 watch 2 ignored:1`, program)
	play(t, program, 2, 180, env, players...)
	play(t, program, 2, 30, env, players...)
	assert.Equal(t, 2, strings.Count(twice.Succeed(t), outcome(2, 10, 2)))
}

func TestARecordingPlaysBackThroughASpectator(t *testing.T) {
	t.Parallel()
	program, folder := chase(t), t.TempDir()
	a, b := strconv.Itoa(freePort(t)), strconv.Itoa(freePort(t))
	play(t, program, 2, 90, []string{"TANDEM_GGPO_RECORD=" + filepath.Join(folder, "match.rep")},
		[]string{a, "local", "127.0.0.1:" + b}, []string{b, "localhost:" + a, "local"})
	for _, name := range []string{"match.rep", "match-2.rep"} {
		info := hosttest.Inspect(t, filepath.Join(folder, name))
		assert.Equal(t, "chase", info.Match.Game)
		play(t, program, 2, 90, []string{"TANDEM_GGPO_PLAY=" + filepath.Join(folder, name)}, []string{"0", "watch", "2", "ignored:1"})
	}
}

func TestComparingBytesFindsThePointer(t *testing.T) {
	t.Parallel()
	program, env := chase(t), []string{"TANDEM_GGPO_COMPARE=Bytes"}
	a, b := strconv.Itoa(freePort(t)), strconv.Itoa(freePort(t))
	// Another optimisation level moves the pointer's target, even where addresses are not random.
	other := hosttest.Start(t, env, hosttest.Compile(t, "gcc", "ggpo", "-O2", hosttest.Path("bindings/ggpo/example/chase.c")), "90", b, "127.0.0.1:"+a, "local")
	output := hosttest.Run(t, env, program, "90", a, "local", "127.0.0.1:"+b)
	assert.Contains(t, output, "ggpo: desync: frame 0 gave another state on player 2's machine\n")
	assert.Contains(t, other.Succeed(t), "has checksum")
}

func TestASyncTest(t *testing.T) {
	t.Parallel()
	assert.Equal(t, outcome(1, 40, 0)+"12 rollbacks\n", hosttest.Run(t, nil, chase(t), "40", "synctest"))

	source, err := os.ReadFile(hosttest.Path("bindings/ggpo/example/chase.c"))
	require.NoError(t, err)
	broken := filepath.Join(t.TempDir(), "broken.c")
	require.NoError(t, os.WriteFile(broken, []byte(strings.Replace(string(source), "* 3 + pads[p]", "* 3 + pads[p] + (now.frame == 9 ? (uint32_t)rollbacks : 0)", 1)), 0o600))
	output, err := hosttest.Start(t, nil, hosttest.Compile(t, "gcc", "ggpo", broken), "40", "synctest").Result()
	assert.ErrorContains(t, err, "abort")
	assert.Contains(t, output, "ggpo: desync: frame 9 gave another state when it ran again")
}

func TestMisuse(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "log")
	output := hosttest.Run(t, []string{"TANDEM_GGPO_LOG=" + log}, compile(t, "bindings/internal/ggpotest/testdata/misuse.c"), strconv.Itoa(freePort(t)))
	assert.Contains(t, output, `ggpo: TANDEM_GGPO_RATE: "fast" is not a whole number from 1 to 240`)
	assert.Contains(t, output, "address already in use")
	logged, err := os.ReadFile(log)
	require.NoError(t, err)
	assert.Contains(t, string(logged), "seven is 7\n")
}

func TestTheHeaderIsCleanCAndCPlusPlus(t *testing.T) {
	for _, how := range [][]string{{"gcc", "-xc", "-std=c99"}, {"clang", "-xc", "-std=c99"}, {"g++", "-xc++", "-std=c++11"}, {"clang++", "-xc++", "-std=c++20"}} {
		hosttest.Run(t, nil, need.Program(t, how[0]), slices.Concat(how[1:], hosttest.Strict, []string{"-fsyntax-only", hosttest.Path("bindings/ggpo/ggponet.h")})...)
	}
}
