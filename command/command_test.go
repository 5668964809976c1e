package command_test

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/command"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/state"
)

type route struct {
	Name  string
	Queue bool
	Legs  [][]int16
	stops [2]struct{ units []uint32 }
}

// journal is a game that keeps all that its handlers are given.
type journal struct {
	Routes  []route
	Blobs   [][]byte
	Senders []int32
	Skipped int32
}

var (
	registry = command.NewRegistry[*journal]()
	routes   = command.Register(registry, 1, "route", func(j *journal, from tandem.Player, r *route) {
		j.Routes, j.Senders = append(j.Routes, *r), append(j.Senders, int32(from))
	})
	blobs = command.Register(registry, 0x0302, "blob", func(j *journal, from tandem.Player, b *[]byte) {
		j.Blobs, j.Senders = append(j.Blobs, *b), append(j.Senders, int32(from))
	})
	resign = command.Register(registry, 0, "resign", func(*journal, tandem.Player, *struct{}) {})
)

func (j *journal) Step(t *tandem.Tick) { j.Skipped += int32(registry.Dispatch(j, t)) }

func encode[T any](t require.TestingT, kind *command.Kind[T], value T) []byte {
	encoded, err := kind.Encode(value)
	require.NoError(t, err)
	return encoded
}

func tickOf(commands ...[]byte) *tandem.Tick {
	return &tandem.Tick{Inputs: []tandem.Input{{Present: true, Commands: commands}}}
}

func TestTheEncodingIsFixed(t *testing.T) {
	assert.Equal(t, []byte{2, 3, 1, 0, 0, 0, 9}, encode(t, blobs, []byte{9}))
	assert.Equal(t, []byte{0, 0}, encode(t, resign, struct{}{}))
}

func TestCommandsRunByPlayerThenInOrder(t *testing.T) {
	blob := func(b byte) []byte { return encode(t, blobs, []byte{b}) }
	var j journal
	j.Step(&tandem.Tick{Inputs: []tandem.Input{
		{Commands: [][]byte{blob(9), encode(t, routes, route{}), blob(8)}}, {}, {Commands: [][]byte{{7}, blob(7)}},
	}})
	assert.Equal(t, journal{Routes: []route{{}}, Blobs: [][]byte{{9}, {8}, {7}}, Senders: []int32{0, 0, 0, 2}, Skipped: 1}, j)
}

func TestKeptValuesNeverChange(t *testing.T) {
	anyRoute := rapid.Custom(func(t *rapid.T) route {
		r := rapid.Make[struct {
			Name string
			Legs [][]int16
		}]().Draw(t, "route")
		value := route{Name: r.Name, Legs: r.Legs}
		value.stops[1].units = rapid.SliceOf(rapid.Uint32()).Draw(t, "units")
		return value
	})
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(anyRoute, 1, 20).Draw(t, "routes")
		var commands [][]byte
		for _, r := range want {
			commands = append(commands, encode(t, routes, r))
		}
		var kept, spoiled journal
		kept.Step(tickOf(commands...))
		spoiled.Step(tickOf(commands...))
		for _, r := range spoiled.Routes {
			clear(r.stops[1].units[:cap(r.stops[1].units)])
			for _, leg := range r.Legs {
				require.Equal(t, len(leg), cap(leg))
				clear(leg)
			}
		}
		require.Equal(t, want, kept.Routes)
	})
}

func TestGamesShareARegistry(t *testing.T) {
	var games sync.WaitGroup
	for g := range 4 {
		want := bytes.Repeat([]byte{byte(g)}, 100*g+1)
		tick := tickOf(encode(t, blobs, want))
		games.Go(func() {
			var j journal
			for range 500 {
				j.Step(tick)
				j.Blobs[len(j.Blobs)-1][0]++
			}
			want[0]++
			for _, blob := range j.Blobs {
				assert.Equal(t, want, blob)
			}
		})
	}
	games.Wait()
}

func TestDispatchSeldomAllocates(t *testing.T) {
	tick, world := tickOf(encode(t, move, Move{Units: make([]uint16, 20)})), new(World)
	assert.LessOrEqual(t, testing.AllocsPerRun(3, func() {
		for range 1000 {
			world.Step(tick)
		}
	}), 20.0)
}

func TestMistakesAreRefusedAtSetUp(t *testing.T) {
	r := command.NewRegistry[int]()
	handler := func(int, tandem.Player, *bool) {}
	command.Register(r, 1, "stop", handler)
	for want, register := range map[string]func(){
		`id 1 belongs to "stop"`:   func() { command.Register(r, 1, "go", handler) },
		"the name belongs to id 1": func() { command.Register(r, 2, "stop", handler) },
		"one printable word":       func() { command.Register(r, 2, "a\nb", handler) },
		"handler is nil":           func() { command.Register[int, bool](r, 2, "go", nil) },
		"Speed":                    func() { command.Register(r, 2, "go", func(int, tandem.Player, *struct{ Speed float64 }) {}) },
		"limit of 65536":           func() { command.Register(r, 2, "go", func(int, tandem.Player, *[1 << 16]byte) {}) },
	} {
		var cause any
		func() {
			defer func() { cause = recover() }()
			register()
		}()
		assert.Contains(t, fmt.Sprint(cause), want)
	}
	assert.Equal(t, "unknown command (020001)", r.Format([]byte{2, 0, 1}))
}

func TestTheSizeLimit(t *testing.T) {
	const maxBlob = tandem.MaxCommand - 6
	assert.Len(t, encode(t, blobs, make([]byte, maxBlob)), tandem.MaxCommand)
	var limit *tandem.LimitError
	require.ErrorAs(t, blobs.Submit(nil, 0, make([]byte, maxBlob+1)), &limit)
	assert.Equal(t, tandem.MaxCommand+1, limit.Got)
}

func TestFormat(t *testing.T) {
	r := route{Name: "a\x1b]", Queue: true, Legs: [][]int16{{1, -2}, nil, {3}}}
	for want, encoded := range map[string][]byte{
		`route Name="a\x1b]" Queue=true Legs[0]=[1 -2] Legs[1]=[] Legs[2]=[3] stops[0].units=[] stops[1].units=[]`: encode(t, routes, r),

		"blob [1 2]":                encode(t, blobs, []byte{1, 2}),
		"resign":                    {0, 0},
		"malformed resign (000001)": {0, 0, 1},
		"unknown command (empty)":   nil,
		"unknown command (" + strings.Repeat("ff", 32) + "... of 99 bytes)": bytes.Repeat([]byte{0xff}, 99),
	} {
		assert.Equal(t, want, registry.Format(encoded))
	}
}

func TestEveryPeerSkipsWhatTheGameCannotParse(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	network := netsim.New(seed, netsim.Link{Delay: 60 * time.Millisecond, Loss: 0.1})
	match := tandem.Match{Rate: 20, Seats: []tandem.PeerID{0, 1, 2}}
	var journals [3]journal
	var sessions [3]*lockstep.Session
	for p := range sessions {
		game, err := state.Game(&journals[p])
		require.NoError(t, err)
		sessions[p], err = lockstep.New(game, lockstep.Config{Match: match, Transport: network.Endpoint(match.Seats[p])})
		require.NoError(t, err)
	}
	big := bytes.Repeat([]byte{5}, 2500)
	good := encode(t, blobs, big)
	bad := [][]byte{{}, {1}, {9, 9}, good[:len(good)-1], append(bytes.Clone(good), 0), {2, 3, 0xfe, 0xff, 0xff, 0xff}}
	require.NoError(t, blobs.Submit(sessions[1], 1, big))
	for _, raw := range bad {
		require.NoError(t, sessions[1].Submit(1, raw))
	}
	require.NoError(t, blobs.Submit(sessions[1], 1, []byte{6}))
	require.Error(t, blobs.Submit(sessions[1], 2, nil), "a peer cannot speak for another's seat")
	for range 200 {
		network.Advance(time.Second / 20)
		for _, s := range sessions {
			require.NoError(t, s.Update(network.Now()))
			for _, event := range s.Events() {
				require.NotContains(t, []tandem.EventKind{tandem.Desync, tandem.Left}, event.Kind)
			}
		}
	}
	for p, j := range journals {
		assert.Equal(t, journal{Blobs: [][]byte{big, {6}}, Senders: []int32{1, 1}, Skipped: int32(len(bad))}, j)
		assert.Greater(t, sessions[p].Confirmed(), tandem.Frame(150))
	}
}

// FuzzDispatch holds that a command is skipped, or has exactly one encoding.
func FuzzDispatch(f *testing.F) {
	f.Add(encode(f, routes, route{Name: "north", Legs: [][]int16{{1}, {}}}))
	f.Add(encode(f, blobs, []byte{1, 2}))
	f.Add([]byte{1, 0, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, raw []byte) {
		var j journal
		j.Step(tickOf(raw))
		text := registry.Format(raw)
		require.False(t, strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }), "%q", text)
		require.Equal(t, j.Skipped == 1, strings.HasPrefix(text, "unknown") || strings.HasPrefix(text, "malformed"))
		for _, r := range j.Routes {
			require.Equal(t, raw, encode(t, routes, r))
		}
		for _, b := range j.Blobs {
			require.Equal(t, raw, encode(t, blobs, b))
		}
	})
}

func BenchmarkDispatch(b *testing.B) {
	tick, world := tickOf(encode(b, move, Move{Units: make([]uint16, 20)})), new(World)
	b.ReportAllocs()
	for b.Loop() {
		world.Step(tick)
	}
}
