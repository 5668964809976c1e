// Command wasmguest holds a sound game and many faulty ones, so that the tests
// build and compile only one module.
package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	"unsafe"

	"github.com/tandem/tandem"
	duel "github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/wasmgame"
)

var (
	hoard [][]byte
	count int
)

func init() {
	wasmgame.Export(duel.Name, duel.Version, duel.New)
	wasmgame.Export("toy", "1", replaytest.New)
	wasmgame.Export("ending", "1", replaytest.NewEnding)
	wasmgame.Export("floating", "1", replaytest.NewFloating)
	wasmgame.Export("../toy", "1", replaytest.New)
	wasmgame.Export("patched", "1", replaytest.WrongAt(77))
	wasmgame.Export("picky", "1", func(tandem.Match) (tandem.Game, error) { return nil, errors.New("no such map") })
	wasmgame.Export("wordy", "1", func(tandem.Match) (tandem.Game, error) { return wordy{}, nil })
	wasmgame.Export("spy", "1", spy)
	for name, fault := range map[string]func(){
		"fragile": func() { panic("not OK") },
		"loops": func() {
			for {
			}
		},
		"eats": func() {
			for {
				hoard = append(hoard, make([]byte, 1<<20))
			}
		},
		"traps": func() { count = *(*int)(unsafe.Add(unsafe.Pointer(&count), 1<<30)) },
		"exits": func() {
			fmt.Print(strings.Repeat("OK\x1b[2J", 1<<16))
			os.Exit(0)
		},
	} {
		wasmgame.Export(name, "1", replaytest.Meddled(func(_ *replaytest.Game, t *tandem.Tick) {
			if t.Frame == 5 {
				fault()
			}
		}))
	}
}

// spy tells what it can see of the host.
func spy(tandem.Match) (tandem.Game, error) {
	_, root := os.ReadDir("/")
	_, here := os.ReadDir(".")
	return nil, fmt.Errorf("files %t, variables %d, day %s, random %s",
		root == nil || here == nil, len(os.Environ()), time.Now().Format(time.DateOnly), rand.Text())
}

type wordy struct{ tandem.Game }

func (wordy) FormatCommand(command []byte) string {
	if string(command) == "exit" {
		os.Exit(7)
	}
	return "say " + string(command)
}

func main() {}
