package guest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/rules"
)

// Scene is a moment as one player or a spectator sees it.
type Scene struct {
	Me       tandem.Player // or authority.Spectator
	Frame    tandem.Frame
	Fighters []rules.Fighter      // nil while there is nothing to draw
	Effects  []tandem.EffectEvent // since the last scene
	Seats    []authority.Seat
	Notice   string // why the match stands still, if it does
	Status   string // of the link
}

var notices = map[authority.Phase]string{
	authority.Connecting: "connecting", authority.Waiting: "waiting for players", authority.Loading: "loading", authority.Paused: "paused",
}

// Own is the viewer's fighter, which a spectator lacks.
func (s Scene) Own() (own rules.Fighter, plays bool) {
	if s.Me < 0 || int(s.Me) >= len(s.Fighters) {
		return own, false
	}
	return s.Fighters[s.Me], true
}

// Score is the viewer's.
func (s Scene) Score() string {
	own, plays := s.Own()
	if !plays {
		return "watching"
	}
	return fmt.Sprintf("kills %d  deaths %d", own.Kills, own.Deaths)
}

// Name is what the viewer calls a player.
func (s Scene) Name(p int) string {
	switch {
	case p == int(s.Me):
		return "you"
	case p >= 0 && p < len(s.Seats) && s.Seats[p].Bot:
		return fmt.Sprintf("bot %d", p)
	}
	return fmt.Sprintf("#%d", p)
}

// Ranking lists those who are present, with the most kills first.
func (s Scene) Ranking() (players []int) {
	for p, f := range s.Fighters {
		if f.Present {
			players = append(players, p)
		}
	}
	slices.SortStableFunc(players, func(a, b int) int { return cmp.Compare(s.Fighters[b].Kills, s.Fighters[a].Kills) })
	return players
}

// News is the line for a Kill.
func (s Scene) News(kill tandem.Effect) string {
	return s.Name(int(kill.ID)) + " shot " + s.Name(int(kill.Args[0]))
}
