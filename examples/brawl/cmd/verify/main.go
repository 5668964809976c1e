// Command verify plays brawl's replays again, and checks every hash in them. It links no engine,
// so it runs wherever Go does.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/replay"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: verify FILE...")
	}
	status := 0
	for _, path := range os.Args[1:] {
		if err := verify(path); err != nil {
			log.Printf("%s: %v", path, err)
			status = 1
		}
	}
	os.Exit(status)
}

func verify(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	report, err := replay.Verify(file, rules.New)
	if err != nil {
		return err
	}
	fmt.Printf("%s: verified %d frames, hash %016x\n", path, report.Frames, report.FinalHash)
	if report.StoredStart {
		fmt.Printf("  from a stored state at frame %d, which is taken on trust\n", report.Start)
	}
	return nil
}
