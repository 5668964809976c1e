// Package inbox holds the packets that a transport has received until Recv takes them.
package inbox

import (
	"slices"

	"github.com/tandem/tandem"
)

// Config sets up an Inbox.
type Config struct {
	// MaxPackets bounds the packets that wait from one sender. It must be positive.
	MaxPackets int
	// MaxSenders is the number of queues at which Push stops making new ones.
	MaxSenders int
	// Copy is for a caller that reuses its read buffer: Push copies a packet's Data,
	// and what Pop returns lasts until the next Pop. Without it, Data passes through
	// untouched and belongs to whoever pops it.
	Copy bool
}

// Inbox has a queue for each sender, and serves the queues in turn.
//
// Invariant: no sender can crowd out another. A full queue drops only its own oldest
// packet, each sender's packets leave in the order in which they came, and a round
// of turns takes at most one from each.
//
// Once its buffers have grown it allocates nothing. It is not safe for concurrent use.
type Inbox struct {
	config Config
	byPeer map[tandem.PeerID]*sender
	turns  []*sender // a circle
	next   int       // the turn at which Pop starts, modulo len(turns)
	spare  []*sender // emptied, and kept for their buffers
	popped []byte    // with Copy, the Data of the last Pop
}

// sender is one peer's queue. Unless registered, it exists only while packets wait in it.
type sender struct {
	peer       tandem.PeerID
	queue      Queue
	registered bool
}

// New returns an empty inbox.
func New(config Config) *Inbox {
	return &Inbox{config: config, byPeer: map[tandem.PeerID]*sender{}}
}

// Register gives a peer an empty queue, and a fixed turn after those registered before
// it, until Remove. A peer that is not registered goes to the back of the line whenever
// a packet finds its queue empty.
func (in *Inbox) Register(peer tandem.PeerID) {
	in.Remove(peer)
	s := in.add(peer, len(in.turns))
	s.registered = true
}

// Remove discards a peer's queue, if it has one, with the packets in it.
func (in *Inbox) Remove(peer tandem.PeerID) {
	if s := in.byPeer[peer]; s != nil {
		in.remove(slices.Index(in.turns, s))
	}
}

// Waiting is the number of packets from a peer that are yet to be popped.
func (in *Inbox) Waiting(peer tandem.PeerID) int {
	if s := in.byPeer[peer]; s != nil {
		return s.queue.Len()
	}
	return 0
}

// Empty reports whether Pop would find nothing.
func (in *Inbox) Empty() bool {
	return !slices.ContainsFunc(in.turns, func(s *sender) bool { return s.queue.Len() > 0 })
}

// Push queues a packet, and reports whether one was dropped: its sender's oldest, or
// this one if there is no room for another sender.
func (in *Inbox) Push(packet tandem.Packet) (dropped bool) {
	s := in.byPeer[packet.From]
	if s == nil {
		if len(in.turns) >= in.config.MaxSenders {
			return true
		}
		last := min(in.next, len(in.turns)) // in a circle, just before the next turn
		s, in.next = in.add(packet.From, last), last+1
	}
	slot, dropped := s.queue.pushSlot()
	if in.config.Copy {
		packet.Data = append(slot.Data[:0], packet.Data...)
	}
	*slot = packet
	return dropped
}

// Pop returns the oldest packet of the next sender that has one, or false if none waits.
func (in *Inbox) Pop() (tandem.Packet, bool) {
	for i := range in.turns {
		turn := (in.next + i) % len(in.turns)
		s := in.turns[turn]
		if s.queue.Len() == 0 {
			continue
		}
		packet := in.take(s.queue.popSlot())
		in.next = turn + 1
		if s.queue.Len() == 0 && !s.registered {
			in.remove(turn)
			in.next, in.spare = turn, append(in.spare, s)
		}
		return packet, true
	}
	return tandem.Packet{}, false
}

// take returns a slot's packet with Data that no later Push can overwrite.
func (in *Inbox) take(slot *tandem.Packet) tandem.Packet {
	packet := *slot
	if in.config.Copy {
		in.popped = append(in.popped[:0], slot.Data...)
		packet.Data = in.popped
	} else {
		slot.Data = nil // or the slot would keep it from being collected
	}
	return packet
}

func (in *Inbox) add(peer tandem.PeerID, turn int) (s *sender) {
	if last := len(in.spare) - 1; last >= 0 {
		s, in.spare = in.spare[last], in.spare[:last]
	} else {
		s = &sender{queue: NewQueue(in.config.MaxPackets)}
	}
	s.peer = peer
	in.byPeer[peer], in.turns = s, slices.Insert(in.turns, turn, s)
	return s
}

func (in *Inbox) remove(turn int) {
	delete(in.byPeer, in.turns[turn].peer)
	in.turns = slices.Delete(in.turns, turn, turn+1)
}
