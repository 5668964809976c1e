package serverwire

import (
	"encoding/binary"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/bytereader"
)

// The first byte of a message from a server. A client's are all a [Request].
const (
	TopicWelcome  byte = iota // a Welcome
	TopicSnapshot             // a Snapshot
	TopicNews                 // one News after another
)

// Welcome is a server's first message of each match.
type Welcome struct {
	Match         tandem.Match
	Round         uint32
	Players       []tandem.Player // none for a spectator
	SnapshotEvery int

	Admin, Variable, Turns bool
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
	number(c, &w.Round, math.MaxUint32)
	for i := range list(c, &w.Players, len(m.Seats)) {
		number(c, &w.Players[i], tandem.Player(len(m.Seats)-1))
	}
	number(c, &w.SnapshotEvery, m.Rate)
	c.flags(&w.Admin, &w.Variable, &w.Turns)
	c.require(len(m.Seats) > 0 && w.SnapshotEvery > 0)
}

// Snapshot is a scene as its difference from an earlier one.
type Snapshot struct {
	Scene  uint64       // ids rise, also from one match to the next
	Age    uint64       // how much lower the base's is; 0 if there is none
	Frame  tandem.Frame // frames run
	News   uint64       // how many this client had been sent by then
	Packed []byte       // a delta, through [wire.Pack]
}

func (s *Snapshot) walk(c *cursor) {
	c.uint64(&s.Scene)
	number(c, &s.Age, s.Scene)
	c.frame(&s.Frame)
	c.uint64(&s.News)
	c.tail(&s.Packed)
}

// MaxScene is the size of the largest state with the largest inputs.
const MaxScene = tandem.MaxState + 1<<15

func (c *cursor) seats(seats *[]tandem.Input) {
	for i := range list(c, seats, tandem.MaxPlayers) {
		c.bool(&(*seats)[i].Present)
		c.bytes(&(*seats)[i].Data, tandem.MaxInput)
	}
}

// AppendScene makes a scene of a state, by adding who is present and what they
// hold. That comes last, so that its size does not move the state.
func AppendScene(state []byte, inputs []tandem.Input) []byte {
	c := cursor{out: state}
	c.seats(&inputs)
	return binary.LittleEndian.AppendUint16(c.out, uint16(len(c.out)-len(state)))
}

// ParseScene undoes AppendScene, and reuses the memory of inputs.
func ParseScene(scene []byte, inputs *[]tandem.Input) (state []byte, err error) {
	end := len(scene) - 2
	if end < 0 || int(binary.LittleEndian.Uint16(scene[end:])) > end {
		return nil, wire.ErrMalformed
	}
	split := end - int(binary.LittleEndian.Uint16(scene[end:]))
	c := cursor{reading: true, in: bytereader.New(scene[split:end])}
	c.seats(inputs)
	return scene[:split:split], c.end()
}

// Wish is what a Request is for.
type Wish uint8

const (
	Command   Wish = iota // Data, for Player
	CommandAt             // the same, on Frame
	Orders                // Data is a list of commands, for the turn that began on Frame
	Leave
	Loaded
	Pause
	Resume
	Kick     // Player
	Settings // Data
)

// MaxRequest is the size of the largest.
const MaxRequest = wire.MaxBatch + 32

// Request is a message from a client.
type Request struct {
	Wish   Wish
	Round  uint32
	Player tandem.Player
	Frame  tandem.Frame
	Data   []byte
}

func (r *Request) walk(c *cursor) {
	number(c, &r.Wish, Settings)
	number(c, &r.Round, math.MaxUint32)
	c.player(&r.Player)
	c.frame(&r.Frame)
	c.tail(&r.Data)
	if r.Wish == Orders {
		c.require(wire.ValidCommands(r.Data))
	} else {
		c.require(len(r.Data) <= tandem.MaxCommand)
	}
}
