package rng_test

import (
	"fmt"

	"github.com/tandem/tandem/rng"
)

func Example() {
	type world struct{ Dice rng.Rand }
	now := world{Dice: rng.New(42)}

	saved := now
	fmt.Println(now.Dice.Range(1, 7), now.Dice.Range(1, 7), now.Dice.Range(1, 7))

	now = saved // a rollback rewinds the dice too
	fmt.Println(now.Dice.Range(1, 7), now.Dice.Range(1, 7), now.Dice.Range(1, 7))
	// Output:
	// 1 3 5
	// 1 3 5
}
