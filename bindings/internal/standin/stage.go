package standin

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// inputs are all players' for one frame, as ggpo_synchronize_input gives them.
type inputs struct {
	data   []byte
	absent int // a bit for each player
}

// take copies a tick's. Each is cut or filled up to the game's size, whatever a peer has sent.
func (in *inputs) take(tick *tandem.Tick) {
	size := len(in.data) / len(tick.Inputs)
	clear(in.data)
	in.absent = 0
	for p := range tick.Inputs {
		if copy(in.data[p*size:][:size], tick.Inputs[p].Data); !tick.Inputs[p].Present {
			in.absent |= 1 << p
		}
	}
}

// moment is a frame that may have to run again.
type moment struct {
	before State
	used   inputs
}

// stage is what every session has: the game, its last frames, and the events that wait for it. It
// answers what a session does not support as GGPO does.
type stage struct {
	Config
	moments []moment // a ring, by frame
	frame   tandem.Frame
	begun   bool // the state before frame 0 is saved

	running   bool // the game has been told so
	given     bool // it has the next frame's inputs
	replaying bool // it is inside advance_frame
	busy      bool // it is inside that or another callback but on_event
	events    []Event

	desync   tandem.Frame
	compared []byte
}

func newStage(cfg Config, moments int) (stage, error) {
	if err := cmp.Or(
		limit.Within("number of players", cfg.Players, 1, tandem.MaxMeshPlayers),
		limit.Within("size of an input", cfg.InputSize, 1, tandem.MaxInput),
	); err != nil {
		return stage{}, err
	}
	cfg.Rate, cfg.Clock = cmp.Or(cfg.Rate, 60), cmp.Or[Clock](cfg.Clock, realClock{})
	s := stage{Config: cfg, moments: make([]moment, moments), desync: -1}
	for i := range s.moments {
		s.moments[i].used = s.newInputs()
	}
	return s, nil
}

func (s *stage) newInputs() inputs { return inputs{data: make([]byte, s.Players*s.InputSize)} }

func (s *stage) at(f tandem.Frame) *moment { return &s.moments[int(f%tandem.Frame(len(s.moments)))] }

// callback runs one from which the game may not move the session on.
func (s *stage) callback(call func()) {
	was := s.busy
	s.busy = true
	call()
	s.busy = was
}

func (s *stage) free(state *State) {
	if freed := *state; freed.Buffer != 0 {
		*state = State{}
		s.callback(func() { s.Game.Free(freed) })
	}
}

// save frees first, since a game may have no more buffers than GGPO holds.
func (s *stage) save() {
	state, replaying := &s.at(s.frame).before, s.replaying
	s.replaying = false
	s.free(state)
	s.callback(func() { *state = s.Game.Save(int(s.frame)) })
	s.replaying = replaying
}

// begin saves the first state, as late as GGPO does: a game may make it only once it is running.
func (s *stage) begin() {
	if !s.begun {
		s.begun = true
		s.save()
	}
}

// refusal is why the game may not run a new frame now, or OK.
func (s *stage) refusal() Code {
	switch {
	case s.busy:
		return InRollback
	case !s.running:
		return NotSynchronized
	}
	return OK
}

// give hands the game the next frame's inputs.
func (s *stage) give(dst []byte) (int, Code) {
	used := &s.at(s.frame).used
	if len(dst) < len(used.data) {
		return 0, InvalidRequest
	}
	clear(dst[copy(dst, used.data):])
	s.given = true
	return used.absent, OK
}

// step notes that the game has run a frame.
func (s *stage) step() {
	s.frame, s.given = s.frame+1, false
	s.save()
}

// stepAgain is Advance during a replay.
func (s *stage) stepAgain() Code {
	s.step()
	s.replaying = false
	return OK
}

// replay goes back to a frame, and has the game run up to the present again. before readies each
// frame's inputs, and after follows it.
func (s *stage) replay(from tandem.Frame, before, after func(tandem.Frame)) {
	end, given := s.frame, s.given
	s.callback(func() {
		s.Game.Load(s.at(from).before)
		for s.frame = from; s.frame < end; {
			f := s.frame
			before(f)
			s.replaying = true
			if s.Game.Advance(); s.replaying { // it did not call ggpo_advance_frame
				s.stepAgain()
			}
			after(f)
		}
	})
	s.given = given
}

// comparable returns what stands for a state among peers and in a recording, until the next call.
func (s *stage) comparable(state State) []byte {
	if s.CompareBytes {
		return s.Game.Bytes(state)
	}
	s.compared = binary.LittleEndian.AppendUint32(s.compared[:0], uint32(state.Checksum))
	return s.compared
}

// stateAfter is comparable for the state after some frames. The first is left out, since the game
// saves it only after the handshake.
func (s *stage) stateAfter(frames tandem.Frame) []byte {
	if frames == 0 {
		return nil
	}
	return s.comparable(s.at(frames).before)
}

// version is that of the match: all that peers must agree on, beside what any match has.
func (s *stage) version() string {
	return fmt.Sprintf("GGPO with inputs of %d bytes, comparing %s", s.InputSize, map[bool]string{false: "checksums", true: "bytes"}[s.CompareBytes])
}

func (s *stage) warnf(format string, args ...any) { s.Game.Warn(fmt.Sprintf(format, args...)) }

// noteDesync tells of the first. A session in which one is to be expected aborts by default.
func (s *stage) noteDesync(f tandem.Frame, byDefault, details string) {
	if s.desync < 0 && !s.Stateless {
		s.desync = f
		if s.warnf("desync: frame %d %s", f, details); cmp.Or(s.OnDesync, byDefault) == "abort" {
			s.Game.Abort()
		}
	}
}

func (s *stage) tell(code EventCode, values ...int) {
	event := Event{Code: code}
	copy(event.Values[:], values)
	s.events = append(s.events, event)
}

func (s *stage) tellConnected(player Handle) {
	s.tell(Connected, int(player))
	s.tell(Synchronizing, int(player), 1, 2)
}

// deliver must come last in a call, since the game may do anything in on_event.
func (s *stage) deliver() {
	for len(s.events) > 0 {
		event := s.events[0]
		s.events = s.events[:copy(s.events, s.events[1:])]
		s.running = s.running || event.Code == Running
		s.Game.Notify(event)
	}
}

func (s *stage) Desync() int { return int(s.desync) }

func (s *stage) Close() {
	for i := range s.moments {
		s.free(&s.moments[i].before)
	}
}

func (*stage) AddPlayer(Player) (Handle, Code)             { return -1, Unsupported }
func (*stage) SetFrameDelay(Handle, int) Code              { return Unsupported }
func (*stage) SetDisconnectTimeout(time.Duration) Code     { return Unsupported }
func (*stage) SetDisconnectNotifyStart(time.Duration) Code { return Unsupported }
func (*stage) AddLocalInput(Handle, []byte) Code           { return OK }
func (*stage) Disconnect(Handle) Code                      { return Unsupported }
func (*stage) Stats(Handle) (Stats, Code)                  { return Stats{}, Unsupported }
