package replay_test

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/replay"
)

const over = replaytest.OverFrames

type claim = replayfile.Claim

func verifyRelayed(script replaytest.Relayed) (replay.Report, error) {
	file, _ := script.Record()
	return replay.Verify(bytes.NewReader(file), replaytest.NewEnding)
}

func TestARelaysFileEndsWhereItsGameIsOver(t *testing.T) {
	for _, every := range []int{1, 7, 1000} {
		file, finalHash := replaytest.Relayed{To: 300, HashEvery: every}.Record()
		report, err := replay.Verify(bytes.NewReader(file), replaytest.NewEnding)
		require.NoError(t, err)
		assert.Equal(t, replay.Report{Frames: over, FinalHash: finalHash, Relay: &replay.RelayReport{
			Finished: true, Peers: []replay.PeerReport{{Peer: 0, AgreesBefore: over}, {Peer: 1, AgreesBefore: over}},
		}}, report)

		info, err := replay.Inspect(bytes.NewReader(file))
		require.NoError(t, err)
		assert.True(t, info.Relayed)
		assert.EqualValues(t, 300, info.Frames)

		p, err := replay.Open(bytes.NewReader(file), replaytest.NewEnding)
		require.NoError(t, err)
		require.ErrorIs(t, p.Seek(200), io.EOF)
		end, err := p.End()
		require.NoError(t, err)
		assert.EqualValues(t, over, end)
		require.NoError(t, p.Seek(over-1))
		require.NoError(t, p.Step())
		assert.Equal(t, io.EOF, p.Step())
		assert.Equal(t, finalHash, digest.State(p.Game().AppendState(nil)))
	}
}

func TestOneLiarIsNamedAndChangesNothing(t *testing.T) {
	ofPeer1 := func(edit func(*claim) bool) func(tandem.PeerID, *claim) bool {
		return func(peer tandem.PeerID, c *claim) bool { return peer == 0 && c.At <= over || peer == 1 && edit(c) }
	}
	for name, c := range map[string]struct {
		edit func(tandem.PeerID, *claim) bool
		want replay.PeerReport
	}{
		"false hashes": {replaytest.LiesFrom(40), replay.PeerReport{AgreesBefore: 40, Differs: true, DiffersBy: 40}},
		"an early end": {
			ofPeer1(func(c *claim) bool { c.Form = replayfile.LastClaim; return c.At == 60 }),
			replay.PeerReport{Differs: true, DiffersBy: 59},
		},
		"playing on": {ofPeer1(func(*claim) bool { return true }), replay.PeerReport{AgreesBefore: over - 1, Differs: true, DiffersBy: over - 1}},
		"silence":    {ofPeer1(func(*claim) bool { return false }), replay.PeerReport{}},
	} {
		script := replaytest.Relayed{To: 150, Edit: c.edit}
		_, finalHash := script.Record()
		report, err := verifyRelayed(script)
		require.NoError(t, err, name)
		c.want.Peer = 1
		assert.Equal(t, replay.Report{Frames: over, FinalHash: finalHash, Relay: &replay.RelayReport{
			Finished: true, Peers: []replay.PeerReport{{AgreesBefore: over}, c.want},
		}}, report, name)
	}
}

func TestAlteredInputsDoNotVerify(t *testing.T) {
	for _, frame := range []tandem.Frame{1, 50, over - 1} {
		report, err := verifyRelayed(replaytest.Relayed{To: 150, Altered: frame})
		requireDiverged(t, err, frame)
		assert.Equal(t, frame, report.Frames)
		assert.False(t, report.Relay.Finished)
		assert.Zero(t, report.FinalHash)
	}
}

func TestAfterADifferenceOnlyAStreakOfMatchesCounts(t *testing.T) {
	matchingFrom := func(first tandem.Frame) (replay.Report, error) {
		return verifyRelayed(replaytest.Relayed{To: 80, Edit: func(_ tandem.PeerID, c *claim) bool {
			if c.At > 30 && c.At < first {
				c.Chain++
			}
			return true
		}})
	}
	_, err := matchingFrom(78)
	requireDiverged(t, err, 30)
	report, err := matchingFrom(77)
	require.NoError(t, err)
	assert.EqualValues(t, 80, report.Frames)
	assert.True(t, report.Relay.Peers[0].Differs)
}

func TestFramesWithoutReportsDoNotCount(t *testing.T) {
	until := func(last tandem.Frame) (replay.Report, error) {
		return verifyRelayed(replaytest.Relayed{To: 150, Edit: func(_ tandem.PeerID, c *claim) bool { return c.At <= last }})
	}
	for _, last := range []tandem.Frame{0, 20} {
		report, err := until(last)
		requireOnly(t, err, replay.ErrIncomplete)
		assert.Equal(t, last, report.Frames)
	}
	report, err := until(90)
	require.NoError(t, err)
	_, hashThere := replaytest.Relayed{To: 90}.Record()
	assert.EqualValues(t, 90, report.Frames)
	assert.Equal(t, hashThere, report.FinalHash)
	assert.False(t, report.Relay.Finished)
}

func TestAPartialStartNeedsAMajority(t *testing.T) {
	report, err := verifyRelayed(replaytest.Relayed{To: 150, Partial: true, Edit: replaytest.LiesFrom(40)})
	require.NoError(t, err)
	assert.True(t, report.Relay.Partial)
	assert.EqualValues(t, over, report.Start+report.Frames)

	_, err = verifyRelayed(replaytest.Relayed{To: 150, Partial: true, Edit: replaytest.LiesFrom(0)})
	requireDiverged(t, err, -1)
}

func TestARelaysRecordsKeepToTheirRules(t *testing.T) {
	file, _ := replaytest.Relayed{To: 3}.Record()
	records := replaytest.Records(file)
	require.EqualValues(t, 7, records[2][0], "a reader from before must meet it ahead of the start, and know that it cannot go on")
	body := records[: len(records)-1 : len(records)-1]
	finish := func(frame byte) []byte {
		return replaytest.Record(5, byte(tandem.Finished), 2*frame, 0xff, 0xff, 0, 0, 0)
	}
	for message, parts := range map[string][][]byte{
		"kind 7 is out of place":     append(body, records[2]),
		"the start is missing":       slices.Insert(slices.Clone(records), 2, records[2]),
		"from no peer":               append(body, replaytest.Record(8, 0xff, 0xff)),
		"no report of form 3":        append(body, replaytest.Record(8, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0)),
		"on frame -1 cannot stand":   append(body, replaytest.Record(8, 0, 0, 3<<2, 0, 0)),
		"age of a report is 65536":   append(body, replaytest.Record(8, 0, 0, 0x80, 0x80, 4, 0, 0)),
		"end too soon":               append(body, replaytest.Record(8, 0, 0, 1, 0, 0)),
		"keyframe after its start":   append(body, replaytest.Record(3, []byte{0: 3, 11: 1, 14: 0}...)),
		"for frame 2 comes before":   append(body, finish(2)),
		"frames follow the finish":   append(body, finish(3), replaytest.Record(4, 2, 0b01000_000)),
		"only a relay's recording h": append(replaytest.Records(replaytest.Script{}.Record())[:3:3], replaytest.Record(8, 0, 0)),
	} {
		_, err := replay.Verify(bytes.NewReader(replaytest.Seal(parts)), replaytest.NewEnding)
		requireOnly(t, err, replay.ErrCorrupt, message)
		assert.ErrorContains(t, err, message)
	}
}

// FuzzVerifyRelayed is FuzzVerify for a relay's file.
func FuzzVerifyRelayed(f *testing.F) {
	good, _ := replaytest.Relayed{To: 110, HashEvery: 3}.Record()
	f.Add(uint16(1), uint16(7), []byte{1})
	f.Add(uint16(40), uint16(9), []byte{2<<2 | 2})
	f.Add(uint16(3), uint16(7), []byte{0xff})
	f.Fuzz(func(t *testing.T, index, offset uint16, patch []byte) {
		records := replaytest.Records(slices.Clone(good))
		record := records[1+int(index)%(len(records)-1)]
		copy(record[int(offset)%len(record):], patch)
		file := replaytest.Seal(records)
		report, err := replay.Verify(bytes.NewReader(file), replaytest.NewEnding)
		info, inspectErr := replay.Inspect(bytes.NewReader(file))
		require.LessOrEqual(t, report.Frames, info.Frames)
		if err == nil {
			require.NoError(t, inspectErr)
			p, err := replay.Open(bytes.NewReader(file), replaytest.NewEnding)
			require.NoError(t, err)
			require.NoError(t, p.Seek(report.Start+report.Frames))
			require.Equal(t, report.FinalHash, digest.State(p.Game().AppendState(nil)))
		}
	})
}
