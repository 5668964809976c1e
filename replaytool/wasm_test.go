package replaytool

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	duel "github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/internal/gamecall/wasmhost"
	"github.com/tandem/tandem/internal/testkit/replaytest"
)

// wasmBench is a folder with the test guest in it.
type wasmBench struct{ dir, guest, cache string }

func (b wasmBench) write(t *testing.T, name string, content []byte) string {
	path := filepath.Join(b.dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func (b wasmBench) record(t *testing.T, game string) string {
	return b.write(t, "match.rep", replaytest.Script{Game: game, To: 2000}.Record())
}

// run requires an exit code of a tool with only "patched" built in, which is sound there.
func (b wasmBench) run(t *testing.T, code int, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	// The time limit is one that a loaded machine cannot reach; a later flag overrides it.
	args = slices.Insert(args, 1, "--cache", b.cache, "--call-timeout", "2m")
	got := Run(args, &out, &out, Game{Name: "patched", Version: "1", New: replaytest.New})
	require.Equal(t, code, got, out.String())
	assert.Regexp(t, `^[ -~\n]*$`, out.String())
	if code != 0 {
		assert.NotContains(t, out.String(), "OK")
		assert.Less(t, out.Len(), 1000)
		assert.Equal(t, code == 1, bytes.Contains(out.Bytes(), []byte("diverge")), out.String())
	}
	return out.String()
}

func TestWasmGames(t *testing.T) {
	b := wasmBench{dir: t.TempDir(), cache: t.TempDir()}
	b.guest = filepath.Join(b.dir, "toy-1.wasm")
	build := exec.Command("go", "build", "-buildmode=c-shared", "-o", b.guest, "./testdata/wasmguest")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	out, err := build.CombinedOutput()
	require.NoError(t, err, string(out))

	t.Run("verdicts", b.testVerdicts)
	t.Run("relayed", b.testRelayed)
	t.Run("served", b.testServed)
	t.Run("isolation", b.testIsolation)
	t.Run("folder", b.testFolder)
	t.Run("names", b.testNames)
}

func (b wasmBench) testRelayed(t *testing.T) {
	file, finalHash := replaytest.Relayed{To: 150, HashEvery: 7, Edit: replaytest.LiesFrom(40)}.Record()
	path := b.write(t, "relay.rep", file)
	out := b.run(t, 0, "verify", "--game", b.guest, path)
	for _, want := range []string{formatHash(finalHash), "the match reached its end", "peer 1 differs"} {
		assert.Contains(t, out, want)
	}
	assert.Contains(t, b.run(t, 0, "state", "--game", b.guest, path), "after frame 99,")
}

func (b wasmBench) testServed(t *testing.T) {
	for says, script := range map[string]replaytest.Served{"verified": {}, "trusted": {Snapshots: 4, Error: 0.5}} {
		script.To, script.Elapsed = 60, replaytest.Uneven
		file, _ := script.Record()
		path := b.write(t, "served.rep", file)
		assert.Regexp(t, says+`: .* 60 frames \(15s\)`, b.run(t, 0, "verify", "--game", b.guest, path))
		assert.Contains(t, b.run(t, 0, "state", "--game", b.guest, path), "after frame 59,")
	}
}

func (b wasmBench) testVerdicts(t *testing.T) {
	for _, c := range []struct {
		game  string
		code  int
		says  string
		flags []string
	}{
		{"toy", 0, "verified", nil},
		{"patched", 1, "at frame 77; 77 frames", nil},
		{"fragile", 1, "at frame 5: it panicked: not O", nil},
		{"picky", 2, "no such map", nil},
		{"other", 5, `toy-1.wasm has "duel" version "1"`, nil},
		{"loops", 2, "time limit of 500ms for one call", []string{"--call-timeout=500ms"}},
		{"toy", 2, "time limit of 1ns for one replay", []string{"--timeout=1ns"}},
		{"eats", 2, "on frame 5 it went over the memory limit of 64 MiB", []string{"--memory=64"}},
		{"toy", 2, "memory limit of 1 MiB", []string{"--memory=1"}},
		{"traps", 2, "out of bounds memory access", nil},
		{"exits", 2, `exited with code 0 after printing "O\x4b\x1b[2J`, nil},
	} {
		args := append([]string{"verify", "--game", b.guest, b.record(t, c.game)}, c.flags...)
		assert.Contains(t, b.run(t, c.code, args...), c.says)
	}
	eventful := replaytest.Eventful().Record()
	late := b.write(t, "late.rep", replaytest.Script{From: 60, To: 120}.Record())
	sparse := b.write(t, "sparse.rep", replaytest.Script{HashEvery: 7, To: 100}.Record())
	b.run(t, 0, "verify", "--game", b.guest, b.write(t, "good.rep", eventful), late, sparse)
	b.run(t, 4, "verify", "--game", b.guest, b.write(t, "cut.rep", eventful[:len(eventful)-1]))
	b.run(t, 3, "verify", "--game", b.guest, b.write(t, "long.rep", append(eventful, 0)))
	claim := replaytest.Records(slices.Clone(eventful))
	claim[3] = replaytest.Record(claim[3][0])
	binary.LittleEndian.PutUint32(claim[3][1:], math.MaxUint32)
	assert.Contains(t, b.run(t, 3, "verify", "--game", b.guest, b.write(t, "claim.rep", replaytest.Seal(claim))), "claims 4294967295 bytes")
	// This is more than the child is sent at once.
	large := replaytest.Script{To: 9, Orders: map[tandem.Frame][][]byte{1: slices.Repeat([][]byte{make([]byte, tandem.MaxCommand)}, 3)}}
	b.run(t, 0, "verify", "--game", b.guest, b.write(t, "large.rep", large.Record()))
}

func (b wasmBench) testIsolation(t *testing.T) {
	spy := b.record(t, "spy")
	seen := b.run(t, 2, "verify", "--game", b.guest, spy)
	assert.Contains(t, seen, "files false, variables 0, day 2022-01-01")
	assert.Equal(t, seen, b.run(t, 2, "verify", "--game", b.guest, spy))
}

func (b wasmBench) testFolder(t *testing.T) {
	b.run(t, 0, "verify", "--games", b.dir, b.record(t, "toy"))
	b.run(t, 0, "verify", "--games", b.dir, b.record(t, "patched"))

	inner := filepath.Dir(b.write(t, "inner/readme", nil))
	for _, name := range []string{`..\toy`, filepath.Join(b.dir, "toy"), hostileName, "../toy"} {
		b.run(t, 5, "verify", "--games", inner, b.record(t, name))
	}
	climber := b.record(t, "../toy")
	assert.Contains(t, b.run(t, 5, "verify", "--games", inner, climber), "has no ..%2Ftoy-1.wasm")
	require.NoError(t, os.Link(b.guest, filepath.Join(inner, "..%2Ftoy-1.wasm")))
	b.run(t, 0, "verify", "--games", inner, climber)
}

func (b wasmBench) testNames(t *testing.T) {
	orders := map[tandem.Frame][][]byte{5: {[]byte("hello\x1b"), []byte("exit"), []byte("after")}}
	wordy := b.write(t, "wordy.rep", replaytest.Script{Game: "wordy", To: 9, Orders: orders}.Record())
	assert.Regexp(t, `command: say hello\\x1b\n.*exited with code 7\)\n.*command: "after"`, b.run(t, 0, "dump", "--game", b.guest, wordy))
	b.run(t, 0, "report", "--game", b.guest, wordy)
	// The game fails its check, which must not cost the words.
	assert.Regexp(t, `Diverged.* say hello\x{fffd} .*exited with code 7\) .* "after"`, textOfPage(t, wordy+".html"))

	config := wasmhost.Config{Module: b.guest, Cache: b.cache, MemoryMiB: 64, CallTime: time.Minute, TotalTime: time.Minute}
	newGame, finish := (&tool{wasm: wasmOptions{Config: config}}).openGame()
	fields := func(newGame func(tandem.Match) (tandem.Game, error)) []tandem.Field {
		game, err := newGame(tandem.Match{Game: duel.Name, Version: duel.Version, Seed: 1 << 63, Rate: 60, Seats: []tandem.PeerID{0, 1}})
		require.NoError(t, err)
		inspector, ok := tandem.As[tandem.Inspector](game)
		require.True(t, ok)
		return slices.Collect(inspector.Fields(game.AppendState(nil), 0))
	}
	assert.Equal(t, fields(duel.New), fields(newGame))
	assert.NoError(t, finish(nil))
}

// tinyModule has a game's exports, with the given code for starting up and for serving.
func tinyModule(startName string, start, serve []byte) []byte {
	sized := func(parts ...[]byte) []byte {
		body := slices.Concat(parts...)
		return append([]byte{byte(len(body))}, body...)
	}
	section := func(id byte, parts ...[]byte) []byte { return append([]byte{id}, sized(parts...)...) }
	export := func(name string, kind, index byte) []byte { return append(sized([]byte(name)), kind, index) }
	function := func(code []byte) []byte { return sized([]byte{0}, code, []byte{0x0b}) }
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		section(1, []byte{3, 0x60, 0, 0, 0x60, 1, 0x7f, 1, 0x7f, 0x60, 1, 0x7f, 1, 0x7e}),
		section(3, []byte{3, 0, 1, 2}),
		section(5, []byte{1, 0, 1}),
		section(7, []byte{4}, export(startName, 0, 0), export("tandem_v1_reserve", 0, 1), export("tandem_v1_serve", 0, 2), export("memory", 2, 0)),
		section(10, []byte{3}, function(start), function([]byte{0x41, 0}), function(serve)))
}

func TestWasmModulesThatAreNoGames(t *testing.T) {
	b := wasmBench{dir: t.TempDir()}
	var (
		loop, trap, recurse = []byte{0x03, 0x40, 0x0c, 0, 0x0b}, []byte{0}, []byte{0x10, 0}
		noReply, hugeReply  = []byte{0x42, 0}, []byte{0x42, 0x7f}
		farReply            = []byte{0x42, 0x80, 0x80, 0x20}
	)
	match := b.record(t, "toy")
	for says, module := range map[string][]byte{
		"not WebAssembly":         []byte("#!/bin/sh\n"),
		"no valid WebAssembly":    tinyModule("_initialize", nil, noReply)[:40],
		"not a Tandem game":       []byte("\x00asm\x01\x00\x00\x00"),
		"add -buildmode=c-shared": tinyModule("_start", nil, noReply),
		"on starting up":          tinyModule("_initialize", trap, noReply),
		"stack overflow":          tinyModule("_initialize", recurse, noReply),
		"malformed":               tinyModule("_initialize", nil, noReply),
		"4294967295 bytes":        tinyModule("_initialize", nil, hugeReply),
		"outside its memory":      tinyModule("_initialize", nil, farReply),
	} {
		assert.Contains(t, b.run(t, 2, "verify", "--game", b.write(t, "game.wasm", module), match), says)
	}
	stuck := b.write(t, "game.wasm", tinyModule("_initialize", loop, noReply))
	assert.Contains(t, b.run(t, 2, "verify", "--game", stuck, "--call-timeout=100ms", match), "time limit of 100ms")
}

func TestWasmFlagsAreChecked(t *testing.T) {
	b := wasmBench{dir: t.TempDir()}
	match := b.record(t, "patched")
	for flag, says := range map[string]string{
		"--game=": "--game is empty", "--game=none.wasm": "none.wasm", "--game=" + b.dir: "use --games", "--games=none": "--games: ",
		"--memory=0": "1 to 2047", "--memory=2048": "1 to 2047", "--timeout=0": "above 0",
	} {
		assert.Contains(t, b.run(t, 2, "verify", flag, match), says)
	}
}
