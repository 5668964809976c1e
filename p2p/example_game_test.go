//go:build !js

package p2p_test

import (
	"fmt"
	"log"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/signal"
	"github.com/tandem/tandem/state"
)

// fight is the game of ExampleLobby.
type fight struct {
	Seed         uint64
	Blows, Steps int32
}

func (f *fight) Step(t *tandem.Tick) {
	f.Blows += int32(len(t.Inputs[0].Data) - len(t.Inputs[1].Data))
	f.Steps++
}

func (f *fight) Over() bool { return f.Steps == 30 }

// choice is what a person has just done in the menu.
type choice struct {
	character, line   string
	accepts, declines bool
}

// app stands in for a front end, and a script for the person at it.
type app struct {
	name     string
	script   []choice // one on each frame with an opponent and a spectator, until a match
	diary    *[]string
	room     string
	waits    bool // for the match that it has accepted
	requeued bool
	cast     []p2p.Profile // of a match that has yet to be drawn
	fights   int           // that have begun
}

func (a *app) note(format string, args ...any) {
	*a.diary = append(*a.diary, a.name+" "+fmt.Sprintf(format, args...))
}

func (a *app) check(err error) {
	if err != nil {
		log.Fatal(a.name, ": ", err)
	}
}

func (a *app) newFight(seed uint64, cast []p2p.Profile) tandem.Game {
	game, err := state.Game(&fight{Seed: seed})
	a.check(err)
	a.cast, a.waits = cast, false
	return game
}

func (a *app) readPad(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
	return append(dst, a.name[:f%2]...)
}

func (a *app) drawSearch(int) { a.requeued = a.room != "" }

func (a *app) drawFight() {
	if a.cast != nil && a.name == "Eve" {
		picks := []string{string(a.cast[0].Payload), string(a.cast[1].Payload)}
		slices.Sort(picks) // the queue deals the seats
		a.note("watches %s against %s", picks[0], picks[1])
	}
	if a.cast != nil {
		a.cast, a.fights = nil, a.fights+1
	}
}

func (a *app) drawChat(messages []p2p.Message) {
	for _, m := range messages {
		if a.name == "Eve" {
			a.note("reads %s: %s", m.Name, m.Text)
		}
	}
}

func (a *app) drawMenu(room string, members []p2p.Member) (next choice) {
	has := func(name string) bool {
		return slices.ContainsFunc(members, func(m p2p.Member) bool { return m.Name == name })
	}
	if a.name == "Ada" && room != a.room {
		if has("Mal") {
			a.note("declines Mal")
			next.declines = true
		} else {
			a.note("accepts Bo")
		}
	}
	if a.room = room; has("Eve") && len(a.script) > 0 && !a.waits {
		next, a.script = a.script[0], a.script[1:]
		a.waits = next.accepts
	}
	return next
}

// playEvening runs four people's games on one loop, and returns what two of them saw.
func playEvening(connect func(*app, p2p.Config) (frame func(time.Time), lobby *p2p.Lobby)) (diary []string) {
	rooms, err := signal.New(signal.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer rooms.Close()
	server := httptest.NewServer(rooms)
	defer server.Close()

	frames := map[*app]func(time.Time){}
	start := func(name string, config p2p.Config, script ...choice) (*app, *p2p.Lobby) {
		a := &app{name: name, script: script, diary: &diary}
		config.Server, config.Name = server.URL, name
		frame, lobby := connect(a, config)
		frames[a] = frame
		return a, lobby
	}
	ticks := time.Tick(time.Second / 60)
	until := func(done func() bool) {
		for !done() {
			now := <-ticks
			for _, frame := range frames {
				frame(now)
			}
		}
	}
	quick, ready := p2p.Config{Quick: &p2p.Quick{}}, choice{accepts: true}

	ada, adas := start("Ada", quick, choice{character: "knight"}, choice{line: "good luck"}, ready, choice{character: "archer"}, ready)
	defer adas.Close()
	mal, mals := start("Mal", quick)
	until(func() bool { return ada.requeued })
	delete(frames, mal)
	_ = mals.Close()
	bo, bos := start("Bo", quick, choice{character: "monk"}, ready, choice{line: "again?"}, ready)
	defer bos.Close()
	until(func() bool { return bo.room != "" })
	eve, eves := start("Eve", p2p.Config{Room: bo.room, Role: p2p.Watching})
	defer eves.Close()
	until(func() bool { return eve.fights == 2 })
	return diary
}
