package replaytool

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall/abi"
	"github.com/tandem/tandem/internal/gamecall/wasmhost"
)

// maxMemoryMiB keeps a guest's memory within an int on every platform.
const maxMemoryMiB = 2047

// wasmOptions say where games are found that are not built in, and how they run.
type wasmOptions struct {
	wasmhost.Config // its Module is that of --game
	folder          string
	files           []os.DirEntry // in folder
}

// addWasmFlags gives the flags to every command under root.
func (t *tool) addWasmFlags(root *cobra.Command) {
	w, flags, usual := &t.wasm, root.PersistentFlags(), wasmhost.Defaults()
	flags.StringVar(&w.Module, "game", "", "run the game in `FILE.wasm`, and no other")
	flags.StringVar(&w.folder, "games", "", "find games that are not built in as `DIR`/NAME-VERSION.wasm")
	flags.IntVar(&w.MemoryMiB, "memory", usual.MemoryMiB, "the most `MiB` that a wasm game may use")
	flags.DurationVar(&w.CallTime, "call-timeout", usual.CallTime, "the longest that a wasm game may take to start, or over one frame")
	flags.DurationVar(&w.TotalTime, "timeout", usual.TotalTime, "the longest that a wasm game may take over one replay")
	flags.StringVar(&w.Cache, "cache", usual.Cache, "keep compiled wasm games in `DIR`, or nowhere if it is empty")
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		// An unset variable in a script must not fall back to a game that is built in.
		for _, name := range []string{"game", "games"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return fmt.Errorf("--%s is empty", name)
			}
		}
		return w.prepare()
	}
}

func (w *wasmOptions) prepare() (err error) {
	switch {
	case w.MemoryMiB < 1 || w.MemoryMiB > maxMemoryMiB:
		return fmt.Errorf("--memory is %d, but must be 1 to %d MiB", w.MemoryMiB, maxMemoryMiB)
	case w.CallTime <= 0 || w.TotalTime <= 0:
		return errors.New("--timeout and --call-timeout must be above 0")
	case w.Module != "" && w.folder != "":
		return errors.New("--game and --games cannot be used together")
	case w.Module != "":
		if info, err := os.Stat(w.Module); err != nil {
			return fmt.Errorf("--game: %w", err)
		} else if info.IsDir() {
			return fmt.Errorf("--game needs a file; for the folder %s, use --games", w.Module)
		}
	case w.folder != "":
		w.files, err = os.ReadDir(w.folder)
		if err != nil {
			return fmt.Errorf("--games: %w", err)
		}
	}
	return nil
}

// missingGame is errNoGame, with what was needed and what there is.
type missingGame struct {
	match tandem.Match
	has   string
}

func (m missingGame) Is(target error) bool { return target == errNoGame }

func (m missingGame) Error() string {
	return fmt.Sprintf("it needs %s, and %s", gameName(m.match.Game, m.match.Version), m.has)
}

// moduleFor compares a match's names with the folder's listing. No path is made
// from them, so none can lead out of the folder.
func (t *tool) moduleFor(match tandem.Match) (string, error) {
	w := &t.wasm
	if w.Module != "" {
		return w.Module, nil
	}
	if w.folder == "" {
		return "", missingGame{match, "this tool has " + t.gameNames() + "; --game FILE.wasm gives it another"}
	}
	name := url.PathEscape(match.Game) + "-" + url.PathEscape(match.Version) + ".wasm"
	i := slices.IndexFunc(w.files, func(file os.DirEntry) bool { return file.Name() == name })
	if i < 0 {
		return "", missingGame{match, fmt.Sprintf("%s has no %s", w.folder, name)}
	}
	return filepath.Join(w.folder, w.files[i].Name()), nil
}

// openGame gives one replay its games, built in or from wasm. If there is none
// for the match, the error of newGame is errNoGame by errors.Is.
//
// Call finish once the games are done with, with the error of whatever ran them,
// and report the error that it returns instead. A wasm game that breaks a limit
// can only panic, which looks like a divergence; finish gives the true cause.
func (t *tool) openGame() (newGame func(tandem.Match) (tandem.Game, error), finish func(error) error) {
	var (
		mu      sync.Mutex
		started []*wasmhost.Process
	)
	newGame = func(match tandem.Match) (game tandem.Game, err error) {
		if known, ok := t.gameOf(match); ok && t.wasm.Module == "" {
			return known.New(match)
		}
		config := t.wasm.Config
		config.Module, err = t.moduleFor(match)
		if err != nil {
			return nil, err
		}
		process, err := wasmhost.Start(config)
		if err != nil {
			return nil, err
		}
		mu.Lock()
		started = append(started, process)
		mu.Unlock()
		game, err = abi.NewGame(process, match)
		if unknown, ok := errors.AsType[*abi.UnknownError](err); ok {
			err = missingGame{match, config.Module + " has " + unknown.Offered}
		}
		return game, err
	}
	return newGame, func(err error) error {
		mu.Lock()
		defer mu.Unlock()
		var fault error
		for _, process := range started {
			process.Close()
			fault = cmp.Or(fault, process.Err())
		}
		if early, ok := errors.AsType[*wasmhost.Fault](err); ok {
			return early
		}
		return cmp.Or(fault, err)
	}
}
