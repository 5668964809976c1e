package main

// #include "border.h"
import "C"

import (
	"time"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/gamecall/abi"
	"github.com/tandem/tandem/internal/gamecall/wasmhost"
	"github.com/tandem/tandem/internal/limit"
)

var modules = kind[*module]{name: "module"}

// module is a Go game that C drives.
type module struct {
	turnstile
	guest   *wasmhost.Trusted
	game    tandem.Game // nil until it has started
	players int

	inputs []tandem.Input
	state  []byte
	saved  loan
}

func (m *module) close() error {
	m.saved.renew()
	m.guest.Close()
	return nil
}

// play runs some of the game's code, whose refusals and panics are its own.
func (m *module) play(call func() error) error {
	if m.game == nil {
		return errorf(C.TANDEM_ERROR_NOT_NOW, "the module's game has not started")
	}
	return blame(C.TANDEM_ERROR_GAME, gamecall.Guard(call))
}

//export goModuleOpen
func goModuleOpen(path *C.char, out *id) result {
	return modules.open(out, func() (*module, error) {
		config := wasmhost.Defaults()
		config.Module = C.GoString(path)
		guest, err := wasmhost.OpenTrusted(config)
		if err != nil {
			return nil, codedError{C.TANDEM_ERROR_FILE, err}
		}
		return &module{guest: guest}, nil
	})
}

//export goModuleStart
func goModuleStart(of id, theirs *C.tandem_match) result {
	return modules.call(of, func(m *module) error {
		match, err := readMatch(theirs, false)
		if err != nil {
			return blameArguments(err)
		}
		m.players = len(match.Seats)
		if m.game, err = abi.NewGame(m.guest, match); is[*abi.UnknownError](err) {
			return errorf(C.TANDEM_ERROR_MISMATCH, "the match is of %q version %q, but %w", match.Game, match.Version, err)
		}
		return blame(C.TANDEM_ERROR_GAME, err)
	})
}

func (m *module) readTick(theirs *C.tandem_tick) (tandem.Tick, error) {
	t, err := read("tick", theirs)
	if err != nil {
		return tandem.Tick{}, err
	}
	var f fields
	f.note(limit.Within("number of players", int(t.players), m.players, m.players))
	inputs, err := borrow("inputs", t.inputs, t.players, tandem.MaxPlayers)
	f.note(err)
	if t.frame < 0 || t.elapsed_ns < 0 || time.Duration(t.elapsed_ns) > tandem.MaxElapsed {
		f.note(badArgument("the tick's frame is %d, and its elapsed time %d ns", t.frame, t.elapsed_ns))
	}
	m.inputs = m.inputs[:0]
	for i := range inputs {
		in := &inputs[i]
		held, err := borrowBytes("held input", &in.held)
		f.note(err)
		f.note(limit.Within("length of the held input", len(held), 0, tandem.MaxInput))
		var commands [][]byte
		if in.command_count != 0 {
			theirs, err := borrow("commands", in.commands, in.command_count, tandem.MaxWaitingCommands)
			f.note(err)
			for j := range theirs {
				command, err := borrowBytes("command", &theirs[j])
				f.note(err)
				f.note(limit.Within("length of a command", len(command), 0, tandem.MaxCommand))
				commands = append(commands, command)
			}
		}
		m.inputs = append(m.inputs, gamecall.Input(in.present != 0, held, commands))
	}
	tick := gamecall.Tick(tandem.Frame(t.frame), m.inputs, nil)
	tick.Elapsed = time.Duration(t.elapsed_ns)
	return tick, f.err
}

//export goModuleStep
func goModuleStep(of id, theirs *C.tandem_tick) result {
	return modules.call(of, func(m *module) error {
		defer func() { clear(m.inputs) }() // they point to the caller's memory
		return m.play(func() error {
			tick, err := m.readTick(theirs)
			if err == nil {
				m.game.Step(&tick)
			}
			return err
		})
	})
}

//export goModuleSave
func goModuleSave(of id, out *C.tandem_bytes) result {
	return modules.call(of, func(m *module) error {
		return m.play(func() error {
			return put("state", out, func() (C.tandem_bytes, error) {
				m.state = m.game.AppendState(m.state[:0])
				return m.saved.renew().bytes(m.state), nil
			})
		})
	})
}

//export goModuleLoad
func goModuleLoad(of id, data unsafe.Pointer, length C.size_t) result {
	return withData(&modules, of, "state", data, length, func(m *module, state []byte) error {
		return m.play(func() error { return m.game.LoadState(state) })
	})
}

//export goModuleOver
func goModuleOver(of id, out *C.int32_t) result {
	return modules.call(of, func(m *module) error {
		return m.play(func() error {
			return put("answer", out, func() (C.int32_t, error) { return flag(m.game.(tandem.Finisher).Over()), nil })
		})
	})
}

//export goModuleRank
func goModuleRank(of id, player C.int32_t, out *C.int32_t) result {
	return modules.call(of, func(m *module) error {
		return m.play(func() error {
			return put("place", out, func() (C.int32_t, error) {
				if err := limit.Within("player", int(player), 0, m.players-1); err != nil {
					return 0, err
				}
				place, err := nth(m.game.(tandem.Ranker).Ranks(), player)
				return C.int32_t(place), err
			})
		})
	})
}

//export goModuleClose
func goModuleClose(of id) result { return modules.close(of) }
