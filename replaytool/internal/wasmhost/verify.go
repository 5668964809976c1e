package wasmhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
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

// fileErrors are those that keep their identity on the way to the parent.
var fileErrors = []error{replay.ErrIncomplete, replay.ErrCorrupt, replay.ErrVersion}

// verdict is what [replay.Verify] returned in the child.
type verdict struct {
	Report    replay.Report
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
	defer p.Close()
	chunk := make([]byte, pipeBuffer)
	message, err := p.exchange(verifyMessage, nil)
	for err == nil {
		switch string(message) {
		case stillBusy:
			message, err = p.timed(p.link.receive)
		case wantsBytes:
			n, readErr := io.ReadAtLeast(r, chunk, 1)
			if readErr != nil && !errors.Is(readErr, io.EOF) {
				return replay.Report{}, fmt.Errorf("reading the replay: %w", readErr)
			}
			message, err = p.exchange(dataMessage, chunk[:n])
		default:
			var v verdict
			if err := json.Unmarshal(message, &v); err != nil {
				return replay.Report{}, p.Abort(err)
			}
			if v.Text != "" {
				return v.Report, v
			}
			return v.Report, nil
		}
	}
	return replay.Report{}, err
}

// verify is the child's side of [Process.Verify].
func (c *child) verify() ([]byte, error) {
	v := &verification{child: c}
	v.Game = abi.Attach(v)
	return json.Marshal(newVerdict(replay.Verify(v, func(tandem.Match) (tandem.Game, error) { return v, nil })))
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
