package abi

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tandem/tandem"
)

// maxText is the most bytes that are kept of one text from a guest.
const maxText = 4 << 10

// Conn leads to a guest.
type Conn interface {
	// Call returns a reply that is valid until the next call. An error is final.
	Call(request []byte) ([]byte, error)
	// Abort ends a guest that broke the rules, and returns the final error.
	Abort(cause error) error
}

// UnknownError means that a module has no game for a match.
type UnknownError struct {
	Offered string // the games that it does have
}

func (e *UnknownError) Error() string { return "the module has " + e.Offered }

// NewGame makes a game in the guest, and returns its stand-in. That is a
// [tandem.Inspector] or a [tandem.CommandFormatter] if the game is, and passes on
// no effects. It panics when the game does, and with conn's error when conn fails.
func NewGame(conn Conn, match tandem.Match) (tandem.Game, error) {
	p := &proxy{conn: conn}
	reply, err := p.call(appendMatch(p.begin(opNew), match))
	if err != nil {
		return nil, err
	}
	d := newDecoder(reply)
	abilities := d.Count(canInspect | canFormat)
	switch {
	case d.Failed():
		return nil, conn.Abort(errMalformed)
	case abilities == canInspect|canFormat:
		return struct {
			*proxy
			inspector
			formatter
		}{p, inspector{p}, formatter{p}}, nil
	case abilities == canInspect:
		return struct {
			*proxy
			inspector
		}{p, inspector{p}}, nil
	case abilities == canFormat:
		return struct {
			*proxy
			formatter
		}{p, formatter{p}}, nil
	}
	return p, nil
}

// Attach returns another stand-in, with no optional interface but Over and Ranks, for the game that
// the guest has already made.
func Attach(conn Conn) tandem.Game { return &proxy{conn: conn} }

// ConnOf returns the Conn of a stand-in, and nil for any other game.
func ConnOf(game tandem.Game) Conn {
	if p, ok := game.(interface{ guest() Conn }); ok {
		return p.guest()
	}
	return nil
}

func (p *proxy) guest() Conn { return p.conn }

type proxy struct {
	conn    Conn
	request []byte
	// A caller that wanted the state after one Step will want it after the next,
	// so it comes along with that and saves a trip.
	wanted, haveState bool
	state             []byte // in the last reply
}

func (p *proxy) begin(op byte) []byte { return append(p.request[:0], op) }

// gamePanic is a panic in the guest. The proxy panics with the same text.
type gamePanic string

func (p gamePanic) Error() string { return "it panicked: " + string(p) }

// refusal is an error that the game returned.
type refusal string

func (r refusal) Error() string { return string(r) }

func (p *proxy) call(request []byte) ([]byte, error) {
	p.request, p.haveState = request, false
	reply, err := p.conn.Call(request)
	if err != nil {
		return nil, err
	}
	if len(reply) == 0 {
		return nil, p.conn.Abort(errMalformed)
	}
	switch op, status, body := request[0], reply[0], reply[1:]; {
	case status == done:
		return body, nil
	case status == panicked:
		return nil, gamePanic(printable(body))
	case status == refused && (op == opNew || op == opLoad):
		return nil, refusal(printable(body))
	case status == unknown && op == opNew:
		return nil, &UnknownError{printable(body)}
	case status == broken && op == opOver:
		return nil, p.conn.Abort(errors.New("it cannot tell when its game is over, which a relay's recording needs: build it again with this version of Tandem"))
	case status == broken && op == opTimedStep:
		return nil, p.conn.Abort(errors.New("it cannot be given a frame's elapsed time, which a recording with a variable timestep needs: build it again with this version of Tandem"))
	case status == broken && op == opRanks:
		return nil, p.conn.Abort(errors.New("it cannot say who won, which a ladder needs: build it again with this version of Tandem"))
	case status == broken:
		return nil, p.conn.Abort(errors.New(printable(body)))
	}
	return nil, p.conn.Abort(errMalformed)
}

func must(reply []byte, err error) []byte {
	if cause, ok := errors.AsType[gamePanic](err); ok {
		panic(string(cause))
	}
	if err != nil {
		panic(err)
	}
	return reply
}

func (p *proxy) keepState(state []byte) {
	if len(state) > tandem.MaxState {
		panic(p.conn.Abort(fmt.Errorf("its state has %d bytes, over the limit of %d", len(state), tandem.MaxState)))
	}
	p.state, p.haveState = state, true
}

func (p *proxy) Step(t *tandem.Tick) {
	request := p.begin(opStep)
	if t.Elapsed != 0 { // which older modules do not know
		request = appendNumber(p.begin(opTimedStep), int(t.Elapsed))
	}
	state := must(p.call(appendTick(appendBool(request, p.wanted), t)))
	if p.wanted {
		p.keepState(state)
	}
	p.wanted = false
}

func (p *proxy) AppendState(dst []byte) []byte {
	p.wanted = true
	if !p.haveState {
		p.keepState(must(p.call(p.begin(opState))))
	}
	return append(dst, p.state...)
}

func (p *proxy) LoadState(src []byte) error {
	_, err := p.call(append(p.begin(opLoad), src...))
	if _, ok := errors.AsType[refusal](err); !ok {
		must(nil, err)
	}
	return err
}

// Over makes every stand-in a [tandem.Finisher]. An older host would refuse a module
// that named it among its abilities.
func (p *proxy) Over() bool {
	d := newDecoder(must(p.call(p.begin(opOver))))
	over := d.Bool()
	if d.Failed() {
		panic(p.conn.Abort(errMalformed))
	}
	return over
}

// Ranks makes every stand-in a [tandem.Ranker], as with Over. It is nil if the game is none.
func (p *proxy) Ranks() (ranks []int) {
	d := newDecoder(must(p.call(p.begin(opRanks))))
	for range d.Count(tandem.MaxPlayers) {
		ranks = append(ranks, d.Count(math.MaxInt32))
	}
	if d.Failed() {
		panic(p.conn.Abort(errors.New("its Ranks are negative, or too many")))
	}
	return ranks
}

type formatter struct{ game *proxy }

// FormatCommand leaves escaping to whoever prints, as a native game does.
func (f formatter) FormatCommand(command []byte) string {
	return clip(must(f.game.call(append(f.game.begin(opFormat), command...))))
}

type inspector struct{ game *proxy }

func (i inspector) Fields(state []byte, offset int) iter.Seq[tandem.Field] {
	return func(yield func(tandem.Field) bool) {
		for from := max(offset, 0); from >= 0 && from <= len(state); {
			var page []tandem.Field
			page, from = i.page(state, from)
			for _, field := range page {
				if !yield(field) {
					return
				}
			}
		}
	}
}

// page decodes all of a reply at once, since the caller may use the game between
// two fields. After the last page, next is -1.
func (i inspector) page(state []byte, from int) (fields []tandem.Field, next int) {
	p := i.game
	d := newDecoder(must(p.call(appendNumber(appendBlob(p.begin(opFields), state), from))))
	d.Require(d.Len() <= pageBytes(state)+1<<20)
	more := d.Bool()
	for d.Len() > 0 {
		fields = append(fields, d.field(len(state)))
	}
	last := len(fields) - 1
	stuck := more && (last < 0 || fields[last].Offset <= from) // the next page would start no later
	if d.Failed() || stuck {
		panic(p.conn.Abort(errors.New("it describes fields that are not in the state")))
	}
	if more {
		return fields[:last], fields[last].Offset
	}
	return fields, -1
}

func clip[T string | []byte](text T) string {
	if len(text) > maxText {
		return string(text[:maxText-len("...")]) + "..."
	}
	return string(text)
}

// printable bounds a guest's text, and quotes it unless a terminal would simply show it.
func printable(raw []byte) string {
	text := clip(raw)
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
