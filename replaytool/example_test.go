package replaytool_test

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replaytool"
)

func ExampleRun() {
	file, err := os.CreateTemp("", "*.rep")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.Write(replaytest.Script{Game: "toy", To: 600}.Record()); err != nil {
		log.Fatal(err)
	}

	args := []string{"verify", file.Name()}
	toy := replaytool.Game{Name: "toy", Version: "1", New: replaytest.New}
	fmt.Println("with the game:", replaytool.Run(args, io.Discard, os.Stderr, toy))
	fmt.Println("without it:", replaytool.Run(args, io.Discard, os.Stderr))
	// Output:
	// with the game: 0
	// without it: 5
}
