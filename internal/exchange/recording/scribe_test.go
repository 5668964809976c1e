package recording_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/hosting"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/recording"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/wire"
)

var seats = []tandem.PeerID{0, 1}

// desk is a relay's scribe, and the player who gives it snapshots.
type desk struct {
	*parts.Set
	*recording.Scribe
	hosting.Source
	file     bytes.Buffer
	snapshot []byte
}

func newDesk() *desk {
	d := &desk{Set: parts.Running(parts.Setup{Role: lifecycle.Relay, Seats: seats})}
	d.Scribe = recording.New(recording.Config{
		Record: &d.file, Match: tandem.Match{Game: "game", Rate: parts.Rate, Seats: seats}, Local: d.Local,
		Time: &d.Endpoint.Uptime, Logs: d.Logs, Greeter: d.Greeter, Journal: d.Journal,
		Host: hosting.New(hosting.Config{Time: &d.Endpoint.Uptime}), Source: d,
	})
	return d
}

func (d *desk) TakeSnapshot() (tandem.Frame, []byte) { return 0, d.snapshot }
func (*desk) Vouched(tandem.Frame) bool              { return true }

func snapshotAt(frame tandem.Frame) []byte {
	snapshot := wire.Snapshot{Frame: frame, Chain: 5, Roster: seatlog.FirstRoster(seats), Last: make([][]byte, 2), Packed: wire.Pack([]byte("state"))}
	return snapshot.Append(nil)
}

// takeOver opens the logs in mid-match.
func (d *desk) takeOver(frame tandem.Frame) {
	d.Logs.Open(frame, seatlog.FirstRoster(seats), nil)
	d.Members.Open()
	d.Begin(true)
}

// read ends the file, and returns it at its end, with each peer's claims.
func (d *desk) read(t *testing.T) (*replayfile.Reader, map[tandem.PeerID][]replayfile.Claim) {
	t.Helper()
	d.End()
	require.NoError(t, d.Err())
	file, err := replayfile.NewReader(&d.file)
	require.NoError(t, err)
	claims := map[tandem.PeerID][]replayfile.Claim{}
	for item := replayfile.Item(0); item != replayfile.EndItem; {
		item, err = file.Next()
		require.NoError(t, err)
		if item == replayfile.ClaimItem {
			claims[file.Claimant] = append(claims[file.Claimant], file.Claim)
		}
	}
	return file, claims
}

func TestATakeoverStartsAtAPlayersSnapshotAndIsPartial(t *testing.T) {
	for _, frame := range []tandem.Frame{1000, 1020, 1040} {
		d := newDesk()
		d.takeOver(1000)
		d.Write(30)
		d.Tend()
		require.Zero(t, d.file.Len())
		d.snapshot = snapshotAt(frame)
		d.Tend()
		d.Write(30)
		file, _ := d.read(t)
		assert.True(t, file.Header.Partial)
		assert.Equal(t, replayfile.Keyframe{Frame: frame, State: []byte("state"), Chain: 5, Seats: seats}, file.Keyframe)
		assert.EqualValues(t, 1060, file.Position())
		assert.Equal(t, []byte{1059 % 256}, file.Frame.Inputs[1].Data)
	}
}

func TestWithoutAGoodSnapshotTheRecordingFails(t *testing.T) {
	for cause, c := range map[string]struct {
		opensAt  tandem.Frame
		snapshot []byte
	}{
		"no player gave a state":  {1000, nil},
		"malformed":               {1000, []byte("junk")},
		"the relay does not have": {1000, snapshotAt(999)},
		"not the starting state":  {0, snapshotAt(0)},
	} {
		d := newDesk()
		d.takeOver(c.opensAt)
		d.snapshot = c.snapshot
		for range 10 {
			d.Tend()
		}
		d.End()
		require.ErrorContains(t, d.Err(), cause)
		assert.Equal(t, []tandem.EventKind{tandem.RecordingFailed}, d.Kinds())
		assert.Zero(t, d.file.Len())
	}
}

func TestAFloodOfClaimsIsBoundedAndDisplacesNobodyElses(t *testing.T) {
	const frames = 200
	d := newDesk()
	d.Begin(false)
	honest, liar := d.Members.At(0), d.Members.At(1)
	for f := range tandem.Frame(frames) {
		d.Write(1)
		for i, at := range []tandem.Frame{-1, 0, f, f + 1, f + 1, f + 1, wire.MaxFrame, f / 2} {
			d.OnHash(liar, desync.ShortHash{At: at, Hash: uint16(i), Valid: true})
			d.OnMessage(liar, &wire.Message{Topic: wire.TopicMarks, Body: wire.AppendMarks(nil, []wire.Mark{{At: max(at, 0), Chain: uint64(i)}})})
		}
		d.OnMessage(liar, &wire.Message{Topic: wire.TopicMarks, Body: []byte{0xff}})
		d.OnHash(nil, desync.ShortHash{At: f + 1, Valid: true})
		d.OnHash(honest, desync.ShortHash{At: f + 3, Hash: uint16(f), Valid: true}) // ahead of its frame
		d.Pass(time.Second / parts.Rate)
		d.Tend()
	}
	_, claims := d.read(t)
	require.Len(t, claims, 2)
	assert.Len(t, claims[1], 2*frames)
	require.Len(t, claims[0], frames-2)
	for i, claim := range claims[0] {
		require.Equal(t, replayfile.Claim{At: tandem.Frame(i + 3), Chain: uint64(i)}, claim)
	}
}

func TestForgottenFramesFailTheRecordingAndLeaveItIncomplete(t *testing.T) {
	d := newDesk()
	d.Begin(false)
	d.Write(100)
	d.Logs.Trim(50, 50)
	d.End()
	require.ErrorContains(t, d.Err(), "no longer has frame 0")
	file, err := replayfile.NewReader(&d.file)
	require.NoError(t, err)
	_, err = file.Next()
	assert.ErrorIs(t, err, replayfile.ErrIncomplete)
}
