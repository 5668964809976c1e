package exchange_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

type quiet struct{ *testing.T }

func (quiet) Logf(string, ...any) {}

// FuzzSession has a peer that a session trusts send it anything, correctly sealed.
// The match may suffer; the process may not.
func FuzzSession(f *testing.F) {
	const separator = "\xFE\xFE"
	header := wire.Frame{Complete: 20, Ack: 20, Wide: true, HasView: true, View: wire.View{Known: 3, Alive: wire.Members{0, 1}, Wants: []wire.Want{{Seat: 2, Held: 20}}}}
	snapshot := wire.Snapshot{Frame: 5, Roster: wire.Roster{Known: 1, Seats: make([]wire.Seat, 4)}, Last: make([][]byte, 4), Packed: wire.Pack(make([]byte, rig.StateSize))}
	join := wire.Join{Member: 3, Peer: 8, Run: 1, Seats: 8, Lead: 5}
	for target := range byte(5) {
		f.Add(target, false, header.AppendHeader(nil))
		f.Add(target, false, wire.Members{1}.Append([]byte{byte(wire.KindDismissal)}))
		f.Add(target, false, wire.AppendDetour(nil, wire.KindDetoured, 2, []byte{byte(wire.KindGoodbye)}))
		for topic, body := range [][]byte{
			wire.TopicBatch: wire.AppendCommand(nil, []byte("go")), wire.TopicAskMarks: wire.AppendMarks(nil, []wire.Mark{{At: 3}}),
			wire.TopicSnapshot: snapshot.Append(nil), wire.TopicAdmit: join.Append(nil), wire.TopicNews: nil,
		} {
			f.Add(target, true, append((&wire.Message{Topic: wire.Topic(topic), OtherEnd: tandem.NoPeer, Seat: 1, Number: 1}).AppendHead(nil), body...))
		}
	}
	f.Fuzz(func(t *testing.T, target byte, asMessages bool, data []byte) {
		r := rig.New(quiet{t}, 1, rig.Trip(10, 0), 0, 1, 2, tandem.NoPeer)
		r.Bare, r.Match.Rate = true, 30
		forger, from := newForger(), tandem.PeerID(1)
		// The target is a player in a mesh, one behind a relay, the relay, a joiner or a spectator.
		switch target % 5 {
		case 1:
			r.AddRelay()
			from = rig.RelayID
		case 2:
			r.AddRelay(forger.install)
		}
		peers := r.AddAll(func(c *rig.Config) {
			if c.Transport.Local() == 0 && target%5 < 2 {
				forger.install(c)
			}
		})
		r.Run(200 * ms)
		if target%5 > 2 {
			r.Add(5, rig.As(tandem.Role(target%5-2), 1), forger.install)
		}
		r.Until(time.Second, "a link", func() bool { return forger.keys[from] != 0 })
		r.Run(40 * ms)
		for i, part := range bytes.SplitN(bytes.Clone(data), []byte(separator), 8) {
			key := forger.keys[from]
			if asMessages {
				part = wire.Chunk{Number: uint64(i), Last: true, Data: part}.Append(nil)
			} else if len(part) > 2 && wire.KindOf(part) == wire.KindFrame {
				key += wire.Key(part[2]) // Complete, in either width
			}
			forger.injected = append(forger.injected, tandem.Packet{From: from, Data: key.Seal(part[:len(part):len(part)])})
		}
		r.Run(time.Second)
		for _, p := range peers {
			require.LessOrEqual(t, p.Confirmed(), p.Frame())
			require.NoError(t, p.Close())
		}
	})
}
