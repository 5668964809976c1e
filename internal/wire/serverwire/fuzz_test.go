package serverwire

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

func blanks() []Layout {
	return []Layout{&Hello{}, &Inputs{}, &Status{}, &Goodbye{}, &Welcome{}, &Snapshot{}, &News{}, &News{}, &News{}}
}

var samples = []Layout{
	&Hello{Protocol: Protocol, Run: 1, Echo: 2, Game: "g", Version: "v", Refusal: RefusedFull, Key: make([]byte, 32), Proof: make([]byte, 64)},
	&Inputs{Header: Header{Seq: 200}, Snapshot: 3, First: 9, Held: [][]byte{nil, {1}, {1}, nil, {2, 3}}},
	&Status{Frame: 7, Part: 1, Parts: 2, Data: []byte{1}},
	&Goodbye{Reason: tandem.Kicked},
	&Welcome{Match: tandem.Match{Seed: 5, Rate: 60, Seats: []tandem.PeerID{1, tandem.NoPeer}, Setup: []byte{1}}, Player: 1, SnapshotEvery: 3},
	&Snapshot{Frame: 9, Age: 3, News: 4, Packed: []byte{1}},
	&News{Event: tandem.Event{Kind: tandem.Left, Frame: 3, Peer: 4, Player: 5, Reason: tandem.Quit}},
	&News{Kind: NewsEffect, Effect: tandem.Effect{Kind: -1, ID: 1<<31 - 1, Args: [3]int32{-1 << 31, 0, 1}}},
	&News{Kind: NewsMessage, Message: []byte("hi")},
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
		if state, _, err := ParseScene(data); err == nil {
			require.Equal(t, data[:len(state)], state)
		}
	})
}
