package replaytest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// Floating is a game of floats and elapsed time. It emits each frame's number.
type Floating struct {
	Values [32]float64
	// Error is added to a result on each frame, as another machine's arithmetic might.
	Error float64
}

// NewFloating makes a Floating without an Error.
func NewFloating(tandem.Match) (tandem.Game, error) { return new(Floating), nil }

// Step implements [tandem.Game].
func (g *Floating) Step(t *tandem.Tick) {
	value := &g.Values[t.Frame%tandem.Frame(len(g.Values))]
	*value = float64(*value/3) + float64(t.Elapsed) + float64(len(t.Inputs[0].Data)) + g.Error
	t.Emit(tandem.Effect{ID: int32(t.Frame)})
}

// AppendState implements [tandem.Game].
func (g *Floating) AppendState(dst []byte) []byte {
	for _, value := range &g.Values {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
	}
	return dst
}

// LoadState implements [tandem.Game].
func (g *Floating) LoadState(src []byte) error {
	if len(src) != 8*len(g.Values) {
		return fmt.Errorf("a state of %d bytes", len(src))
	}
	_, err := binary.Decode(src, binary.LittleEndian, &g.Values)
	return err
}

// Served is a match of Floating, "floating" version "1", as an authority server records it. At
// its rate a record of frames holds 10, and a keyframe follows each 360.
type Served struct {
	To        tandem.Frame
	Elapsed   func(tandem.Frame) time.Duration // nil for a fixed timestep
	Snapshots tandem.Frame                     // one frame in this many has its state stored; 0 for hashes
	Settings  map[tandem.Frame]float64         // set a value before a frame, or after the last
	Events    []tandem.Event                   // each is written before its frame; none may leave a seat empty or play paused
	Error     float64                          // the server's
}

// Uneven is an Elapsed of 0.25 s on average, with both extremes.
func Uneven(frame tandem.Frame) time.Duration {
	return [...]time.Duration{0, tandem.MaxElapsed, 1, 16_666_667, 16_666_667, 466_666_665}[frame%6]
}

// Record returns the file, and the state after each frame. It panics if the recorder fails.
func (s Served) Record() (file []byte, states [][]byte) {
	header := replayfile.Header{
		Match: tandem.Match{Game: "floating", Version: "1", Rate: 12, Seats: []tandem.PeerID{1}},
		Mode:  "authority", HashEvery: 1, Variable: s.Elapsed != nil, Snapshots: s.Snapshots > 0,
	}
	game := &Floating{Error: s.Error}
	now := replayfile.Keyframe{State: game.AppendState(nil), Seats: []tandem.PeerID{1}}
	var out bytes.Buffer
	var r record.Recorder
	r.Start(&out, header, now, !header.Snapshots)
	for ; ; now.Frame++ {
		if r.KeyframeDue() {
			r.Keyframe(now)
		}
		for _, e := range s.Events {
			if e.Frame == now.Frame {
				if r.Event(e); e.Kind == tandem.Joined {
					now.Seats[0] = e.Peer
				}
			}
		}
		if value, ok := s.Settings[now.Frame]; ok {
			game.Values[0] = value
			r.State(game.AppendState(nil))
		}
		if now.Frame == s.To {
			break
		}
		tick := gamecall.Tick(now.Frame, []tandem.Input{gamecall.Input(true, make([]byte, now.Frame/7%3), nil)}, nil)
		if header.Variable {
			tick.Elapsed = s.Elapsed(now.Frame)
			r.Elapsed(tick.Elapsed)
		}
		game.Step(&tick)
		now.State = game.AppendState(nil)
		states = append(states, now.State)
		if !header.Snapshots {
			now.Chain = digest.Chain(now.Chain, digest.State(now.State))
		}
		r.Frame(tick.Inputs, now.Chain)
		if header.Snapshots && ((now.Frame+1)%s.Snapshots == 0 || now.Frame+1 == s.To) {
			r.State(now.State)
		}
	}
	r.End(func() uint64 { return digest.State(game.AppendState(nil)) })
	if r.Err() != nil {
		panic(r.Err())
	}
	return out.Bytes(), states
}
