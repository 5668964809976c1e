package standin

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/freename"
	"github.com/tandem/tandem/replay"
)

const (
	// window is GGPO_MAX_PREDICTION_FRAMES. Games size their pools of buffers by it, and two more.
	window = 8
	// never is a timeout of 0, and leaves room for arithmetic.
	never = 10 * 365 * 24 * time.Hour
)

// mode is an [exchange.Mode] whose frames the game runs, and the engine's [tandem.Game], which only
// takes down what the game is to be given.
type mode struct {
	*stage
	engine    *exchange.Engine
	transport insisting
	recording *replay.File // or nil
	made      string       // its path, unless that is a device
	// amend, if set, changes a frame's inputs by what the logs do not have.
	amend  func(tandem.Frame, *inputs)
	target *inputs // of Step
	latest inputs
}

// newMode starts an engine. cfg has what differs between a player and a spectator.
func newMode(s *stage, found *meeting, cfg exchange.Config) (*mode, error) {
	m := &mode{stage: s, latest: s.newInputs(), transport: insisting{Transport: found.transport}}
	cfg.Match = tandem.Match{Game: found.name, Version: s.version(), Rate: s.Rate, Seats: found.seats}
	cfg.Transport, cfg.Venue, cfg.Hosts, cfg.Nonce = &m.transport, found.venue, found.hosts, rand.Uint64()
	cfg.Mode, cfg.Delay, cfg.Timing = "ggpo", inputbuf.Fixed(0), timing.Policy{Driven: true, Window: window, Repeats: true}
	if s.Record != "" {
		var err error
		if cfg.Record, err = m.record(); err != nil { // as when a disk fills up, the match goes on
			s.warnf("there will be no recording: %v", err)
		}
	}
	_, err := exchange.New(m, cfg, func(engine *exchange.Engine, _ tandem.Game) exchange.Mode {
		m.engine = engine
		return m
	})
	if err != nil {
		m.discard()
		return nil, err
	}
	return m, nil
}

func (m *mode) record() (io.Writer, error) {
	path, made, err := (&freename.Series{First: m.Record}).Claim()
	if made {
		m.made = path
	}
	if err == nil {
		m.recording, err = replay.Create(path)
	}
	if err != nil {
		return nil, err
	}
	return m.recording, nil
}

// close says goodbye, and completes the recording. It may be called again.
func (m *mode) close() {
	var err error
	if m.transport.closing = true; m.engine != nil {
		err = m.engine.Close()
	}
	if m.recording != nil {
		if err = cmp.Or(err, m.recording.Close()); err != nil {
			m.warnf("the recording failed: %v", err)
		}
		m.recording = nil
	}
}

// discard is close for a match that did not begin.
func (m *mode) discard() {
	if m.close(); m.made != "" {
		_ = os.Remove(m.made) // it is only litter
		m.made = ""
	}
}

// read finds the best that is known of a frame's inputs.
func (m *mode) read(f tandem.Frame, into *inputs) {
	m.target = into
	if m.engine.Step(f, false, m); m.amend != nil {
		m.amend(f, into)
	}
}

// firstWrong is the first frame that ran on other inputs than are now known, or else the next to run.
func (m *mode) firstWrong() tandem.Frame {
	f := m.engine.Confirmed()
	for f < m.frame && m.ranRight(f) {
		f++
	}
	return f
}

func (m *mode) ranRight(f tandem.Frame) bool {
	used := &m.at(f).used
	m.read(f, &m.latest)
	return used.absent == m.latest.absent && bytes.Equal(used.data, m.latest.data)
}

// correct rolls back if it must, and confirms what it can.
func (m *mode) correct() {
	if wrong := m.firstWrong(); wrong < m.frame {
		m.engine.RolledBack(int(m.frame - wrong))
		m.replay(wrong, func(f tandem.Frame) { m.read(f, &m.at(f).used) }, func(tandem.Frame) {})
	}
	m.Advance(0)
}

// noteEvent takes those that players and spectators treat alike.
func (m *mode) noteEvent(e *tandem.Event) {
	switch {
	case e.Kind == tandem.Desync:
		m.noteDesync(e.Report.Frame, "log", "gave another "+map[bool]string{false: "checksum", true: "state"}[m.CompareBytes]+" on "+machine(e.Peer))
	case e.Kind == tandem.Evidence && m.CompareBytes:
		m.warnf("%v", e.Report)
	}
}

// Advance implements [exchange.Mode]. It only confirms, while the game still saves.
func (m *mode) Advance(int) int {
	for e := m.engine; !m.Game.Closed() && e.Confirmed() < min(m.frame, e.Horizon(0)) && m.ranRight(e.Confirmed()); {
		e.Confirm(false)
	}
	return 0
}

// Guess repeats the last input.
func (m *mode) Guess(p tandem.Player, _ tandem.Frame) (data []byte, present bool) {
	log, left := m.engine.Log(p)
	return log.Data(log.Next() - 1), !left
}

func (m *mode) Frame() tandem.Frame    { return m.frame }
func (m *mode) ConfirmedState() []byte { return m.stateAfter(m.engine.Confirmed()) }
func (m *mode) Restart()               {}

func (m *mode) Step(t *tandem.Tick)           { m.target.take(t) }
func (m *mode) AppendState(dst []byte) []byte { return append(dst, m.stateAfter(m.frame)...) }

func (m *mode) LoadState([]byte) error {
	return errBegun
}

var errBegun = errors.New("the match has begun, and a GGPO game can be watched only from its start")

// insisting sends each packet several times once it is closing, since nothing repeats a goodbye.
type insisting struct {
	tandem.Transport
	closing bool
}

func (t *insisting) Send(to tandem.PeerID, packet []byte) error {
	for i := 0; t.closing && i < 3; i++ {
		_ = t.Transport.Send(to, packet) // the last says as much
	}
	return t.Transport.Send(to, packet)
}
