package wire

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
)

var (
	sampleJoin  = Join{Member: 3, Peer: 9, Run: 77, Key: PublicKey{1, 2}, Seats: 1<<63 | 2, Lead: MaxLead}
	sampleHello = Hello{
		Protocol: Protocol, Run: 5, Echo: 6, Role: tandem.Joining, Key: PublicKey{7}, Proof: [64]byte{8}, Seats: 2, Delay: 30, Have: 900, HistoryHash: 4,
		Terms: Terms{Game: "g", Version: "v", Mode: "m", Seed: 1, Rate: 60, HashEvery: 2, Seats: []tandem.PeerID{0, tandem.NoPeer}, Relay: 4, SetupSize: 3, Start: 8},
	}
	sampleSnapshot = Snapshot{
		Frame: 100, Chain: 9, Last: [][]byte{{1}, {}}, Packed: Pack(bytes.Repeat([]byte("state"), 50)),
		Roster: Roster{Known: 2, Paused: true, Seats: []Seat{{Peer: 1, Member: 1, Run: 3, From: 120}, {Vacant: true, Reason: tandem.Quit}}},
	}
	sampleFrame = Frame{
		Seq: 200, Complete: 70_000, Ack: 70_003, NeedsDetour: true, HasHash: true, HashAt: 69_998, Hash: 0xBEEF,
		HasTiming: true, Timing: Timing{Sent: 1, HasEcho: true, Echo: 2, HasClock: true, Clock: 16*70_000 - 5, Lead: 60, Slowdown: 30},
		HasView: true, View: View{Known: 4, Alive: Members{0, 3}, Wants: []Want{{Seat: 1, Held: 70_002, Cause: CauseQuit}}},
	}
)

func TestRunsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const start = 1000
		log := inputbuf.NewHistory(start, inputbuf.Entry{}, 2)
		for range rapid.IntRange(1, 30).Draw(t, "changes") {
			entry := inputbuf.Entry{Data: slices.Clone(log.At(log.Next() - 1).Data)}
			switch kind := rapid.IntRange(0, 9).Draw(t, "kind"); {
			case kind == 0:
				entry = inputbuf.Entry{Absent: true, Extra: rapid.SliceOfN(rapid.ByteRange(1, 4), 0, 1).Draw(t, "reason")}
			case kind == 1:
				extra := Extra{Controls: Pause, HasJoin: true, Join: sampleJoin, Commands: AppendCommand(nil, make([]byte, rapid.IntRange(0, MaxInline-2).Draw(t, "command")))}
				entry.Extra = extra.Append(nil)
			case kind == 2 || len(entry.Data) == 0:
				entry.Data = make([]byte, rapid.IntRange(0, tandem.MaxInput).Draw(t, "size"))
			default:
				for range kind - 2 {
					entry.Data[rapid.IntRange(0, len(entry.Data)-1).Draw(t, "at")]++
				}
			}
			log.Append(entry)
			for range rapid.IntRange(0, 40).Draw(t, "repeats") {
				log.Repeat()
			}
		}
		var data []byte
		for f := tandem.Frame(start); f < log.Next(); {
			sent, got := Frame{Complete: start, Ack: start}, Frame{}
			packet, next := sent.AppendRun(sent.AppendHeader(nil), 5, f%2 == 0, log, f, log.Next())
			packet = sent.Seal(packet, 1)
			require.LessOrEqual(t, len(packet), MaxSize)
			require.NoError(t, got.Parse(packet, 1, start, 5))
			run := got.Runs[0]
			require.Equal(t, Run{Seat: 5, First: f, End: next, Changes: run.Changes}, run)
			for ; f < next; f++ {
				if want := log.At(f); len(run.Changes) > 0 && run.Changes[0].Frame == f {
					data, _ = run.Changes[0].Apply(data)
					require.True(t, bytes.Equal(want.Data, data) && bytes.Equal(want.Extra, run.Changes[0].Extra) && want.Absent == run.Changes[0].Absent())
					run.Changes = run.Changes[1:]
				} else {
					require.True(t, log.Repeats(f))
				}
			}
		}
	})
}

func TestAFrameOpensOnlyWithItsKeyAndNearItsTime(t *testing.T) {
	packet := sampleFrame.Seal(sampleFrame.AppendHeader(nil), 1)
	var got Frame
	require.NoError(t, got.Parse(packet, 1, 60_000, 0))
	assert.Equal(t, sampleFrame, got)
	assert.Error(t, got.Parse(packet, 2, 70_000, 0))
	assert.Error(t, got.Parse(packet, 1, 70_000+1<<16, 0))
}

func TestTheLargestHelloFits(t *testing.T) {
	h := sampleHello
	h.Terms.Game, h.Terms.Seats = string(make([]byte, tandem.MaxName)), make([]tandem.PeerID, tandem.MaxPlayers)
	h.Terms.Version = h.Terms.Game
	packet := h.Append(nil)
	assert.LessOrEqual(t, len(packet), MaxSize)
	got, err := ParseHello(packet)
	require.NoError(t, err)
	assert.Equal(t, &h, got)
}

func TestUnpackRefusesDamageAndHugeClaims(t *testing.T) {
	for i := range sampleSnapshot.Packed {
		damaged := slices.Clone(sampleSnapshot.Packed)
		damaged[i] ^= 1
		_, err := Unpack(damaged)
		require.Error(t, err)
	}
	claim := append(appendCount(nil, tandem.MaxState), make([]byte, 20)...)
	assert.Zero(t, testing.AllocsPerRun(1, func() { _, _ = Unpack(claim) }))
}

// The fuzzers add the checks themselves, or they would never get past them.

func FuzzFrame(f *testing.F) {
	log := inputbuf.NewHistory(70_000, inputbuf.Entry{Data: make([]byte, 12)}, 2)
	extra := Extra{HasJoin: true, Join: sampleJoin, Commands: AppendCommand(nil, []byte("go"))}
	log.Append(inputbuf.Entry{Data: []byte{0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0}})
	log.Append(inputbuf.Entry{Data: []byte{1}, Extra: extra.Append(nil)})
	seed, _ := sampleFrame.AppendRun(sampleFrame.AppendHeader(nil), 1, false, log, 70_000, 70_002)
	f.Add(seed, int64(sampleFrame.Complete))
	f.Fuzz(func(t *testing.T, packet []byte, complete int64) {
		p := Frame{Complete: tandem.Frame(complete) % MaxFrame}
		if p.Parse(p.Seal(slices.Clone(packet), 1), 1, p.Complete, 0) != nil {
			return
		}
		for _, run := range p.Runs {
			require.True(t, run.First >= 0 && run.First < run.End && run.End-run.First <= MaxRun)
			for _, change := range run.Changes {
				data, _ := change.Apply(make([]byte, 12))
				require.LessOrEqual(t, len(data), tandem.MaxInput)
				require.True(t, change.Absent() || ValidCommands(ReadExtra(change.Extra).Commands))
			}
		}
	})
}

func FuzzHello(f *testing.F) {
	seed := sampleHello.Append(nil)
	f.Add(seed[:len(seed)-8])
	f.Fuzz(func(t *testing.T, packet []byte) {
		if h, err := ParseHello(appendChecksum(slices.Clone(packet))); err == nil && h.Protocol == Protocol {
			again, err := ParseHello(h.Append(nil))
			require.NoError(t, err)
			require.Equal(t, h, again)
		}
	})
}

func FuzzSnapshot(f *testing.F) {
	f.Add(sampleSnapshot.Append(nil))
	f.Fuzz(func(t *testing.T, body []byte) {
		if s, err := ParseSnapshot(body); err == nil {
			again, err := ParseSnapshot(s.Append(nil))
			require.NoError(t, err)
			require.Equal(t, s, again)
			state, _ := Unpack(s.Packed)
			require.LessOrEqual(t, len(state), 22*len(body))
		}
	})
}

func FuzzBodies(f *testing.F) {
	f.Add((&Message{Topic: TopicNews, OtherEnd: 2, Seat: 3, Number: 4}).AppendHead(nil))
	f.Add(AppendMarks(nil, []Mark{{0, 1}, {5, 2}}))
	f.Add(sampleJoin.Append(nil))
	f.Add(Chunk{Number: 300, Last: true, Data: []byte{1}}.Append(nil)[1:])
	f.Add(ChunkAck{Next: 3, Later: 6}.Append(nil)[1:])
	f.Add(Members{1, 2}.Append(nil))
	f.Add(AppendCounts(nil, []int64{0, 300}))
	account := Account{Confirmed: sampleSnapshot.Frame, Base: sampleSnapshot, Offers: []OffersNote{{}}}
	for range sampleSnapshot.Roster.Seats {
		account.Entries = append(account.Entries, Stretches{{inputbuf.Entry{Data: []byte{1}, Extra: []byte{byte(Pause)}}, 0, 3}})
	}
	f.Add(account.Append(nil))
	f.Fuzz(func(t *testing.T, body []byte) {
		stable(t, body, ParseMessage, func(m Message) []byte { return append(m.AppendHead(nil), m.Body...) })
		stable(t, body, ParseMarks, func(m []Mark) []byte { return AppendMarks(nil, m) })
		stable(t, body, ParseJoin, func(j Join) []byte { return j.Append(nil) })
		stable(t, body, ParseChunk, func(c Chunk) []byte { return c.Append(nil)[1:] })
		stable(t, body, ParseChunkAck, func(a ChunkAck) []byte { return a.Append(nil)[1:] })
		stable(t, body, ParseCounts, func(c []int64) []byte { return AppendCounts(nil, c) })
		stable(t, body, ParseAccount, func(a *Account) []byte { return a.Append(nil) })
		stable(t, body, ParseMembers, func(m Members) []byte { return m.Append(nil) })
		if _, enclosed, err := ParseDetour(body); err == nil {
			require.NotEmpty(t, enclosed)
		}
	})
}

// stable requires that whatever parses comes back the same after encoding.
func stable[T any](t *testing.T, body []byte, parse func([]byte) (T, error), encode func(T) []byte) {
	if value, err := parse(body); err == nil {
		again, err := parse(encode(value))
		require.NoError(t, err)
		require.Equal(t, value, again)
	}
}
