package resim

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/replaytest"
)

func start(t *testing.T, script replaytest.Script, newGame func(tandem.Match) (tandem.Game, error)) (*Runner, *replayfile.Reader) {
	file, err := replayfile.NewReader(bytes.NewReader(script.Record()))
	require.NoError(t, err)
	game, err := newGame(file.Header.Match)
	require.NoError(t, err)
	return new(New(game, file)), file
}

// play applies a whole file and spells the results: "." is Unchecked, "=" Same and
// "x" Different. A keyframe's follows a "K", and the end's an "E".
func play(t *testing.T, r *Runner, file *replayfile.Reader, loadKeyframes bool) (results string) {
	for {
		item, err := file.Next()
		require.NoError(t, err)
		result := [...]string{Unchecked: ".", Same: "=", Different: "x"}[r.Apply(item)]
		require.Equal(t, file.Position(), r.Frame())
		switch item {
		case replayfile.FrameItem:
			results += result
		case replayfile.KeyframeItem:
			results += "K" + result
			if loadKeyframes {
				require.NoError(t, r.Load(file.Keyframe.State))
			}
		case replayfile.EndItem:
			return results + "E" + result
		default:
			require.Equal(t, ".", result)
		}
	}
}

func TestResults(t *testing.T) {
	const never = -1
	short := replaytest.Script{To: 5}
	sparse := replaytest.Script{To: 7, HashEvery: 3}
	keyframed := replaytest.Script{To: 32, Rate: 1} // at frame 30
	const sameTo28 = "============================"
	for name, c := range map[string]struct {
		script        replaytest.Script
		wrongAt       tandem.Frame
		loadKeyframes bool
		want          string
	}{
		"no frames":                      {replaytest.Script{}, never, false, "E="},
		"a true game":                    {short, never, false, "=====E="},
		"no frame is checked once wrong": {short, 2, false, "==x..Ex"},
		"sparse hashes":                  {sparse, never, false, "..=..=.E="},
		"the next hash finds it":         {sparse, 3, false, "..=..x.Ex"},
		"or else the end":                {sparse, 6, false, "..=..=.Ex"},
		"a keyframe is compared":         {keyframed, never, false, sameTo28 + "==K===E="},
		"and mends nothing by itself":    {keyframed, 28, false, sameTo28 + "x.Kx..Ex"},
		"loading it resumes the checks":  {keyframed, 28, true, sameTo28 + "x.Kx==E="},
	} {
		t.Run(name, func(t *testing.T) {
			r, file := start(t, c.script, replaytest.WrongAt(c.wrongAt))
			require.Equal(t, Same, r.CheckStart(r.State()))
			assert.Equal(t, c.want, play(t, r, file, c.loadKeyframes))
		})
	}
}

func TestAStoredStartMustBeLoaded(t *testing.T) {
	r, file := start(t, replaytest.Script{From: 100, To: 103}, replaytest.New)
	assert.EqualValues(t, 100, r.Frame())
	assert.Equal(t, Different, r.CheckStart(r.State()))
	assert.EqualError(t, r.Load([]byte("odd")), "a state of 3 bytes")
	require.NoError(t, r.Load(file.Keyframe.State))
	assert.Equal(t, Same, r.CheckStart(r.State()))
	assert.Equal(t, "===E=", play(t, r, file, false))
}

func TestAPausedFrameRunsOnlyWithACommand(t *testing.T) {
	script := replaytest.Script{
		To: 6, Orders: map[tandem.Frame][][]byte{3: {[]byte("go")}},
		Events: []tandem.Event{{Kind: tandem.Paused, Frame: 1}, {Kind: tandem.Resumed, Frame: 5}},
	}
	var stepped []tandem.Frame
	r, file := start(t, script, replaytest.Meddled(func(_ *replaytest.Game, tick *tandem.Tick) { stepped = append(stepped, tick.Frame) }))
	assert.Equal(t, "======E=", play(t, r, file, false))
	assert.Equal(t, []tandem.Frame{0, 3, 5}, stepped)
}

func TestTickHoldsOneFrame(t *testing.T) {
	r, file := start(t, replaytest.Script{To: 3}, replaytest.Meddled(func(_ *replaytest.Game, tick *tandem.Tick) {
		tick.Emit(tandem.Effect{ID: int32(tick.Frame)})
	}))
	play(t, r, file, false)
	assert.Equal(t, tandem.Tick{Frame: 2, Inputs: file.Frame.Inputs, Emitted: []tandem.Effect{{ID: 2}}}, r.Tick())
	r.ClearTick()
	assert.Equal(t, tandem.Tick{Frame: 3, Emitted: []tandem.Effect{}}, r.Tick())
}
