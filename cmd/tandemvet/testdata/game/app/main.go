// App spoils a game from outside its package.
package main

import (
	"time"

	"example.com/game/lib"
	"example.com/game/rules"
)

type hasty struct{}

func (hasty) Think() int { return time.Now().Second() } // want `in rules.World.Step -> main.hasty.Think`

func main() {
	rules.Speed = 2 // want `rules.Speed, written at main.go`
	w := rules.World{Brain: hasty{}}
	w.Luck = lib.Roll // want `rand.Int`
	time.Sleep(1)
}
