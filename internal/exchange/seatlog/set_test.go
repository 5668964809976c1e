package seatlog

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/wire"
)

// open returns logs with these holders. Each letter of a script appends an entry:
// x leaves, and any other is held input.
func open(holders []tandem.PeerID, scripts ...string) *Set {
	s := New(60)
	s.Open(0, FirstRoster(holders), nil)
	for p, place := range s.roster.Seats {
		if !place.Vacant {
			s.Give(tandem.Player(p), place.Member)
		}
	}
	for p, script := range scripts {
		for _, letter := range []byte(script) {
			if letter == 'x' {
				s.Close(tandem.Player(p), tandem.Departed)
			} else {
				s.Append(tandem.Player(p), inputbuf.Entry{Data: []byte{letter}})
			}
		}
	}
	return s
}

// script is the inverse, with a dash for an empty seat.
func script(s *Set, p tandem.Player) (text string) {
	for f := range s.Next(p) {
		switch entry := s.Log(p).At(f); {
		case entry.Absent && len(entry.Extra) > 0:
			text += "x"
		case entry.Absent:
			text += "-"
		default:
			text += string(entry.Data)
		}
	}
	return text
}

func extend(s *Set) (all []tandem.Event) {
	for changes := s.Extend(); changes != nil; changes = s.Extend() {
		all = append(all, changes...)
	}
	return all
}

func extra(x wire.Extra) inputbuf.Entry { return inputbuf.Entry{Extra: x.Append(nil)} }

var (
	two        = []tandem.PeerID{0, 1}
	oneAndFree = []tandem.PeerID{0, tandem.NoPeer}
)

func TestCompleteIsTheShortestOpenLog(t *testing.T) {
	for _, c := range []struct {
		holders       []tandem.PeerID
		first, second string
		complete      tandem.Frame
		secondAfter   string
	}{
		{two, "aaa", "", 0, ""},
		{two, "aaa", "bb", 2, "bb"},
		{two, "aaaa", "bx", 4, "bx--"},
		{two, "ax", "bbx", 3, "bbx"},
		{oneAndFree, "aa", "", 2, "--"},
	} {
		s := open(c.holders, c.first, c.second)
		extend(s)
		assert.Equal(t, c.complete, s.Complete(), c)
		assert.Equal(t, c.secondAfter, script(s, 1), c)
	}
}

func TestAJoinCountsOnlyIfItFits(t *testing.T) {
	for _, c := range []struct {
		name string
		join wire.Join
		fits bool
	}{
		{"the free seat", wire.Join{Member: 1, Peer: 7, Seats: 0b10}, true},
		{"a member's number", wire.Join{Member: 0, Peer: 7, Seats: 0b10}, false},
		{"a number that is yet to come", wire.Join{Member: 2, Peer: 7, Seats: 0b10}, false},
		{"a taken seat", wire.Join{Member: 1, Peer: 7, Seats: 0b11}, false},
		{"a seat that does not exist", wire.Join{Member: 1, Peer: 7, Seats: 0b110}, false},
		{"a peer that has a seat", wire.Join{Member: 1, Peer: 0, Seats: 0b10}, false},
	} {
		s := open(oneAndFree, "a")
		c.join.Run, c.join.Lead = 9, 3
		s.Append(0, extra(wire.Extra{HasJoin: true, Join: c.join}))
		var want []tandem.Event
		if c.fits {
			want = []tandem.Event{{Kind: tandem.Joined, Frame: 1, Peer: 7, Player: 1}}
		}
		assert.Equal(t, want, extend(s), c.name)
		assert.Equal(t, !c.fits, s.Roster().Seats[1].Vacant, c.name)
	}
}

func TestConfirmTellsOfEachChangeOnTheFrameWhereItShows(t *testing.T) {
	s := open(oneAndFree)
	s.Append(0, extra(wire.Extra{Controls: wire.Pause, HasJoin: true, Join: wire.Join{Member: 1, Peer: 7, Run: 9, Seats: 0b10, Lead: 2}}))
	s.Append(0, extra(wire.Extra{Controls: wire.Pause}))
	s.Append(0, extra(wire.Extra{Controls: wire.Resume}))
	s.Close(0, tandem.Kicked)
	require.Len(t, s.Extend(), 2)
	s.Give(1, 1)
	s.Append(1, inputbuf.Entry{})
	s.Append(1, inputbuf.Entry{})
	extend(s)

	for f, c := range []struct {
		events  []tandem.Event
		paused  bool
		present []tandem.PeerID
	}{
		{[]tandem.Event{{Kind: tandem.Paused}}, true, oneAndFree},
		{nil, true, oneAndFree},
		{[]tandem.Event{{Kind: tandem.Resumed, Frame: 2}, {Kind: tandem.Joined, Frame: 2, Peer: 7, Player: 1}}, false, []tandem.PeerID{0, 7}},
		{[]tandem.Event{{Kind: tandem.Left, Frame: 3, Reason: tandem.Kicked}}, false, []tandem.PeerID{tandem.NoPeer, 7}},
	} {
		assert.Equal(t, c.events, append([]tandem.Event(nil), s.Confirm()...), "frame %d", f)
		assert.Equal(t, c.paused, s.Paused(), "frame %d", f)
		assert.Equal(t, c.present, s.AppendPresent(nil), "frame %d", f)
	}
}

// run is seat 1 of a sender's logs from a frame on, as it comes out of a packet.
func run(t *testing.T, sender *Set, first tandem.Frame) *wire.Run {
	var out, in wire.Frame
	packet, _ := out.AppendRun(out.AppendHeader(nil), 1, false, sender.Log(1), first, sender.Next(1))
	require.NoError(t, in.Parse(out.Seal(packet, 1), 1, 0, 0))
	return &in.Runs[0]
}

func TestARunNeverChangesWhatIsHeld(t *testing.T) {
	for _, c := range []struct {
		name, held, sent string
		first            tandem.Frame
		after            string // empty if the run is refused
	}{
		{"new entries", "ab", "abbc", 2, "abbc"},
		{"an overlap", "abb", "abbc", 1, "abbc"},
		{"old news", "abbc", "ab", 0, "abbc"},
		{"a gap", "a", "abbc", 2, "a"},
		{"a leaving", "a", "abx", 0, "abx"},
		{"entries past a leaving", "ax", "axb", 0, "ax"},
		{"another input", "abb", "acc", 0, ""},
		{"a repeat for a change", "ab", "aac", 0, ""},
		{"a change for a repeat", "aa", "abc", 0, ""},
		{"an input for a leaving", "ax", "ab", 0, ""},
	} {
		s, r := open(two, "", c.held), run(t, open(two, "", c.sent), c.first)
		require.Equal(t, c.after != "", s.Consistent(s.Logged(1), r), c.name)
		require.Equal(t, c.held, script(s, 1), c.name)
		if c.after != "" {
			s.Take(s.Logged(1), r, wire.MaxFrame)
			assert.Equal(t, c.after, script(s, 1), c.name)
		}
	}
}

func TestALogRunsOnlySoFarAhead(t *testing.T) {
	s, sender := open(two), open(two, "", strings.Repeat("a", 2*MaxAhead))
	for range 2 * MaxAhead / wire.MaxRun {
		s.Take(s.Logged(1), run(t, sender, s.Next(1)), wire.MaxFrame)
	}
	assert.EqualValues(t, MaxAhead, s.Next(1))
}

func TestAnEntryWaitsForItsBatch(t *testing.T) {
	batch := Batch{BatchID(1, 1), wire.AppendCommand(nil, []byte("go"))}
	s, sender := open(two), open(two, "", "a")
	sender.Append(1, extra(wire.Extra{Batch: batch.ID, Commands: batch.List}))

	s.Take(s.Logged(1), run(t, sender, 0), wire.MaxFrame)
	require.EqualValues(t, 1, s.Next(1))
	s.AddBatch(1, batch)
	s.Take(s.Logged(1), run(t, sender, 0), wire.MaxFrame)
	assert.Equal(t, sender.Log(1).At(1), s.Log(1).At(1))
	assert.Empty(t, s.PendingBatches(1))
	assert.True(t, s.HasBatch(1, batch.ID), "a late copy must not be kept")
}

func TestTrimKeepsWhatIsNeededOrWanted(t *testing.T) {
	for _, c := range []struct{ needed, wanted, first tandem.Frame }{{5, 8, 5}, {8, 3, 4}, {0, 0, 0}} {
		s := open(two, "abcdefghij", "abcdefghij")
		s.Trim(c.needed, c.wanted)
		assert.True(t, s.ReachesBackTo(c.first), c)
		assert.False(t, s.ReachesBackTo(c.first-1), c)
	}
}

func TestAnOpenSeatIsNeverEmptyWithoutAReason(t *testing.T) {
	leaver := open(two, "", "a")
	leaver.Log(1).Append(inputbuf.Entry{Absent: true})
	s := open(two, "", "a")
	assert.False(t, s.Consistent(s.Logged(1), run(t, leaver, 0)), "leaving without one")

	// A joiner's log opens after absent entries, and its first must not repeat them.
	joiner, empty := open(oneAndFree), open(oneAndFree, "aa")
	joiner.Give(1, 1)
	extend(empty)
	assert.False(t, joiner.Consistent(joiner.Logged(1), run(t, empty, 0)))
}
