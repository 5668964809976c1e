package replay_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replay"
)

func ExampleVerify() {
	recording := replaytest.Script{To: 600}.Record() // as a session writes to its Record
	newGame := replaytest.WrongAt(421)               // a build with a changed rule

	report, err := replay.Verify(bytes.NewReader(recording), newGame)
	var diverged *replay.DivergedError
	switch {
	case err == nil:
		fmt.Println("all", report.Frames, "frames match")
	case errors.As(err, &diverged):
		fmt.Println("the first frame that differs is", diverged.Frame)
	case errors.Is(err, replay.ErrIncomplete):
		fmt.Println("cut short after", report.Frames, "good frames")
	default:
		log.Fatal(err)
	}
	// Output: the first frame that differs is 421
}

func ExampleSave() {
	match := tandem.Match{Game: "pong", Version: "1", Rate: 60, Seats: []tandem.PeerID{0, 1}}
	var file bytes.Buffer
	if err := replay.Save(&file, tandem.Snapshot{Match: match, Frame: 1000, State: []byte("3:2")}); err != nil {
		log.Fatal(err)
	}
	snapshot, err := replay.Load(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at frame %d: %s\n", snapshot.Match.Game, snapshot.Frame, snapshot.State)
	// Output: pong at frame 1000: 3:2
}

func ExamplePlayback() {
	recording := bytes.NewReader(replaytest.Script{To: 3600}.Record()) // or an *os.File
	player, err := replay.Open(recording, replaytest.New)
	if err != nil {
		log.Fatal(err)
	}
	if err := player.Seek(3598); err != nil {
		log.Fatal(err)
	}
	for player.Step() == nil {
		tick := player.Tick() // and draw player.Game()
		fmt.Printf("frame %d: player 1 holds %x\n", tick.Frame, tick.Inputs[1].Data)
	}
	// Output:
	// frame 3598: player 1 holds 0201
	// frame 3599: player 1 holds 0201
}
