package serverwire

import (
	"math"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/bytereader"
)

// NewsKind says which fields of a News count.
type NewsKind uint8

const (
	NewsEvent    NewsKind = iota // Event, Cause and Text
	NewsEffect                   // Effect, and Event.Frame
	NewsMessage                  // Message
	NewsStanding                 // Standing
	NewsExit                     // Exit; it is the last
)

// MaxCause is the highest number for the cause of a refusal. Package authority has their list.
const MaxCause = 6

// News is something that happens once.
type News struct {
	Kind     NewsKind
	Event    tandem.Event
	Cause    uint8
	Text     string
	Effect   tandem.Effect
	Message  []byte
	Standing Standing
	Exit     Exit
}

func (n *News) walk(c *cursor) {
	switch number(c, &n.Kind, NewsExit); n.Kind {
	case NewsEvent:
		c.frame(&n.Event.Frame)
		number(c, &n.Event.Kind, math.MaxUint8)
		number(c, &n.Event.Peer, tandem.NoPeer)
		c.player(&n.Event.Player)
		number(c, &n.Event.Reason, tandem.Kicked)
		if number(c, &n.Cause, MaxCause); n.Cause > 0 {
			c.name(&n.Text)
		}
	case NewsEffect:
		c.frame(&n.Event.Frame)
		c.int32(&n.Effect.Kind)
		c.int32(&n.Effect.ID)
		for i := range n.Effect.Args {
			c.int32(&n.Effect.Args[i])
		}
	case NewsMessage:
		c.bytes(&n.Message, tandem.MaxCommand)
	case NewsStanding:
		n.Standing.walk(c)
	case NewsExit:
		number(c, &n.Exit.Reason, tandem.Kicked)
		c.uint64(&n.Exit.Read)
		c.bool(&n.Exit.Returning)
	}
}

// NextNews splits the first News off a list.
func NextNews(src []byte) (news News, rest []byte, err error) {
	c := cursor{reading: true, in: bytereader.New(src)}
	news.walk(&c)
	if c.in.Failed() {
		return News{}, nil, wire.ErrMalformed
	}
	return news, c.in.Peek(), nil
}

// Exit ends a link in order.
type Exit struct {
	Reason    tandem.Reason // 0 if the server stops
	Read      uint64        // how many of the client's requests were; the rest never will be
	Returning bool          // the server means to come back
}

// Phase is a part of a match. Package authority says what each is.
type Phase uint8

const (
	Waiting Phase = iota + 1
	Loading
	Playing
	Planning
	Paused
	Over
)

// Standing is all about a match that is not its state. It is sent whole when any of it changes.
type Standing struct {
	Phase   Phase
	Frame   tandem.Frame // frames run
	Limited bool
	Left    time.Duration // of the phase or the turn, if Limited
	Seats   []Seat
	Ranks   []int
}

// Seat is one of a Standing's.
type Seat struct {
	Peer                       tandem.PeerID
	Bot, Loading, Away, ToMove bool
}

func (s *Standing) walk(c *cursor) {
	number(c, &s.Phase, Over)
	c.frame(&s.Frame)
	c.bool(&s.Limited)
	number(c, &s.Left, math.MaxInt64)
	for i := range list(c, &s.Seats, tandem.MaxPlayers) {
		seat := &s.Seats[i]
		number(c, &seat.Peer, tandem.NoPeer)
		c.flags(&seat.Bot, &seat.Loading, &seat.Away, &seat.ToMove)
	}
	for i := range list(c, &s.Ranks, len(s.Seats)) {
		number(c, &s.Ranks[i], math.MaxInt32)
	}
	c.require(s.Phase != 0 && (len(s.Ranks) == 0 || len(s.Ranks) == len(s.Seats)))
}
