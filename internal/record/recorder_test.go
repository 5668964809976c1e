package record

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

var errFull = errors.New("the disk is full")

type disk struct {
	bytes.Buffer
	full bool
}

func (d *disk) Write(p []byte) (int, error) {
	if d.full {
		return 0, errFull
	}
	return d.Buffer.Write(p)
}

func started(dst io.Writer) *Recorder {
	r := new(Recorder)
	r.Start(dst, replayfile.Header{Match: tandem.Match{Rate: 50, Seats: []tandem.PeerID{0}}, HashEvery: 1}, replayfile.Keyframe{}, true)
	return r
}

var present = []tandem.Input{{Present: true}}

func TestWithoutAWriterNothingHappens(t *testing.T) {
	r := started(nil)
	r.Event(tandem.Event{Kind: tandem.Started})
	r.Elapsed(time.Millisecond)
	r.State([]byte("settings"))
	r.FlushIfIdle(time.Hour, 1, 50)
	r.End(func() uint64 { panic("a state may be costly to hash") })
	assert.False(t, r.Started() || r.SampleDue(time.Hour))
	assert.NoError(t, r.Err())
}

func TestFramesAreFlushedOnceTheyStopComing(t *testing.T) {
	var file disk
	r := started(&file)
	for _, c := range []struct {
		ms      time.Duration
		frames  tandem.Frame
		flushes bool
	}{{100, 1, false}, {400, 2, false}, {719, 2, false}, {720, 2, true}, {5000, 2, false}} {
		if c.frames != r.frames {
			r.Frame(present, 0)
		}
		before := file.Len()
		r.FlushIfIdle(c.ms*time.Millisecond, c.frames, 50)
		assert.Equal(t, c.flushes, file.Len() > before, "at %d ms", c.ms)
	}
}

func TestAFailureIsReportedOnce(t *testing.T) {
	var file disk
	var events []tandem.Event
	r := started(&file)
	for f := range tandem.Frame(3) {
		file.full = f == 1
		r.Event(tandem.Event{Kind: tandem.Interrupted})
		r.ReportFailure(&events, f)
	}
	require.Len(t, events, 1)
	assert.Equal(t, tandem.Event{Kind: tandem.RecordingFailed, Frame: 1, Peer: tandem.NoPeer, Err: r.Err()}, events[0])
	assert.ErrorIs(t, r.Err(), errFull)
}

func TestASampleIsWrittenAtOnceAndCoversTheTimeSinceTheLast(t *testing.T) {
	var file disk
	r := started(&file)
	r.Frame(present, 0)
	r.RolledBack(5)
	r.RolledBack(2)
	r.Sample(2*time.Second, 1, &tandem.Stats{Stalls: 3, BytesSent: 2000}, tandem.PeerStats{})
	assert.False(t, r.SampleDue(3*time.Second))
	assert.True(t, r.SampleDue(4*time.Second))
	r.Sample(6*time.Second, 1, &tandem.Stats{Stalls: 4, BytesSent: 4000}, tandem.PeerStats{})

	// There is no End, as after a crash.
	reader, err := replayfile.NewReader(&file)
	require.NoError(t, err)
	var samples []replayfile.Sample
	for item, err := reader.Next(); err == nil; item, err = reader.Next() {
		if item == replayfile.SampleItem {
			samples = append(samples, reader.Sample)
		}
	}
	assert.Equal(t, []replayfile.Sample{
		{Frame: 1, RollbackDepth: 5, Stalls: 3, BytesPerSecond: 1000},
		{Frame: 1, Stalls: 1, BytesPerSecond: 500},
	}, samples)
}
