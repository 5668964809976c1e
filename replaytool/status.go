package replaytool

import (
	"errors"

	"github.com/tandem/tandem/replay"
)

// status is what became of a file, and the exit code for it.
type status int

const (
	passed status = iota
	diverged
	unreadable // also bad usage
	corrupt
	incomplete
	noGame
)

var errNoGame = errors.New("intact, but not re-simulated")

func statusOf(err error) status {
	var divergence *replay.DivergedError
	switch {
	case err == nil:
		return passed
	case errors.As(err, &divergence):
		return diverged
	case errors.Is(err, replay.ErrCorrupt):
		return corrupt
	case errors.Is(err, replay.ErrIncomplete):
		return incomplete
	case errors.Is(err, errNoGame):
		return noGame
	default:
		return unreadable
	}
}

// and combines the statuses of two files: the lowest failure wins.
func (s status) and(other status) status {
	if s == passed || other != passed && other < s {
		return other
	}
	return s
}

// outcome is the part of a file's result that every command has.
type outcome struct {
	File   string `json:"file"`
	Status string `json:"status"`
	Code   status `json:"code"`
	Error  string `json:"error,omitempty"`
}

// newOutcome calls the status success if there is no error.
func newOutcome(path string, err error, success string) outcome {
	names := [...]string{
		passed: success, diverged: "diverged", unreadable: "unreadable",
		corrupt: "corrupt", incomplete: "incomplete", noGame: "unverified",
	}
	code := statusOf(err)
	result := outcome{File: path, Status: names[code], Code: code}
	if err != nil {
		result.Error = err.Error()
	}
	return result
}

func (o outcome) status() status { return o.Code }

func (o outcome) headline() string {
	switch {
	case o.Error == "":
		return o.File + ": " + o.Status
	case o.Code == corrupt, o.Code == incomplete: // their errors start by saying so
		return o.File + ": " + o.Error
	default:
		return o.File + ": " + o.Status + ": " + o.Error
	}
}
