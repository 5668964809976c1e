package serverwire

import (
	"encoding/binary"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/bytereader"
)

// The first byte of a message on a reliable stream.
const (
	TopicCommand  byte = iota // client: the rest is a command
	TopicLeave                // client: nothing more
	TopicWelcome              // server: a Welcome
	TopicSnapshot             // server: a Snapshot
	TopicNews                 // server: one News after another
)

// Welcome is a server's first message.
type Welcome struct {
	Match         tandem.Match
	Player        tandem.Player
	SnapshotEvery int
}

func (w *Welcome) walk(c *cursor) {
	m := &w.Match
	c.name(&m.Game)
	c.name(&m.Version)
	c.uint64(&m.Seed)
	number(c, &m.Rate, tandem.MaxRate)
	for i := range list(c, &m.Seats, tandem.MaxPlayers) {
		number(c, &m.Seats[i], tandem.NoPeer)
	}
	c.bytes(&m.Setup, tandem.MaxSetup)
	number(c, &w.Player, tandem.MaxPlayers)
	number(c, &w.SnapshotEvery, m.Rate)
	c.require(int(w.Player) < len(m.Seats) && w.SnapshotEvery > 0)
}

// Snapshot is a scene as its difference from an earlier one.
type Snapshot struct {
	Frame  tandem.Frame // frames run
	Age    tandem.Frame // of the base; 0 if there is none
	News   uint64       // how many this client had been sent by then
	Packed []byte       // a delta, through [wire.Pack]
}

func (s *Snapshot) walk(c *cursor) {
	c.frame(&s.Frame)
	number(c, &s.Age, s.Frame)
	c.uint64(&s.News)
	c.tail(&s.Packed)
}

// MaxScene is the size of the largest state with the largest inputs.
const MaxScene = tandem.MaxState + 1<<15

// seats is the part of a scene after the state.
type seats []tandem.Input

func (s *seats) walk(c *cursor) {
	for i := range list(c, (*[]tandem.Input)(s), tandem.MaxPlayers) {
		c.bool(&(*s)[i].Present)
		c.bytes(&(*s)[i].Data, tandem.MaxInput)
	}
}

// AppendScene makes a scene of a state, by adding who is present and what they
// hold. That comes last, so that its size does not move the state.
func AppendScene(state []byte, inputs []tandem.Input) []byte {
	scene := Append(state, (*seats)(&inputs))
	return binary.LittleEndian.AppendUint16(scene, uint16(len(scene)-len(state)))
}

// ParseScene undoes AppendScene.
func ParseScene(scene []byte) (state []byte, inputs []tandem.Input, err error) {
	end := len(scene) - 2
	if end < 0 || int(binary.LittleEndian.Uint16(scene[end:])) > end {
		return nil, nil, wire.ErrMalformed
	}
	split := end - int(binary.LittleEndian.Uint16(scene[end:]))
	err = Parse(scene[split:end], (*seats)(&inputs))
	return scene[:split:split], inputs, err
}

// NewsKind says which field of a News counts.
type NewsKind uint8

const (
	NewsEvent NewsKind = iota
	NewsEffect
	NewsMessage
)

// News is something that happens once.
type News struct {
	Kind    NewsKind
	Event   tandem.Event // its Frame is that of an effect too
	Effect  tandem.Effect
	Message []byte
}

func (n *News) walk(c *cursor) {
	number(c, &n.Kind, NewsMessage)
	c.frame(&n.Event.Frame)
	switch n.Kind {
	case NewsEvent:
		number(c, &n.Event.Kind, math.MaxUint8)
		number(c, &n.Event.Peer, tandem.NoPeer)
		number(c, &n.Event.Player, tandem.MaxPlayers-1)
		number(c, &n.Event.Reason, tandem.Kicked)
	case NewsEffect:
		c.int32(&n.Effect.Kind)
		c.int32(&n.Effect.ID)
		for i := range n.Effect.Args {
			c.int32(&n.Effect.Args[i])
		}
	case NewsMessage:
		c.bytes(&n.Message, tandem.MaxCommand)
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
