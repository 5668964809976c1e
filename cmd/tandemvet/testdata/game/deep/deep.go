// Package deep is two imports away from a game.
package deep

import "math/rand/v2"

func Roll() int { return rand.Int() }
