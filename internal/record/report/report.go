// Package report draws a replay as one HTML page, which has no script and
// requests nothing.
package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strconv"
	"strings"

	"github.com/tandem/tandem"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"text":  visible,
	"peer":  peerName,
	"known": func(peer tandem.PeerID) bool { return peer != tandem.NoPeer },
}).Parse(pageSource))

// Check is what re-simulating the replay showed.
type Check struct {
	Text     string
	Passed   bool
	Diverged *tandem.Frame
	// RelayedHash is the final hash of a relay's recording, which the file does not have.
	RelayedHash *uint64
}

// Findings are what the page needs a game for.
type Findings struct {
	Check      Check
	Words      Words
	WhyNoWords string // empty if Words are the game's own
}

type page struct {
	Name, Length, Damage string
	Findings
	Match             tandem.Match
	Mode, Played      string
	Variable, OnTrust bool
	FinalHash         string
	Recorder          tandem.PeerID
	Start, Frames     tandem.Frame
	ColumnFrames      tandem.Frame

	Seats      []seat
	Commands   commandList
	Desyncs    []*tandem.DesyncReport
	CloseUp    []closeUpRow
	Faults     []float64 // where a line crosses all charts
	Ticks      []tick
	Timelines  []timeline
	Plots      []plot
	Events     []event
	MoreEvents int64
}

type event struct {
	X           float64
	Frame       tandem.Frame
	Clock, Text string
	Class       string
}

// Write draws all that is sound of the replay in src, which it reads up to three times. It
// fails only if not even the start is, or if w does.
func Write(w io.Writer, src io.ReaderAt, name string, findings Findings) error {
	s, err := newSurvey(src)
	if err != nil {
		return err
	}
	a := s.axis()
	p := page{
		Name: name, Findings: findings, Match: s.header.Match, Mode: s.header.Mode, Recorder: s.header.Recorder,
		Start: s.start, Frames: s.end - s.start, Length: a.clock(s.end - s.start),
		Desyncs: s.desyncs, Ticks: a.ticks(), MoreEvents: s.moreEvents,
		Played: s.played(), Seats: s.seats, Variable: s.header.Variable, OnTrust: s.header.Snapshots,
	}
	if hash := cmp.Or(s.finalHash, findings.Check.RelayedHash); hash != nil {
		p.FinalHash = fmt.Sprintf("%016x", *hash)
	}
	if s.damage != nil {
		p.Damage = s.damage.Error()
	}
	focus := findings.Check.Diverged
	if focus != nil {
		p.Faults = append(p.Faults, a.x(*focus))
	}
	for _, desync := range s.desyncs {
		p.Faults = append(p.Faults, a.x(desync.Frame))
		if focus == nil || desync.Frame < *focus {
			focus = &desync.Frame
		}
	}
	t, err := newTally(src, s, focus, findings.Words)
	if err != nil {
		return err
	}
	const bitLanes = 96 // on the whole page
	p.ColumnFrames, p.CloseUp, p.Commands, p.Plots = t.width, t.closeUp, t.commands, t.plots(a, s.servesOthers())
	for player := range t.players {
		p.Timelines = append(p.Timelines, t.timeline(a, player, bitLanes/len(t.players)/8*8))
	}
	for _, e := range s.events {
		text := strings.Replace(EventText(e), fmt.Sprintf("frame %d: ", e.Frame), "", 1)
		p.Events = append(p.Events, event{a.x(e.Frame), e.Frame, a.clock(e.Frame), text, classOf(e.Kind)})
	}
	if p.Variable {
		if err := p.retime(src); err != nil {
			return err
		}
	}
	return pageTemplate.Execute(w, p)
}

// visible marks what a browser would hide or obey, such as a change of writing
// direction. The template deals with markup.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsGraphic(r) {
			return r
		}
		return '\ufffd'
	}, text)
}

func peerName(peer tandem.PeerID) string {
	if peer == tandem.NoPeer {
		return "nobody"
	}
	return fmt.Sprintf("peer %d", peer)
}
