package vectors

import (
	"encoding/hex"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/wire"
)

const near = 70_000

var key = wire.NewKey(1, 2)

// packet returns the line for some bytes, with the fields that are read from them.
func packet[T any](t *testing.T, name string, bytes []byte, parse func([]byte) (T, error)) string {
	fields, err := parse(bytes)
	require.NoError(t, err, name)
	line, err := json.Marshal(struct {
		Name, Hex string
		Fields    T
	}{name, hex.EncodeToString(bytes), fields})
	require.NoError(t, err)
	return string(line)
}

func sealed[T any](t *testing.T, name string, unsealed []byte, parse func([]byte) (T, error)) string {
	return packet(t, name, key.Seal(unsealed), func(bytes []byte) (T, error) {
		body, err := key.Open(bytes)
		require.NoError(t, err)
		return parse(body)
	})
}

func message[T any](t *testing.T, name string, m wire.Message, parse func([]byte) (T, error)) string {
	type whole struct {
		wire.Message
		Body T
	}
	return packet(t, "message: "+name, append(m.AppendHead(nil), m.Body...), func(bytes []byte) (w whole, err error) {
		w.Message, err = wire.ParseMessage(bytes)
		if err == nil {
			w.Body, err = parse(w.Message.Body)
		}
		return w, err
	})
}

func verbatim(body []byte) ([]byte, error) { return body, nil }

type frame struct {
	wire.Frame
	Runs []run
}

type run struct {
	Seat    tandem.Player
	First   tandem.Frame
	Entries []inputbuf.Entry
}

func framePacket(t *testing.T, name string, header wire.Frame, seat tandem.Player, entries ...inputbuf.Entry) string {
	const first = near - 3
	log := inputbuf.NewHistory(first, inputbuf.Entry{Data: make([]byte, 12)}, 2)
	for _, entry := range entries {
		log.Append(entry)
	}
	bytes, _ := header.AppendRun(header.AppendHeader(nil), seat, seat == 0, log, first, log.Next())
	return packet(t, "frame: "+name, header.Seal(bytes, key), func(bytes []byte) (f frame, err error) {
		err = f.Parse(bytes, key, near, 0)
		for _, r := range f.Frame.Runs {
			got, entry := run{Seat: r.Seat, First: r.First}, inputbuf.Entry{Data: make([]byte, 12)}
			for at := r.First; at < r.End; at++ {
				entry.Extra = nil
				if len(r.Changes) > 0 && r.Changes[0].Frame == at {
					entry.Data, _ = r.Changes[0].Apply(append([]byte{}, entry.Data...))
					entry.Extra, entry.Absent, r.Changes = r.Changes[0].Extra, r.Changes[0].Absent(), r.Changes[1:]
				}
				got.Entries = append(got.Entries, entry)
			}
			f.Runs = append(f.Runs, got)
		}
		return f, err
	})
}

func TestPackets(t *testing.T) {
	held := func(changes ...byte) inputbuf.Entry {
		data := make([]byte, 12)
		for _, at := range changes {
			data[at] = 0x10 + at
		}
		return inputbuf.Entry{Data: data}
	}
	extra := func(x wire.Extra) inputbuf.Entry { return inputbuf.Entry{Data: []byte{7}, Extra: x.Append(nil)} }
	commands := wire.AppendCommand(wire.AppendCommand(nil, []byte("go")), nil)
	join := wire.Join{Member: 3, Peer: 9, Run: 77, Key: wire.PublicKey{1, 2, 3}, Seats: 0b101, Lead: 40}
	plain := wire.Frame{Seq: 5, Complete: near + 1, Ack: near + 1, HasHash: true, HashAt: near + 1, Hash: 0xBEEF}
	full := wire.Frame{
		Seq: 255, Complete: near, Ack: near + 3, Wide: true, NeedsDetour: true, HasHash: true, HashAt: near - 2, Hash: 1,
		HasTiming: true, Timing: wire.Timing{Sent: 1000, HasEcho: true, Echo: 2000, HasClock: true, Clock: 16*near + 40, Lead: 2, Slowdown: 30},
		HasView: true, View: wire.View{Known: 3, Alive: wire.Members{0, 2}, Wants: []wire.Want{{Seat: 1, Held: near, Cause: wire.CauseSilent}}},
	}
	hello := wire.Hello{Protocol: 1, Run: 1, Echo: 2, Key: join.Key, Terms: wire.Terms{
		Game: "duel", Version: "1", Mode: "rollback", Seed: 9, Rate: 60, HashEvery: 1, Seats: []tandem.PeerID{0, tandem.NoPeer, 1},
		Relay: tandem.NoPeer, SetupSize: 3, SetupHash: 4, StartHash: 5,
	}}
	second, trailing := hello, plain
	second.Protocol = 2
	trailing.HasTiming, trailing.Timing = true, wire.Timing{Sent: 1000, HasClock: true, Clock: 16 * near, Lead: 2, Slowdown: 30, HasTrail: true, Trail: 4}
	request := hello
	request.Role, request.Proof, request.Seats, request.Have, request.HistoryHash, request.UsesSnapshot = tandem.Joining, [64]byte{6}, 1, 300, 8, true
	snapshot := wire.Snapshot{Frame: 300, Chain: 8, Last: [][]byte{{1, 2}, nil}, Packed: wire.Pack([]byte("state")), Roster: wire.Roster{
		Known: 2, Paused: true, Seats: []wire.Seat{{Peer: 4, Run: 1, Key: join.Key}, {Peer: 5, Member: 1, Run: 2, Vacant: true, Reason: tandem.TimedOut}},
	}}
	resumed := hello
	resumed.Protocol, resumed.Terms.Reseats, resumed.Owns, resumed.Seating = 3, true, 4, []tandem.PeerID{1, tandem.NoPeer, 0}
	resumed.Terms.Owners = 11
	resumed.Terms.Conduct = tandem.Conduct{Kick: tandem.Nobody, Finish: tandem.Majority, MaxPauses: 2, MaxPause: 30 * time.Second}
	calling, quiet := hello, plain
	calling.Protocol, calling.Deadline, calling.Resumes, calling.Have = 3, 50*time.Millisecond, wire.ResumesPlay, 300
	quiet.HasTiming, quiet.Timing = true, wire.Timing{Sent: 1000, HasClock: true, Clock: 16 * near, Lead: 2, Quiet: 2}
	account := wire.Account{
		Confirmed: 301, Awaited: []tandem.PeerID{4}, Lingering: []tandem.PeerID{6}, Lost: wire.Members{1}, Interrupted: wire.Members{1}, StandIns: []int64{0, 9},
		Base: wire.Snapshot{Frame: 300, Roster: snapshot.Roster, Last: snapshot.Last}, OffersFrom: 302, Offers: []wire.OffersNote{{Before: held(), Unsettled: 303, Prints: wire.AppendPrints(nil, extra(wire.Extra{Commands: commands}).Extra)}},
		Entries: []wire.Stretches{
			{{Entry: extra(wire.Extra{Batch: 1, Commands: commands}), First: 300, End: 304}}, {{Entry: inputbuf.Entry{Absent: true}, First: 300, End: 302}},
		},
	}
	type detour struct {
		Peer     tandem.PeerID
		Enclosed []byte
	}
	pin(t, "packets.jsonl", []string{
		packet(t, "hello: a player's", hello.Append(nil), wire.ParseHello),
		packet(t, "hello: a joiner's", request.Append(nil), wire.ParseHello),
		framePacket(t, "the usual one", plain, 0, held(), held(), held(1), held(1)),
		framePacket(t, "masks and lengths", plain, 2, held(0, 3), held(0, 9, 11), inputbuf.Entry{Data: []byte{1}}, inputbuf.Entry{}),
		framePacket(t, "many repeats", plain, 0, make([]inputbuf.Entry, 20)...),
		framePacket(t, "extras", plain, 0, extra(wire.Extra{Commands: commands}), extra(wire.Extra{Controls: wire.Pause, Batch: 1<<32 | 1}),
			extra(wire.Extra{Controls: wire.Resume | wire.Finish, HasJoin: true, Join: join})),
		framePacket(t, "every section, and a departure", full, 1, inputbuf.Entry{Absent: true, Extra: []byte{byte(tandem.Kicked)}}, inputbuf.Entry{Absent: true}),
		sealed(t, "chunk", wire.Chunk{Number: 300, Last: true, Data: []byte("data")}.Append(nil), wire.ParseChunk),
		sealed(t, "chunk ack", wire.ChunkAck{Next: 300, Later: 0b110}.Append(nil), wire.ParseChunkAck),
		sealed(t, "goodbye", []byte{byte(wire.KindGoodbye)}, verbatim),
		sealed(t, "dismissal", wire.Members{0, 200}.Append([]byte{byte(wire.KindDismissal)}), wire.ParseMembers),
		sealed(t, "detour", wire.AppendDetour(nil, wire.KindDetour, 7, []byte{1, 2}), func(body []byte) (d detour, err error) {
			d.Peer, d.Enclosed, err = wire.ParseDetour(body)
			return d, err
		}),
		message(t, "batch", wire.Message{Topic: wire.TopicBatch, OtherEnd: tandem.NoPeer, Seat: 1, Number: 1<<32 | 1, Body: commands}, verbatim),
		message(t, "ask marks", wire.Message{Topic: wire.TopicAskMarks, OtherEnd: 3, Number: 1, Body: wire.AppendMarks(nil, []wire.Mark{{At: 200, Chain: 1}, {At: 201, Chain: 2}})}, wire.ParseMarks),
		message(t, "state", wire.Message{Topic: wire.TopicState, OtherEnd: tandem.NoPeer, Number: 201, Body: snapshot.Packed}, wire.Unpack),
		message(t, "snapshot", wire.Message{Topic: wire.TopicSnapshot, OtherEnd: tandem.NoPeer, Body: snapshot.Append(nil)}, wire.ParseSnapshot),
		message(t, "admit", wire.Message{Topic: wire.TopicAdmit, OtherEnd: tandem.NoPeer, Body: join.Append(nil)}, wire.ParseJoin),
		message(t, "news", wire.Message{Topic: wire.TopicNews, OtherEnd: tandem.NoPeer, Seat: tandem.Player(tandem.Interrupted), Number: 2}, verbatim),
		packet(t, "hello: of protocol 2", second.Append(nil), wire.ParseHello),
		framePacket(t, "a trail", trailing, 0, held()),
		sealed(t, "chunk of the bulk lane", wire.Chunk{Number: 301, Bulk: true, Data: []byte("data")}.Append(nil), wire.ParseChunk),
		message(t, "marks of a finished match", wire.Message{Topic: wire.TopicMarks, OtherEnd: 3, Seat: wire.MatchEnds, Number: 1, Body: wire.AppendMarks(nil, []wire.Mark{{At: 201, Chain: 2}})}, wire.ParseMarks),
		message(t, "time up", wire.Message{Topic: wire.TopicTimeUp, OtherEnd: tandem.NoPeer}, verbatim),
		message(t, "rival", wire.Message{Topic: wire.TopicRival, OtherEnd: tandem.NoPeer, Number: 2}, verbatim),
		packet(t, "hello: a call for a new relay", calling.Append(nil), wire.ParseHello),
		framePacket(t, "leave to be quiet", quiet, 0, held()),
		message(t, "stand-ins", wire.Message{Topic: wire.TopicStandIns, OtherEnd: tandem.NoPeer, Body: wire.AppendCounts(nil, account.StandIns)}, wire.ParseCounts),
		message(t, "owners", wire.Message{Topic: wire.TopicOwners, OtherEnd: tandem.NoPeer, Body: account.Base.Append(nil)}, wire.ParseSnapshot),
		message(t, "ask account", wire.Message{Topic: wire.TopicAskAccount, OtherEnd: tandem.NoPeer, Number: 300}, verbatim),
		message(t, "account", wire.Message{Topic: wire.TopicAccount, OtherEnd: tandem.NoPeer, Number: 300, Body: account.Append(nil)}, wire.ParseAccount),
		packet(t, "hello: with a conduct, from a saved match", resumed.Append(nil), wire.ParseHello),
		message(t, "vote", wire.Message{Topic: wire.TopicVote, OtherEnd: 3, Seat: tandem.Player(wire.Pause), Number: 300}, verbatim),
	})
}
