package play_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/play"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/replay"
)

// lockstep keeps no state but the game's own.
type lockstep struct{ *rig.Game }

func (l lockstep) ConfirmedState() []byte { return l.AppendState(nil) }
func (lockstep) Restart()                 {}

type match struct {
	*parts.Set
	*play.Runner
	game *rig.Game
	file bytes.Buffer
}

// announcer is a referee that lets every frame run, with an event.
type announcer struct{ play.Referee }

func (announcer) Waiting() bool                { return false }
func (announcer) AppendTurn(dst []byte) []byte { return dst }
func (announcer) LoadTurn([]byte) error        { return nil }

func (announcer) Rule(f tandem.Frame, _ []tandem.Input, _ bool, emit func(tandem.Event)) bool {
	emit(tandem.Event{Kind: tandem.TurnEnded, Frame: f})
	return true
}

func newMatch(hashEvery int, referee play.Referee) *match {
	m := &match{Set: parts.Running(parts.Setup{Seats: rig.Seats(1)}), game: new(rig.Game)}
	m.Runner = play.New(play.Config{
		Game: m.game, Referee: referee, Record: &m.file, Header: replayfile.Header{Match: tandem.Match{Rate: parts.Rate, Seats: rig.Seats(1)}, HashEvery: hashEvery},
		Life: m.Life, Logs: m.Logs, Chain: m.Chain, Journal: m.Journal, Recorder: m.Recorder,
	})
	m.UseStates(lockstep{m.game})
	m.Chain.Open(0, digest.State(m.game.AppendState(nil)), 100)
	m.StartRecording(m.game.AppendState(nil), true)
	return m
}

// run logs, steps and confirms each entry, and returns which were hashed.
func (m *match) run(entries ...inputbuf.Entry) (hashed []bool) {
	for _, entry := range entries {
		m.Logs.Append(0, entry)
		m.Logs.Extend()
		_, h := m.Confirm(m.Step(m.Logs.Confirmed(), m.Logs.Paused(), nil).Over)
		hashed = append(hashed, h)
	}
	return hashed
}

func extra(controls wire.Controls, commands ...string) inputbuf.Entry {
	x := wire.Extra{Controls: controls}
	for _, command := range commands {
		x.Commands = wire.AppendCommand(x.Commands, []byte(command))
	}
	return inputbuf.Entry{Extra: x.Append(nil)}
}

type guess []byte

func (g guess) Guess(tandem.Player, tandem.Frame) ([]byte, bool) { return g, true }

func TestWhatStepSeesOfAnEntry(t *testing.T) {
	present := &tandem.Input{Present: true}
	for _, c := range []struct {
		name    string
		entry   *inputbuf.Entry // nil is guessed
		paused  bool
		sees    *tandem.Input // nil if Step is not called
		outcome play.Outcome
	}{
		{"held input", &inputbuf.Entry{Data: []byte{1}}, false, &tandem.Input{Present: true, Data: []byte{1}}, play.Outcome{}},
		{"none", &inputbuf.Entry{}, false, present, play.Outcome{}},
		{"an empty guess", nil, false, present, play.Outcome{}},
		{"a leaving", &inputbuf.Entry{Absent: true, Extra: []byte{1}}, false, &tandem.Input{}, play.Outcome{}},
		{"a pause", new(extra(wire.Pause)), false, nil, play.Outcome{Paused: true}},
		{"a paused frame", &inputbuf.Entry{}, true, nil, play.Outcome{Paused: true}},
		{"a command in a pause", new(extra(0, "go")), true, &tandem.Input{Present: true, Commands: [][]byte{[]byte("go")}}, play.Outcome{Paused: true}},
		{"a resume", new(extra(wire.Resume)), true, present, play.Outcome{}},
		{"a finish in a pause", new(extra(wire.Finish)), true, nil, play.Outcome{Paused: true, Over: true}},
	} {
		m := newMatch(1, nil)
		var seen *tandem.Input
		m.game.OnStep = func(t *tandem.Tick) { seen = new(t.Inputs[0]) }
		if c.entry != nil {
			m.Logs.Append(0, *c.entry)
		}
		outcome := m.Step(0, c.paused, guess{})
		outcome.Effects, c.outcome.Stepped = nil, c.sees != nil
		assert.Equal(t, c.outcome, outcome, c.name)
		assert.Equal(t, c.sees, seen, c.name)
	}
}

func TestConfirmedFramesMakeAReplayThatVerifies(t *testing.T) {
	m := newMatch(3, nil)
	held := inputbuf.Entry{Data: []byte{1}}
	hashed := m.run(held, held, extra(wire.Pause), extra(0), extra(wire.Resume, "go"), held, extra(wire.Finish))
	assert.Equal(t, []bool{false, false, true, false, false, true, true}, hashed, "every third, and the last")
	assert.Equal(t, []tandem.EventKind{tandem.Paused, tandem.Resumed}, m.Kinds())

	m.Recorder.End(func() uint64 { return digest.State(m.game.AppendState(nil)) })
	report, err := replay.Verify(&m.file, func(tandem.Match) (tandem.Game, error) { return new(rig.Game), nil })
	require.NoError(t, err)
	assert.EqualValues(t, 7, report.Frames)
}

func TestARepairRunsTheFramesSinceItsSnapshotAgain(t *testing.T) {
	good, bad := newMatch(2, nil), newMatch(2, nil)
	bad.game.Mix++
	before, after := []inputbuf.Entry{{Data: []byte{1}}, extra(wire.Pause)}, []inputbuf.Entry{{}, extra(wire.Resume), {Data: []byte{2}}}
	good.run(before...)
	_, body := good.TakeSnapshot()
	good.run(after...)
	bad.run(slices.Concat(before, after)...)
	require.NotEqual(t, good.Chain.Head(), bad.Chain.Head())

	snapshot, state, err := bad.Logs.ReadSnapshot(body)
	require.NoError(t, err)
	require.NoError(t, bad.Repair(&desync.Repair{Snapshot: snapshot, State: state}))
	chain, _ := bad.Chain.At(5)
	assert.Equal(t, good.Chain.Head(), chain)
	assert.Equal(t, good.game.Mix, bad.game.Mix)
}

func TestAGameThatPanicsOnAStateGivesAnError(t *testing.T) {
	assert.ErrorContains(t, play.Load((*rig.Game)(nil), make([]byte, rig.StateSize)), "loading a state: the game panicked")
}

func TestARepairDoesNotRepeatARefereesEvents(t *testing.T) {
	m := newMatch(1, announcer{})
	_, body := m.TakeSnapshot()
	m.run(inputbuf.Entry{}, inputbuf.Entry{})
	snapshot, state, err := m.Logs.ReadSnapshot(body)
	require.NoError(t, err)
	require.NoError(t, m.Repair(&desync.Repair{Snapshot: snapshot, State: state}))
	assert.Len(t, m.Kinds(), 2)
}
