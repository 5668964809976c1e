// Package glicko is the Glicko-2 rating system, as Mark Glickman's "Example of the
// Glicko-2 system" defines it. Its steps are numbered as they are there.
package glicko

import "math"

const (
	scale        = 173.7178 // rating points in one unit of the inner scale
	maxDeviation = 350
	// maxVolatility keeps a player who loses on purpose from making each later win worth hundreds of points.
	maxVolatility = 0.1
	tau           = 0.5 // how fast the volatility may change
	tolerance     = 1e-6
)

// Rating is a belief about a player's strength.
type Rating struct{ Value, Deviation, Volatility float64 }

// Initial is a new player's.
var Initial = Rating{1500, maxDeviation, 0.06}

// Game is a result against one opponent: 1 for a win, 0.5 for a draw, 0 for a loss.
type Game struct {
	Opponent Rating
	Score    float64
}

// Idle returns the rating after so many periods without a game, which leave it less certain.
func (r Rating) Idle(periods float64) Rating {
	r.Deviation = min(math.Hypot(r.Deviation, scale*r.Volatility*math.Sqrt(max(periods, 0))), maxDeviation)
	return r
}

// After returns the rating after one period with these games.
func (r Rating) After(games []Game) Rating {
	if len(games) == 0 {
		return r.Idle(1)
	}
	var information, surprise float64 // steps 3 and 4: 1/v, and Δ/v
	for _, game := range games {
		phi := game.Opponent.Deviation / scale
		g := 1 / math.Sqrt(1+3*phi*phi/(math.Pi*math.Pi))
		// A lead is cut where the expectation would round to 1, and v be infinite.
		lead := min(max(g*(r.Value-game.Opponent.Value)/scale, -20), 20)
		expected := 1 / (1 + math.Exp(-lead))
		information += g * g * expected * (1 - expected)
		surprise += g * (game.Score - expected)
	}
	phi := r.Deviation / scale
	sigma := min(volatility(r.Volatility, phi, 1/information, surprise/information), maxVolatility)
	phi = 1 / math.Sqrt(1/(phi*phi+sigma*sigma)+information) // steps 6 and 7
	return Rating{r.Value + scale*phi*phi*surprise, min(scale*phi, maxDeviation), sigma}
}

// volatility is step 5, which finds the root of f by the Illinois method.
func volatility(sigma, phi, v, delta float64) float64 {
	start, spread := math.Log(sigma*sigma), phi*phi+v
	f := func(x float64) float64 {
		e := math.Exp(x)
		return e*(delta*delta-spread-e)/(2*(spread+e)*(spread+e)) - (x-start)/(tau*tau)
	}
	a, b := start, start-tau
	if delta*delta > spread {
		b = math.Log(delta*delta - spread)
	} else {
		for f(b) < 0 {
			b -= tau
		}
	}
	fa, fb := f(a), f(b)
	for i := 0; i < 100 && math.Abs(b-a) > tolerance; i++ {
		c := a + (a-b)*fa/(fb-fa)
		fc := f(c)
		if fc*fb <= 0 {
			a, fa = b, fb
		} else {
			fa /= 2
		}
		b, fb = c, fc
	}
	return math.Exp(a / 2)
}

// Team is some players as one opponent: their mean rating, and the root mean square of their deviations.
func Team(players []Rating) (team Rating) {
	for _, p := range players {
		team.Value += p.Value / float64(len(players))
		team.Deviation += p.Deviation * p.Deviation / float64(len(players))
	}
	team.Deviation = math.Sqrt(team.Deviation)
	return team
}
