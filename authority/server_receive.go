package authority

import (
	"bytes"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// maxCommandsPerFrame is how many of a client's commands one frame takes. The rest
// wait in its stream, which holds the client back.
const maxCommandsPerFrame = 64

// inputQueue holds a client's inputs until their frames.
type inputQueue struct {
	slots []slot       // by frame, modulo their number
	next  tandem.Frame // the seat's held input is of the frame before this one; 0 before the first
}

type slot struct {
	next tandem.Frame // its frame plus one, so that 0 means an empty slot
	data []byte
}

// newInputQueue has room for inputs that come a second early.
func newInputQueue(rate int) inputQueue { return inputQueue{slots: make([]slot, rate+tandem.MaxDelay)} }

func (in *inputQueue) slot(f tandem.Frame) *slot { return &in.slots[f%tandem.Frame(len(in.slots))] }

// take handles a packet, and reports whether it was acceptable.
func (s *Server) take(from tandem.PeerID, packet []byte, at time.Duration) bool {
	kind := wire.Kind(packet[0])
	if kind == serverwire.KindHello {
		return s.takeHello(from, packet[1:])
	}
	r := s.clients[from]
	if r == nil {
		s.repeatGoodbye(from, packet)
		return false
	}
	body, err := r.ReceiveKey().Open(packet)
	switch {
	case err != nil:
		return false
	case kind == wire.KindChunk:
		return r.takeChunk(body, s.now())
	case kind == serverwire.KindGoodbye && serverwire.Parse(body, &serverwire.Goodbye{}) == nil:
		s.dismiss(r, tandem.Quit)
		return true
	}
	p := &s.inputs
	if kind != serverwire.KindInputs || serverwire.Parse(body, p) != nil {
		return false
	}
	acksFutureSnapshot := p.Snapshot > s.frame
	if acksFutureSnapshot || !r.takeHeader(&p.Header, at) {
		return false
	}
	r.acknowledge(p.Snapshot)
	for i, data := range p.Held {
		if !s.takeInput(r, p.First+tandem.Frame(i), data) {
			s.stats.RefusedInputs++
		}
	}
	return true
}

// repeatGoodbye answers a dismissed client that still sends, and so has missed its goodbye.
func (s *Server) repeatGoodbye(from tandem.PeerID, packet []byte) {
	for _, past := range s.past {
		if past.ID() != from || past.reason == 0 {
			continue
		}
		if _, err := past.ReceiveKey().Open(packet); err == nil && wire.Kind(packet[0]) != serverwire.KindGoodbye {
			s.send(past.Address, serverwire.KindGoodbye, &serverwire.Goodbye{Reason: past.reason})
		}
	}
}

// takeInput keeps a client's input for frame f. It reports false for one that a
// correct client does not send: too early, changed, or not allowed.
func (s *Server) takeInput(r *remote, f tandem.Frame, data []byte) bool {
	slot := r.slot(f)
	switch {
	case f < r.next:
		return true // packets repeat old inputs
	case f >= s.frame+tandem.Frame(len(r.slots)):
		return false
	case slot.next == f+1:
		return bytes.Equal(slot.data, data)
	case s.cfg.AllowInput != nil && !s.cfg.AllowInput(r.player, data):
		return false
	case f < s.frame: // too late for its frame, but the best stand-in for the next
		s.hold(r, f, data)
	default:
		slot.next, slot.data = f+1, append(slot.data[:0], data...)
	}
	return true
}

// hold makes data, which was sent for frame f, the seat's held input.
func (s *Server) hold(r *remote, f tandem.Frame, data []byte) {
	place := &s.seats[r.player]
	r.next, place.held = f+1, append(place.held[:0], data...)
}

// collectInput settles a client's held input for the next frame, and appends its commands.
func (s *Server) collectInput(r *remote, commands [][]byte) [][]byte {
	if slot := r.slot(s.frame); slot.next == s.frame+1 {
		s.hold(r, s.frame, slot.data)
	} else if r.next > 0 {
		s.stats.LateInputs++
		if r.Interrupted() {
			s.seats[r.player].held = nil
		}
	}
	for n, size := 0, 0; n < maxCommandsPerFrame && size < tandem.MaxCommand && r.exit == 0; n++ {
		message, err := r.NextMessage(1 + tandem.MaxCommand)
		size += len(message)
		switch {
		case err == nil && message == nil:
			return commands
		case err == nil && message[0] == serverwire.TopicLeave:
			r.exit = tandem.Departed
		case err != nil || message[0] != serverwire.TopicCommand:
			s.refuseCommand(r)
			r.exit = tandem.Kicked
		case s.cfg.AllowCommand != nil && !s.cfg.AllowCommand(r.player, message[1:]):
			s.refuseCommand(r)
		default:
			commands = append(commands, message[1:])
		}
		r.owesAck = true
	}
	return commands
}

func (s *Server) refuseCommand(r *remote) {
	event := tandem.Event{Kind: tandem.CommandRefused, Frame: s.frame, Peer: r.ID(), Player: r.player}
	s.stats.RefusedCommands++
	s.events = append(s.events, event)
	r.post(&serverwire.News{Event: event})
}
