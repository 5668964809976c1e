// Package replaytest makes recordings of a toy game, for tests of what reads them.
package replaytest

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// Game stirs all that it is given into 200 bytes that do not compress.
type Game struct {
	Words [25]uint64
	// Meddle, if set, runs after each Step.
	Meddle func(g *Game, t *tandem.Tick)
}

// New makes a Game from the match's seed.
func New(match tandem.Match) (tandem.Game, error) { return Meddled(nil)(match) }

// Meddled is New for a game with a fault.
func Meddled(meddle func(*Game, *tandem.Tick)) func(tandem.Match) (tandem.Game, error) {
	return func(match tandem.Match) (tandem.Game, error) { return newGame(match, meddle), nil }
}

// WrongAt is New for a game that goes wrong on one frame.
func WrongAt(frame tandem.Frame) func(tandem.Match) (tandem.Game, error) {
	return Meddled(func(g *Game, t *tandem.Tick) {
		if t.Frame == frame {
			g.Words[0]++
		}
	})
}

func newGame(match tandem.Match, meddle func(*Game, *tandem.Tick)) *Game {
	g := &Game{Meddle: meddle}
	random := rand.NewPCG(match.Seed, 0)
	for i := range g.Words {
		g.Words[i] = random.Uint64()
	}
	return g
}

// Step implements [tandem.Game].
func (g *Game) Step(t *tandem.Tick) {
	word := &g.Words[t.Frame%tandem.Frame(len(g.Words))]
	mix := func(data []byte) {
		*word = *word*33 + 1
		for _, b := range data {
			*word = *word*31 + uint64(b)
		}
	}
	for _, in := range t.Inputs {
		if in.Present {
			mix(in.Data)
		}
		for _, command := range in.Commands {
			mix(command)
		}
	}
	if g.Meddle != nil {
		g.Meddle(g, t)
	}
}

// AppendState implements [tandem.Game].
func (g *Game) AppendState(dst []byte) []byte {
	for _, word := range &g.Words {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst
}

// LoadState implements [tandem.Game].
func (g *Game) LoadState(src []byte) error {
	if len(src) != 8*len(g.Words) {
		return fmt.Errorf("a state of %d bytes", len(src))
	}
	_, err := binary.Decode(src, binary.LittleEndian, &g.Words)
	return err
}

// Script is a match of two players. Its zero value is a valid, empty one.
type Script struct {
	Game      string // "toy" if empty; the version is "1"
	Rate      int    // 60 if 0
	HashEvery int    // 1 if 0
	// From is where the recording starts, and To the frame after its last.
	From, To tandem.Frame
	Pad      func(player, frame int) []byte // nil counts slowly
	Orders   map[tandem.Frame][][]byte      // player 0's commands
	Events   []tandem.Event                 // each is written before its frame
}

// Record plays the script as a session would, and returns the file. It panics if
// the writer fails.
func (s Script) Record() []byte {
	header := replayfile.Header{
		Match: tandem.Match{Game: cmp.Or(s.Game, "toy"), Version: "1", Seed: 7, Rate: cmp.Or(s.Rate, 60), Seats: []tandem.PeerID{0, 1}},
		Mode:  "rollback", HashEvery: cmp.Or(s.HashEvery, 1),
	}
	if s.Pad == nil {
		s.Pad = func(player, frame int) []byte { return []byte{byte(frame / 7), byte(player)} }
	}
	game := newGame(header.Match, nil)
	now := replayfile.Keyframe{Frame: s.From, State: game.AppendState(nil), Seats: []tandem.PeerID{0, 1}}
	if s.From > 0 {
		game.Words[3]++ // not what New makes
		now.State = game.AppendState(nil)
	}
	now.Chain = digest.State(now.State)

	var file bytes.Buffer
	w := replayfile.NewWriter(&file, header, now, s.From == 0)
	for now.Frame < s.To {
		if w.KeyframeDue() {
			w.Keyframe(now)
		}
		s.writeEvents(w, &now)
		inputs := s.inputs(now)
		if !now.Paused || len(inputs[0].Commands) > 0 {
			game.Step(new(gamecall.Tick(now.Frame, inputs, nil)))
		}
		now.State = game.AppendState(now.State[:0])
		if digest.Checked(now.Frame, header.HashEvery) {
			now.Chain = digest.Chain(now.Chain, digest.State(now.State))
		}
		w.Frame(inputs, now.Chain)
		now.Frame++
		if now.Frame%120 == 0 {
			w.Network(replayfile.Sample{
				Frame: now.Frame, RoundTrip: 100 * time.Millisecond, Jitter: 15 * time.Millisecond,
				Loss: 0.05, Delay: 2, RollbackDepth: 3, BytesPerSecond: 950,
			})
		}
	}
	w.End(digest.State(now.State))
	if w.Err() != nil {
		panic(w.Err())
	}
	return file.Bytes()
}

func (s Script) writeEvents(w *replayfile.Writer, now *replayfile.Keyframe) {
	for _, e := range s.Events {
		if e.Frame != now.Frame {
			continue
		}
		w.Event(e)
		switch e.Kind {
		case tandem.Left:
			now.Seats[e.Player] = tandem.NoPeer
		case tandem.Joined:
			now.Seats[e.Player] = e.Peer
		case tandem.Paused, tandem.Resumed:
			now.Paused = e.Kind == tandem.Paused
		}
	}
}

func (s Script) inputs(now replayfile.Keyframe) []tandem.Input {
	inputs := make([]tandem.Input, len(now.Seats))
	for player, peer := range now.Seats {
		if peer != tandem.NoPeer {
			inputs[player] = gamecall.Input(true, s.Pad(player, int(now.Frame)), nil)
		}
	}
	inputs[0].Commands = s.Orders[now.Frame]
	return inputs
}

// Eventful is a short match with every kind of record. At its rate a record of
// frames holds 5, and there is a keyframe at 180, during a pause and an absence.
func Eventful() Script {
	return Script{
		Rate: 6, To: 203,
		Orders: map[tandem.Frame][][]byte{3: {[]byte("move"), {}}, 175: {[]byte("in the pause")}},
		Events: []tandem.Event{
			{Kind: tandem.Started, Peer: tandem.NoPeer},
			{Kind: tandem.Left, Frame: 152, Peer: 1, Player: 1, Reason: tandem.TimedOut},
			{Kind: tandem.Paused, Frame: 171},
			{Kind: tandem.Resumed, Frame: 185},
			{Kind: tandem.Joined, Frame: 185, Peer: 9, Player: 1},
		},
	}
}

// Records splits a whole file into its preamble and its records.
func Records(file []byte) [][]byte {
	var records [][]byte
	for size := 14; ; size = 11 + int(binary.LittleEndian.Uint32(file[1:])) {
		records = append(records, file[:size:size])
		if file = file[size:]; len(file) == 0 {
			return records
		}
	}
}

// Seal joins a preamble and records, and makes their checksums right.
func Seal(records [][]byte) []byte {
	table := crc32.MakeTable(crc32.Castagnoli)
	var file []byte
	var sum uint32
	for i, record := range records {
		body := record[:len(record)-4]
		if i > 0 {
			sum = crc32.Update(sum, table, record[:5])
			file = binary.LittleEndian.AppendUint16(append(file, record[:5]...), uint16(sum))
			body = body[7:]
		}
		sum = crc32.Update(sum, table, body)
		file = binary.LittleEndian.AppendUint32(append(file, body...), sum)
	}
	return file
}

// Record frames a body, with blank checksums for Seal to fill.
func Record(kind byte, body ...byte) []byte {
	head := binary.LittleEndian.AppendUint32([]byte{kind}, uint32(len(body)))
	return slices.Concat(head, make([]byte, 2), body, make([]byte, 4))
}
