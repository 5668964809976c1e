package wasmhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/gamecall/abi"
	"github.com/tandem/tandem/replay"
)

// A trip between the processes costs as much as a hundred frames of a small game,
// so to verify a replay the child gets the file and does all of it. Until it has
// the verdict, each of its messages is one of these.
const (
	wantsBytes = "more" // the parent answers with the next bytes, or none at the end
	stillBusy  = "busy" // a call has returned, so the parent's alarm starts again
	busyEvery  = 10 * time.Millisecond
)

// withRanks, as the body of a verifyMessage, asks who won.
const withRanks = "rank"

// fileErrors are those that keep their identity on the way to the parent.
var fileErrors = []error{replay.ErrIncomplete, replay.ErrCorrupt, replay.ErrVersion}

// verdict is what [replay.Verify] returned in the child.
type verdict struct {
	Report    replay.Report
	Ranks     []int  // if they were asked for
	Text      string // of the error, if there is one
	Diverged  *replay.DivergedError
	FileError int // an index in fileErrors, or -1
}

func newVerdict(report replay.Report, err error) verdict {
	v := verdict{Report: report, FileError: -1}
	if err != nil {
		v.Text = err.Error()
		v.Diverged, _ = errors.AsType[*replay.DivergedError](err)
	}
	for i, known := range fileErrors {
		if errors.Is(err, known) {
			v.FileError = i
		}
	}
	return v
}

func (v verdict) Error() string { return v.Text }

func (v verdict) Unwrap() error {
	switch {
	case v.Diverged != nil:
		return v.Diverged
	case v.FileError >= 0:
		return fileErrors[v.FileError]
	}
	return nil
}

// Verify is [replay.Verify] in the game that [abi.NewGame] has just made for r's
// match. The error may also be a [*Fault]. It ends the process.
func (p *Process) Verify(r io.Reader) (replay.Report, error) {
	v, err := p.verify(r, nil)
	return v.Report, err
}

// Rank is Verify, and without an error also gives the game's Ranks in its last state.
func (p *Process) Rank(r io.Reader) (replay.Report, []int, error) {
	v, err := p.verify(r, []byte(withRanks))
	return v.Report, v.Ranks, err
}

func (p *Process) verify(r io.Reader, request []byte) (verdict, error) {
	defer p.Close()
	chunk := make([]byte, pipeBuffer)
	message, err := p.exchange(verifyMessage, request)
	for err == nil {
		switch string(message) {
		case stillBusy:
			message, err = p.timed(p.link.receive)
		case wantsBytes:
			n, readErr := io.ReadAtLeast(r, chunk, 1)
			if readErr != nil && !errors.Is(readErr, io.EOF) {
				return verdict{}, fmt.Errorf("reading the replay: %w", readErr)
			}
			message, err = p.exchange(dataMessage, chunk[:n])
		default:
			var v verdict
			if err := json.Unmarshal(message, &v); err != nil {
				return verdict{}, p.Abort(err)
			}
			if v.Text != "" {
				return v, v
			}
			return v, nil
		}
	}
	return verdict{}, err
}

// verify is the child's side of [Process.Verify].
func (c *child) verify(ranks bool) ([]byte, error) {
	v := &verification{child: c}
	v.Game = abi.Attach(v)
	found := newVerdict(replay.Verify(v, func(tandem.Match) (tandem.Game, error) { return v, nil }))
	if ranker, _ := tandem.As[tandem.Ranker](v); ranks && found.Text == "" {
		if panicked := gamecall.Catch(func() { found.Ranks = ranker.Ranks() }); panicked != nil {
			return nil, fmt.Errorf("its Ranks panicked: %v", panicked.Cause)
		}
	}
	return json.Marshal(found)
}

// verification is the file that comes from the parent, the game, and the game's
// direct [abi.Conn] to the guest. Any fault ends the process.
type verification struct {
	tandem.Game
	child    *child
	unread   []byte
	reported time.Time // when the parent last heard that the guest is busy
}

func (v *verification) Read(p []byte) (n int, err error) {
	if len(v.unread) == 0 {
		v.child.send([]byte(wantsBytes))
		v.unread, err = v.child.link.receive()
		if err != nil {
			return 0, err
		}
		if len(v.unread) == 0 {
			return 0, io.EOF
		}
	}
	n = copy(p, v.unread)
	v.unread = v.unread[n:]
	return n, nil
}

func (v *verification) Step(t *tandem.Tick) {
	v.child.frame.Store(int64(t.Frame))
	v.Game.Step(t)
}

func (v *verification) Unwrap() tandem.Stepper { return v.Game }

func (v *verification) Call(request []byte) ([]byte, error) {
	reply := v.child.call(request)
	if time.Since(v.reported) >= busyEvery {
		v.child.send([]byte(stillBusy))
		v.reported = time.Now()
	}
	return reply, nil
}

func (v *verification) Abort(cause error) error {
	v.child.check(cause)
	return cause
}
