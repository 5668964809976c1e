// Package rules is skirmish, a small real-time strategy game for 2 to 8 players,
// without a screen or a network.
//
// Bases and mines earn gold, workers build, and barracks train an army. A player
// with no building left is out. The last one standing wins or, when the clock
// runs out, the one whose units are worth most.
//
// Players hold no controls: all they do is a [Move], [Attack], [Stop], [Build] or
// [Train] command. Selection belongs to the front end. An absent player's units
// finish their orders and defend themselves, until the player returns.
package rules

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/state"
)

// What a [tandem.Match] of skirmish says.
const (
	Name       = "skirmish"
	Version    = "1" // changes with any rule, since old replays would diverge
	Rate       = 20  // frames per second for which the rules are timed
	MinPlayers = 2
	MaxPlayers = 8
)

const (
	startingGold    = 200
	startingWorkers = 2
	spareSupply     = 100 // units that a player may have beyond the starting army
)

// New returns the game at its starting state. The match's Setup is the text of a
// [Setup]. [tandem.As] finds its *[World].
func New(match tandem.Match) (tandem.Game, error) {
	players := len(match.Seats)
	if players < MinPlayers || players > MaxPlayers {
		return nil, fmt.Errorf("skirmish needs %d to %d seats, and the match has %d", MinPlayers, MaxPlayers, players)
	}
	setup, err := ParseSetup(match.Setup)
	if err != nil {
		return nil, err
	}
	setup = setup.withDefaults(players)
	w := &World{
		Size:    fixed.FromInt(setup.Size),
		Clock:   int32(setup.Seconds * Rate),
		Supply:  int32(setup.Army + spareSupply),
		Winner:  Nobody,
		Players: make([]Player, players),
		rand:    rng.New(match.Seed),
	}
	if w.walls, err = newWalls(setup, match.Seed); err != nil {
		return nil, err
	}
	turn := w.rand.FixedRange(0, fixed.TwoPi)
	for p := range w.Players {
		w.settle(uint8(p), turn.Add(fixed.TwoPi.Mul(fixed.Ratio(p, players))), setup.Army)
		w.Players[p].Present = match.Seats[p] != tandem.NoPeer
	}
	w.countUnits()
	return state.Game(w)
}

// settle puts a player's base at an angle from the map's middle, with workers
// behind it and the army in front.
func (w *World) settle(owner uint8, angle fixed.Num, army int) {
	outward := fixed.Vec2{X: w.Size.Mul(fixed.Ratio(2, 5))}.Rotate(angle)
	home := w.middle().Add(outward)
	w.Players[owner] = Player{Gold: startingGold, Home: home}
	w.spawn(owner, Base, home)
	for i := range startingWorkers {
		w.spawn(owner, Worker, home.Add(place(i, startingWorkers).Add(fixed.Vec2{X: 3 * fixed.One}).Rotate(angle)))
	}
	ahead := fixed.Vec2{X: fixed.FromInt(-3 - ranks(army)*2/3)}
	for i := range army {
		kind := Soldier
		if i%3 == 2 {
			kind = Archer
		}
		w.spawn(owner, kind, home.Add(place(i, army).Add(ahead).Rotate(angle)))
	}
}
