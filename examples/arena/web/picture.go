//go:build js && wasm

package main

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/fixed"
)

// picture is a scene as static/floor.js draws it, in tiles.
type picture struct {
	Me                          tandem.Player
	Frame                       tandem.Frame
	Score, Notice, Status, News string
	Health                      int
	Fighters                    []fighter  // with the most kills first
	Shots                       [][2]point // since the last picture
	Hits                        []int32    // likewise, by victim
}

type fighter struct {
	Seat  int
	Name  string
	Kills int32
	At    *point // nil if it is dead or out of sight
}

type point struct{ X, Y float64 }

func pointOf(at fixed.Vec2) point { return point{at.X.Float64(), at.Y.Float64()} }

func newPicture(s guest.Scene) picture {
	own, plays := s.Own()
	p := picture{Me: s.Me, Frame: s.Frame, Notice: s.Notice, Status: s.Status, Health: min(max(int(own.Health), 0), rules.FullHealth)}
	if s.Fighters != nil {
		p.Score = s.Score()
	}
	if plays && !own.Alive && s.Notice == "" {
		p.Notice = "you are down"
	}
	for _, seat := range s.Ranking() {
		f := fighter{Seat: seat, Name: s.Name(seat), Kills: s.Fighters[seat].Kills}
		if body := s.Fighters[seat].Body; body.Alive {
			f.At = new(pointOf(body.At))
		}
		p.Fighters = append(p.Fighters, f)
	}
	for _, e := range s.Effects {
		switch {
		case e.Status != tandem.EffectAppeared:
		case e.Kind == rules.Shot:
			from, to := rules.Path(e.Effect)
			p.Shots = append(p.Shots, [2]point{pointOf(from), pointOf(to)})
		case e.Kind == rules.Hit:
			p.Hits = append(p.Hits, e.Args[0])
		case e.Kind == rules.Kill:
			p.News = s.News(e.Effect)
		}
	}
	return p
}

// walls is the floor, by row.
func walls() (rows [rules.Height][rules.Width]bool) {
	for y := range rows {
		for x := range rows[y] {
			rows[y][x] = rules.Wall(rules.Tile(x, y))
		}
	}
	return rows
}
