package abi

import (
	"fmt"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
)

// pageBytes is about how much a reply of fields holds. Each page's request has
// the whole state, so a large state gets large pages.
func pageBytes(state []byte) int { return min(max(16<<10, len(state)), 1<<20) }

// Guest is the module's side: it serves requests with real games.
type Guest struct {
	offers []offer
	game   tandem.Game
	tick   tandem.Tick
	state  []byte
	reply  []byte
}

type offer struct {
	name, version string
	newGame       func(tandem.Match) (tandem.Game, error)
}

// Offer adds a game that the host may ask for.
func (g *Guest) Offer(name, version string, newGame func(tandem.Match) (tandem.Game, error)) {
	g.offers = append(g.offers, offer{name, version, newGame})
}

// Serve returns a reply that is valid until the next call.
func (g *Guest) Serve(request []byte) (reply []byte) {
	if p := gamecall.Catch(func() { reply = g.serve(request) }); p != nil {
		return failure(panicked, fmt.Sprint(p.Cause))
	}
	return reply
}

func (g *Guest) serve(request []byte) []byte {
	if servable := len(request) > 0 && (g.game != nil || request[0] == opNew); !servable {
		return failure(broken, "it was used before a game was made")
	}
	g.reply = append(g.reply[:0], done)
	d := newDecoder(request[1:])
	switch request[0] {
	case opNew:
		if match := d.match(); !d.Failed() {
			return g.newGame(match)
		}
	case opStep, opTimedStep:
		var elapsed time.Duration
		if request[0] == opTimedStep {
			elapsed = time.Duration(d.Count(int(tandem.MaxElapsed)))
		}
		withState := d.Bool()
		d.tick(&g.tick)
		g.tick.Elapsed = elapsed
		if !d.Failed() {
			g.game.Step(&g.tick)
			if withState {
				g.addState()
			}
			return g.reply
		}
	case opState:
		g.addState()
		return g.reply
	case opLoad:
		if err := g.game.LoadState(d.Tail()); err != nil {
			return failure(refused, err.Error())
		}
		return g.reply
	case opFields:
		inspector, ok := tandem.As[tandem.Inspector](g.game)
		if state, offset := d.blob(), d.Count(tandem.MaxState); ok && !d.Failed() {
			g.addFields(inspector, state, offset)
			return g.reply
		}
	case opOver:
		finisher, ok := tandem.As[tandem.Finisher](g.game)
		return appendBool(g.reply, ok && finisher.Over())
	case opRanks:
		g.addRanks()
		return g.reply
	case opFormat:
		if formatter, ok := tandem.As[tandem.CommandFormatter](g.game); ok {
			return append(g.reply, formatter.FormatCommand(d.Tail())...)
		}
	}
	return failure(broken, errMalformed.Error())
}

func failure(status byte, text string) []byte { return append([]byte{status}, text...) }

func (g *Guest) newGame(match tandem.Match) []byte {
	var others []string
	for _, offer := range g.offers {
		if offer.name != match.Game || offer.version != match.Version {
			others = append(others, fmt.Sprintf("%q version %q", offer.name, offer.version))
			continue
		}
		game, err := offer.newGame(match)
		if err != nil {
			return failure(refused, err.Error())
		}
		if game == nil {
			return failure(refused, "got neither a game nor an error")
		}
		g.game = game
		abilities := 0
		if _, ok := tandem.As[tandem.Inspector](game); ok {
			abilities |= canInspect
		}
		if _, ok := tandem.As[tandem.CommandFormatter](game); ok {
			abilities |= canFormat
		}
		return appendNumber(g.reply, abilities)
	}
	if others == nil {
		return failure(broken, "it exports no game: call wasmgame.Export from init, since main does not run")
	}
	return failure(unknown, strings.Join(others, ", "))
}

// addState gives the game an empty buffer, as every session does.
func (g *Guest) addState() {
	g.state = g.game.AppendState(g.state[:0])
	g.reply = append(g.reply, g.state...)
}

func (g *Guest) addRanks() {
	var ranks []int
	if ranker, ok := tandem.As[tandem.Ranker](g.game); ok {
		ranks = ranker.Ranks()
	}
	g.reply = appendNumber(g.reply, len(ranks))
	for _, place := range ranks {
		g.reply = appendNumber(g.reply, place)
	}
}

// addFields adds one page. Its second byte says whether another follows. If so, its
// last field only gives the offset to ask for next, and so must not be empty.
func (g *Guest) addFields(inspector tandem.Inspector, state []byte, offset int) {
	g.reply = appendBool(g.reply, false)
	for field := range inspector.Fields(state, offset) {
		full := len(g.reply) >= pageBytes(state) && field.Size > 0 && field.Offset > offset
		field.Path, field.Value = clip(field.Path), clip(field.Value)
		g.reply = appendField(g.reply, field)
		if full {
			g.reply[1] = 1
			return
		}
	}
}
