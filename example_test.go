package tandem_test

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tandem/tandem"
)

// counter counts the frames on which its player holds anything. Package state would
// write its last two methods.
type counter struct{ held uint32 }

func (c *counter) Step(t *tandem.Tick) {
	if len(t.Inputs[0].Data) > 0 {
		c.held++
		t.Emit(tandem.Effect{Kind: 1})
	}
}

func (c *counter) AppendState(dst []byte) []byte {
	return binary.LittleEndian.AppendUint32(dst, c.held)
}

func (c *counter) LoadState(src []byte) error {
	if len(src) != 4 {
		return errors.New("not a counter's state")
	}
	c.held = binary.LittleEndian.Uint32(src)
	return nil
}

// A game needs no session to be tested: build a Tick by hand.
func ExampleGame() {
	var game tandem.Game = &counter{}
	tick := tandem.Tick{Inputs: []tandem.Input{{Data: []byte{1}, Present: true}}}
	game.Step(&tick)
	fmt.Printf("state %x, %d effect\n", game.AppendState(nil), len(tick.Emitted))
	// Output: state 01000000, 1 effect
}
