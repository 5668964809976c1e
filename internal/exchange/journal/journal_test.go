package journal

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record"
	"github.com/tandem/tandem/internal/record/replayfile"
)

type frame tandem.Frame

func (f frame) Frame() tandem.Frame { return tandem.Frame(f) }

func TestTheRecordingGetsTheGamesEvents(t *testing.T) {
	var file bytes.Buffer
	var recorder record.Recorder
	recorder.Start(&file, replayfile.Header{Match: tandem.Match{Rate: 60, Seats: []tandem.PeerID{0, 1}}, HashEvery: 1}, replayfile.Keyframe{}, true)
	j := New(&recorder)

	var told []tandem.Event
	for f, kind := range []tandem.EventKind{tandem.Interrupted, tandem.Restored, tandem.Slowed} {
		j.Clear()
		j.CountWith(frame(f))
		j.Notify(kind, 1)
		j.Effect(tandem.EffectEvent{Frame: j.Frame()})
		require.Equal(t, []tandem.Event{{Kind: kind, Frame: tandem.Frame(f), Peer: 1}}, j.Events())
		require.Equal(t, []tandem.EffectEvent{{Frame: tandem.Frame(f)}}, j.Effects())
		told = append(told, j.Events()...)
	}

	reader, err := replayfile.NewReader(&file)
	require.NoError(t, err)
	var recorded []tandem.Event
	for item, err := reader.Next(); err == nil; item, err = reader.Next() {
		if item == replayfile.EventItem {
			recorded = append(recorded, reader.Event)
		}
	}
	assert.Equal(t, told, recorded)
}
