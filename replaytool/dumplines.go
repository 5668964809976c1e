package replaytool

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// matchLine opens a dump.
type matchLine struct {
	Type string `json:"type"`
	heading
	Note string `json:"note,omitempty"`
}

func newMatchLine(file *replayfile.Reader) matchLine {
	header := file.Header
	line := matchLine{Type: "match", heading: newHeading(header.Match, file.Seats(), header.Mode, header.HashEvery, header.Recorder)}
	line.Start, line.StoredStart, line.origin = file.Position(), !file.Fresh, originOf(&header)
	line.Variable = header.Variable
	return line
}

func (m matchLine) lines() []string {
	lines := []string{fmt.Sprintf("match: %s, %q, %s, seed %d, players: %s",
		gameName(m.Game, m.Version), m.Mode, m.pace(), m.Seed, m.seatNames())}
	if m.StoredStart {
		lines = append(lines, fmt.Sprintf("note: it starts from a stored state at frame %d", m.Start))
	}
	for _, note := range m.notes() {
		lines = append(lines, "note: "+note)
	}
	if m.Note != "" {
		lines = append(lines, "note: "+m.Note)
	}
	return lines
}

// inputLine is a command, or a change of held input.
type inputLine struct {
	Type   string       `json:"type"`
	Frame  tandem.Frame `json:"frame"`
	Player int          `json:"player"`
	Data   string       `json:"data"`
	Text   string       `json:"text,omitempty"`
}

func (i inputLine) lines() []string {
	return []string{fmt.Sprintf("frame %d: player %d %s: %s", i.Frame, i.Player, i.Type, cmp.Or(i.Text, i.Data, "(empty)"))}
}

type eventLine struct {
	Type string `json:"type"`
	event
	Peer   *tandem.PeerID `json:"peer,omitempty"`
	Player *tandem.Player `json:"player,omitempty"`
	Reason string         `json:"reason,omitempty"`
}

func newEventLine(e tandem.Event) eventLine {
	line := eventLine{Type: "event", event: newEvent(e), Peer: peerOrNil(e.Peer)}
	switch e.Kind {
	case tandem.Left:
		line.Player, line.Reason = &e.Player, e.Reason.String()
	case tandem.Joined, tandem.Paused, tandem.Resumed, tandem.TurnMissed, tandem.CommandRefused:
		if e.Player >= 0 {
			line.Player = &e.Player
		}
	}
	return line
}

func (e eventLine) lines() []string { return []string{e.Text} }

// stepLine is a change of the elapsed time, which holds until the next.
type stepLine struct {
	Type    string        `json:"type"`
	Frame   tandem.Frame  `json:"frame"`
	Elapsed time.Duration `json:"elapsed_ns"`
}

func (s stepLine) lines() []string {
	return []string{fmt.Sprintf("frame %d: elapsed: %s", s.Frame, s.Elapsed)}
}

// loadLine is a state that replaced the game's before a frame.
type loadLine struct {
	Type  string       `json:"type"`
	Frame tandem.Frame `json:"frame"`
}

func (l loadLine) lines() []string {
	return []string{fmt.Sprintf("frame %d: the game loads a stored state", l.Frame)}
}

// endLine closes every dump, of a damaged file too.
type endLine struct {
	Type string `json:"type"`
	outcome
	Frames    tandem.Frame `json:"frames"`
	FinalHash string       `json:"final_hash,omitempty"`
}

func (e endLine) lines() []string {
	line := e.headline()
	if e.Code == passed && e.FinalHash == "" {
		line += fmt.Sprintf(": %d frames", e.Frames)
	} else if e.Code == passed {
		line += fmt.Sprintf(": %d frames, final hash %s", e.Frames, e.FinalHash)
	} else if e.Frames > 0 {
		line += fmt.Sprintf("; %d frames were read", e.Frames)
	}
	return []string{line}
}
