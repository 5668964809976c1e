// Package replaytool is the command replaytool, to be built around any games:
//
//	func main() {
//		replaytool.Main(replaytool.Game{Name: "pong", Version: "1", New: pong.New})
//	}
//
// It also runs games that package wasmgame exported. For each it starts the
// program again as a child process, which never reaches main.
//
// See [the replaytool guide] for its commands and exit codes.
//
// [the replaytool guide]: https://github.com/tandem/tandem/blob/main/docs/replaytool.md
package replaytool

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
)

// Game is a game that the tool can re-simulate. A replay is given to the first
// whose Name and Version are exactly those of its match.
type Game struct {
	Name, Version string
	// New makes the game at its starting state. It is called for several replays
	// at once, and the games that it returns run side by side.
	New func(tandem.Match) (tandem.Game, error)
}

// Main runs the tool on the process's arguments, and exits.
func Main(games ...Game) {
	os.Exit(Run(os.Args[1:], os.Stdout, os.Stderr, games...))
}

// Run runs the tool on args, which do not include the program's name, and
// returns its exit code.
func Run(args []string, stdout, stderr io.Writer, games ...Game) int {
	t := &tool{games: games, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:               "replaytool",
		Short:             "Check and describe recordings of Tandem matches",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		Args:              cobra.NoArgs,
		RunE:              func(*cobra.Command, []string) error { return errors.New("a command is needed, such as verify") },
	}
	root.AddCommand(t.verifyCommand(), t.infoCommand(), t.dumpCommand())
	root.AddCommand(t.inspectCommands()...)
	t.addWasmFlags(root)
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for the process's own
	root.SetOut(stdout)
	root.SetErr(stderr)
	if command, err := root.ExecuteC(); err != nil {
		t.printError(err)
		fmt.Fprintf(stderr, "See \"%s --help\".\n", command.CommandPath())
		return int(unreadable)
	}
	return int(t.status)
}

type tool struct {
	games          []Game
	stdout, stderr io.Writer
	json           bool
	jobs           int
	wasm           wasmOptions
	status         status
}

func (t *tool) gameOf(match tandem.Match) (Game, bool) {
	for _, game := range t.games {
		if game.Name == match.Game && game.Version == match.Version {
			return game, true
		}
	}
	return Game{}, false
}

// withFiles makes command take files, and the flags that go with them.
func (t *tool) withFiles(command *cobra.Command, run func(paths []string)) *cobra.Command {
	command.Flags().BoolVar(&t.json, "json", false, "print one JSON object a line for each file")
	command.Flags().IntVarP(&t.jobs, "jobs", "j", runtime.GOMAXPROCS(0), "how many files to read at once")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return errors.New("at least one file is needed")
		}
		if t.jobs < 1 {
			return fmt.Errorf("--jobs is %d, but must be at least 1", t.jobs)
		}
		run(paths)
		return nil
	}
	return command
}
