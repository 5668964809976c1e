package main

// #include "border.h"
import "C"

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/turn"
)

// game is a tandem_game as a [tandem.Game]. It has every optional interface, and for a function
// that is NULL gives the answer that a game without that interface is taken to give.
//
// Once a function has failed, none is called again.
type game struct {
	caller  *C.border_caller
	memory  array[C.border_caller]
	players int

	failure error
	// unsaved means that a state was asked for after the failure, so a recording ends on a wrong hash.
	unsaved bool

	// What came with the last Step, until the state changes.
	stepped bool
	ahead   []byte // the state, or nil
	// saves is whether the last Step was followed by a save, and so whether the next is likely to be.
	saves     bool
	stateSize int

	inputs   array[C.tandem_input]
	commands array[C.tandem_bytes]
	data     array[byte]
}

// gameStopped unwinds a session from inside a game that has failed, before anything that
// the game has left behind can be hashed, recorded or sent.
type gameStopped struct{ error }

// inexactGame is a [tandem.Inexact].
type inexactGame struct{ *game }

func (inexactGame) Inexact() {}

// newGame copies a caller's game. It must be freed.
func newGame(theirs *C.tandem_game) (*game, error) {
	g := new(game)
	g.caller = &g.memory.first(1)[0]
	callbacks := &g.caller.game
	err := readInto(callbacks, "game", theirs)
	if err == nil && (callbacks.step == nil || callbacks.save == nil || callbacks.load == nil) {
		err = badArgument("the game needs step, save and load")
	}
	if err != nil {
		g.free()
		return nil, err
	}
	return g, nil
}

func (g *game) free() {
	C.free(unsafe.Pointer(g.caller.effects))
	g.caller = nil
	g.memory.free()
	g.inputs.free()
	g.commands.free()
	g.data.free()
}

// complaint returns what the function that has just run gave to tandem_fail.
func (g *game) complaint(function string) error {
	if g.caller.failed == 0 {
		return nil
	}
	g.caller.failed = 0
	return errorf(C.TANDEM_ERROR_GAME, "the game's %s failed: %s", function, C.GoString(&g.caller.message[0]))
}

func (g *game) check(function string) {
	if g.caller.failed != 0 {
		g.stop(g.complaint(function))
	}
}

func (g *game) stop(cause error) {
	g.failure = cause
	panic(gameStopped{cause})
}

// start is the newGame of a session or a replay.
func (g *game) start(match tandem.Match) (tandem.Game, error) {
	g.players, g.stepped, g.ahead = len(match.Seats), false, nil
	if g.caller.game.start != nil && g.failure == nil {
		var l loan
		defer l.renew()
		m := l.match(match)
		C.border_start(g.caller, &m)
		g.failure = g.complaint("start")
	}
	if g.caller.game.inexact != 0 {
		return inexactGame{g}, g.failure
	}
	return g, g.failure
}

func (g *game) Step(t *tandem.Tick) {
	if g.failure != nil {
		g.stop(g.failure)
	}
	g.show(t)
	saves := g.saves && g.stateSize <= C.BORDER_SMALL_STATE
	size := C.border_step(C.uintptr_t(uintptr(unsafe.Pointer(g.caller))), flag(saves))
	if g.caller.failed != 0 {
		g.check(C.GoString(g.caller.last_called))
	}
	g.stepped, g.saves, g.ahead = true, false, nil
	if saves && size <= C.BORDER_SMALL_STATE {
		g.ahead = memoryOf(&g.caller.small_state)[:size]
	}
	for _, e := range unsafe.Slice(g.caller.effects, g.caller.effect_count) {
		t.Emit(tandem.Effect{Kind: int32(e.kind), ID: int32(e.id), Args: [3]int32{int32(e.args[0]), int32(e.args[1]), int32(e.args[2])}})
	}
}

// show copies a tick to C's memory.
func (g *game) show(t *tandem.Tick) {
	size, count := 0, 0
	for i := range t.Inputs {
		in := &t.Inputs[i]
		size, count = size+len(in.Data), count+len(in.Commands)
		for _, command := range in.Commands {
			size += len(command)
		}
	}
	// One more of each, so that a pointer to none is still one into the array.
	inputs, commands, data := g.inputs.first(len(t.Inputs)), g.commands.first(count+1), g.data.first(size+1)
	place := func(to *C.tandem_bytes, from []byte) {
		to.data, to.length = address(data), C.size_t(len(from))
		data = data[copy(data, from):]
	}
	for i := range t.Inputs {
		in, shown := &t.Inputs[i], &inputs[i]
		place(&shown.held, in.Data)
		shown.commands, shown.command_count, shown.present = &commands[0], C.int32_t(len(in.Commands)), flag(in.Present)
		for _, command := range in.Commands {
			place(&commands[0], command)
			commands = commands[1:]
		}
	}
	tick := &g.caller.tick
	tick.size, tick.players, tick.inputs = C.sizeof_tandem_tick, C.int32_t(len(inputs)), unsafe.SliceData(inputs)
	tick.frame, tick.elapsed_ns = C.int64_t(t.Frame), C.int64_t(t.Elapsed)
}

func (g *game) AppendState(dst []byte) []byte {
	g.saves = true
	switch ahead := g.ahead; {
	case g.failure != nil:
		g.unsaved = true
		return dst
	case ahead != nil:
		g.ahead = nil
		return append(dst, ahead...)
	}
	state := g.collect("save", slices.Grow(dst, g.stateSize), func(room []byte) C.size_t {
		return C.border_save(g.caller, address(room), C.size_t(len(room)))
	})
	g.stateSize = len(state) - len(dst)
	return state
}

// collect appends what a function such as save writes, giving it more room once if it asks.
func (g *game) collect(function string, dst []byte, write func(room []byte) C.size_t) []byte {
	dst = slices.Grow(dst, 1) // memcpy must not be given NULL
	for asked := false; ; asked = true {
		room := dst[len(dst):cap(dst)]
		size := write(room)
		g.check(function)
		switch {
		case size > tandem.MaxState:
			g.stop(&tandem.LimitError{What: "length that the game's " + function + " returned", Got: int(size), Max: tandem.MaxState})
		case int(size) <= len(room):
			return dst[:len(dst)+int(size)]
		case asked:
			g.stop(errorf(C.TANDEM_ERROR_GAME, "the game's %s was given the room that it asked for, and asked for more", function))
		}
		dst = slices.Grow(dst, int(size))
	}
}

func (g *game) LoadState(src []byte) error {
	if g.failure != nil {
		return g.failure
	}
	g.stepped, g.ahead = false, nil
	if len(src) == 0 {
		src = memoryOf(&g.caller.small_state)[:0] // not NULL
	}
	C.border_load(g.caller, address(src), C.size_t(len(src)))
	return g.complaint("load")
}

// input is a Config's Input.
func (g *game) input(p tandem.Player, f tandem.Frame, dst []byte) []byte {
	if g.caller.game.input == nil || g.failure != nil {
		return dst
	}
	size := C.border_input(C.uintptr_t(uintptr(unsafe.Pointer(g.caller))), C.int32_t(p), C.int64_t(f))
	if g.check("input"); size > tandem.MaxInput {
		g.stop(&tandem.LimitError{What: "length that the game's input returned", Got: int(size), Max: tandem.MaxInput})
	}
	return append(dst, memoryOf(&g.caller.held)[:size]...)
}

func (g *game) Over() bool {
	switch {
	case g.caller.game.over == nil || g.failure != nil:
		return false
	case g.stepped:
		return g.caller.over != 0
	}
	defer g.check("over")
	return C.border_over(g.caller) != 0
}

func (g *game) Ranks() (ranks []int) {
	for p := 0; p < g.players && g.caller.game.rank != nil && g.failure == nil; p++ {
		ranks = append(ranks, int(C.border_rank(g.caller, C.int32_t(p))))
		if g.check("rank"); ranks[p] < 0 {
			return nil
		}
	}
	return ranks
}

func (g *game) ToMove(p tandem.Player) bool {
	if g.caller.game.to_move == nil || g.failure != nil {
		return true
	}
	defer g.check("to_move")
	return C.border_to_move(g.caller, C.int32_t(p)) != 0
}

func (g *game) Phase() turn.Phase {
	if g.caller.game.turn_phase == nil || g.failure != nil {
		return turn.Planning
	}
	phase := C.border_turn_phase(g.caller)
	if g.check("turn_phase"); phase < C.TANDEM_TURN_PLANNING || phase > C.TANDEM_TURN_CLEAN_UP {
		g.stop(codedError{C.TANDEM_ERROR_GAME, errors.New("the game's turn_phase returned no TANDEM_TURN_ value")})
	}
	return turn.Phase(phase)
}

func (g *game) view(p tandem.Player, dst []byte) []byte {
	if g.failure != nil {
		return dst
	}
	return g.collect("view", dst, func(room []byte) C.size_t {
		return C.border_view(g.caller, C.int32_t(p), address(room), C.size_t(len(room)))
	})
}

func (g *game) allowCommand(p tandem.Player, command []byte) bool {
	if g.caller.game.allow_command == nil || g.failure != nil {
		return true
	}
	defer g.check("allow_command")
	return C.border_allow_command(g.caller, C.int32_t(p), address(command), C.size_t(len(command))) != 0
}

func (g *game) snapshot(f tandem.Frame) {
	if g.caller.game.snapshot != nil && g.failure == nil {
		C.border_snapshot(g.caller, C.int64_t(f))
		g.check("snapshot")
	}
}
