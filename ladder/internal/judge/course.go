package judge

import (
	"bytes"
	"errors"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// silenceSeconds is how long a relay plays stand-ins for a silent player before it drops that.
const silenceSeconds = 5

// course is who came and went, which the relay saw for itself.
type course struct {
	terms  tandem.Match
	frames tandem.Frame
	moves  []move
	bytes  []int // of changed inputs and commands, by seat
}

// move is a Left or a Joined.
type move struct {
	tandem.Event
	since tandem.Frame // when the player was last heard from, which for a timeout is earlier
}

// maxMoves is far more than players can make in a match's time.
const maxMoves = 1 << 20

// follow refuses all but the whole recording of a match on these rules.
func follow(recording []byte, rules modes.Rules) (*course, error) {
	file, err := replayfile.NewReader(bytes.NewReader(recording))
	if err != nil {
		return nil, err
	}
	c := &course{terms: file.Header.Match, bytes: make([]int, rules.Seats)}
	switch t := c.terms; {
	case !file.Header.Relayed:
		return nil, errors.New("it is not a relay's")
	case file.Header.Partial || !file.Fresh || file.Position() != 0:
		return nil, errors.New("it is partial, and starts from a state that a player gave")
	case t.Game != rules.Game || t.Version != rules.Version || t.Rate != rules.Rate || string(t.Setup) != rules.Setup || len(t.Seats) != rules.Seats:
		return nil, errors.New("its game, version, rate, setup or seats are not the mode's")
	}
	heard, held := map[tandem.PeerID]tandem.Frame{}, make([][]byte, rules.Seats)
	for {
		switch item, err := file.Next(); {
		case err != nil:
			return nil, err
		case item == replayfile.EndItem:
			c.frames = file.Position()
			return c, nil
		case item == replayfile.LoadItem:
			return nil, errors.New("it has a state that was loaded, and not played")
		case item == replayfile.FrameItem && file.Frame.Finishes:
			return nil, errors.New("a player finished it, which the relay should not have allowed")
		case item == replayfile.FrameItem:
			c.weigh(file.Frame.Inputs, held)
		case item == replayfile.ClaimItem:
			heard[file.Claimant] = file.Claim.At
		case len(c.moves) > maxMoves:
			return nil, errors.New("players come and go in it without end")
		case item == replayfile.EventItem && (file.Event.Kind == tandem.Left || file.Event.Kind == tandem.Joined):
			m := move{file.Event, file.Event.Frame}
			if m.Kind == tandem.Left && m.Reason == tandem.TimedOut {
				m.since = min(m.Frame, max(heard[m.Peer], m.Frame-tandem.Frame(silenceSeconds*c.terms.Rate), 1))
			}
			c.moves = append(c.moves, m)
		}
	}
}

func (c *course) weigh(inputs []tandem.Input, held [][]byte) {
	for seat, input := range inputs {
		if !bytes.Equal(input.Data, held[seat]) {
			held[seat] = append(held[seat][:0], input.Data...)
			c.bytes[seat] += 1 + len(input.Data)
		}
		for _, command := range input.Commands {
			c.bytes[seat] += 1 + len(command)
		}
	}
}

// flooded returns the seats of the team that has filled the recording: in which a player has sent
// four times what any of another team has. That would otherwise void a match that it is losing.
func (c *course) flooded(teams int) (seats []tandem.Player) {
	team := func(seat int) int { return poolwire.Team(tandem.Player(seat), len(c.bytes), teams) }
	most := slices.Index(c.bytes, slices.Max(c.bytes))
	for seat, sent := range c.bytes {
		if team(seat) == team(most) {
			seats = append(seats, tandem.Player(seat))
		} else if c.bytes[most] <= 4*sent {
			return nil
		}
	}
	return seats
}

func (c *course) millis(frame tandem.Frame) int64 { return int64(frame) * 1000 / int64(c.terms.Rate) }

// absent lists the seats that were never played.
func (c *course) absent() (seats []tandem.Player) {
	for seat, peer := range c.terms.Seats {
		if peer == tandem.NoPeer {
			seats = append(seats, tandem.Player(seat))
		}
	}
	for _, d := range c.until(c.frames).Left {
		if d.Millis == 0 {
			seats = append(seats, d.Seat)
		}
	}
	return seats
}

// until reports those who were gone on a frame. Only its own player can come back to a seat.
func (c *course) until(last tandem.Frame) poolwire.Report {
	report := poolwire.Report{Millis: c.millis(last)}
	for seat, own := range c.terms.Seats {
		var gone *poolwire.Departure
		for _, move := range c.moves {
			switch {
			case int(move.Player) != seat || move.Frame > last:
			case move.Kind == tandem.Joined && move.Peer == own:
				gone = nil
			case move.Kind == tandem.Left && gone == nil:
				gone = &poolwire.Departure{Seat: move.Player, Millis: c.millis(move.since), TimedOut: move.Reason == tandem.TimedOut}
			}
		}
		if gone != nil {
			report.Left = append(report.Left, *gone)
		}
	}
	return report
}
