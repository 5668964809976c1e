package serverwire

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

func blanks() (blanks []Layout) {
	for _, sample := range samples {
		blanks = append(blanks, reflect.New(reflect.TypeOf(sample).Elem()).Interface().(Layout))
	}
	return blanks
}

var samples = []Layout{
	&Hello{Protocol: Protocol, Run: 1, Echo: 2, Game: "g", Version: "v", Refusal: RefusedFull, Key: make([]byte, 32), Proof: make([]byte, 64), Seats: 2, Text: "a.b.c"},
	&Inputs{Header: Header{Seq: 200}, Round: 1, Scene: 3, Loss: 5, Runs: []Run{
		{First: 9, Skipped: 9, Count: 1}, {First: 10, Count: 2, Data: []byte{1}}, {Seat: 1, First: 12, Count: 253, Data: []byte{2, 3}},
	}},
	&Status{Clock: Clock{Round: 2, Frame: 7, Owed: -30, Speed: FullSpeed}, Held: -2, Lateness: 3, Scene: 8, Part: 1, Parts: 2, Data: []byte{1}},
	&Goodbye{Reason: tandem.Kicked},
	&Welcome{Match: tandem.Match{Seed: 5, Rate: 60, Seats: []tandem.PeerID{1, tandem.NoPeer}, Setup: []byte{1}}, Round: 1, Players: []tandem.Player{1}, SnapshotEvery: 3, Turns: true},
	&Snapshot{Scene: 12, Frame: 9, Age: 3, News: 4, Packed: []byte{1}},
	&Request{Wish: Orders, Round: 1, Player: 2, Frame: 3, Data: []byte{1, 7}},
	&News{Event: tandem.Event{Kind: tandem.Left, Frame: 3, Peer: 4, Player: 5, Reason: tandem.Quit}},
	&News{Event: tandem.Event{Kind: tandem.RequestRefused, Player: -1}, Cause: 1, Text: "no"},
	&News{Kind: NewsEffect, Effect: tandem.Effect{Kind: -1, ID: 1<<31 - 1, Args: [3]int32{-1 << 31, 0, 1}}},
	&News{Kind: NewsMessage, Message: []byte("hi")},
	&News{Kind: NewsStanding, Standing: Standing{Phase: Over, Frame: 4, Limited: true, Left: 5, Seats: []Seat{{Peer: 1, Away: true}}, Ranks: []int{0}}},
	&News{Kind: NewsExit, Exit: Exit{Reason: tandem.Kicked, Read: 3, Returning: true}},
}

func TestTheLargestPacketsFit(t *testing.T) {
	const most, kindAndSeal = math.MaxUint64, 4
	header := Header{Seq: 255, Timing: wire.Timing{Sent: 65535, Echo: 65535}, Ack: wire.ChunkAck{Next: most, Later: most}}
	run := Run{Seat: 63, First: wire.MaxFrame, Skipped: wire.MaxFrame, Count: 64, Data: make([]byte, Room/4-RunOverhead)}
	for _, packet := range []Layout{
		&Inputs{Header: header, Round: math.MaxUint32, Scene: most, Runs: []Run{run, run, run, run}},
		&Status{Header: header, Clock: Clock{math.MaxUint32, wire.MaxFrame, math.MinInt32, MaxSpeed}, Held: math.MinInt32, Lateness: 240, Scene: most, Parts: 2, Data: make([]byte, Room)},
	} {
		require.LessOrEqual(t, len(Append(nil, packet))+kindAndSeal, tandem.MaxPacket)
	}
}

func TestRoundTrip(t *testing.T) {
	for i, got := range blanks() {
		require.NoError(t, Parse(Append(nil, samples[i]), got))
		require.Equal(t, samples[i], got)
	}
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		f.Add(Append(nil, sample))
	}
	f.Add(AppendScene([]byte("state"), []tandem.Input{{Present: true, Data: []byte{1}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		again := blanks()
		for i, first := range blanks() {
			if Parse(data, first) == nil {
				require.NoError(t, Parse(Append(nil, first), again[i]))
				require.Equal(t, first, again[i])
			}
		}
		if _, rest, err := NextNews(data); err == nil {
			require.Less(t, len(rest), len(data))
		}
		if state, err := ParseScene(data, new([]tandem.Input)); err == nil {
			require.Equal(t, data[:len(state)], state)
		}
	})
}
