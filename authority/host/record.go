//go:build !js

package host

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"

	"github.com/tandem/tandem/internal/freename"
	"github.com/tandem/tandem/replay"
)

// recorder gives each match a file that did not exist.
type recorder struct {
	names freename.Series // without a first, nothing is recorded
	log   *journal

	file    *replay.File // of the present match, or nil
	path    string
	made    bool // path is no device or pipe
	closing sync.WaitGroup

	failing sync.Once
	err     error // of the first earlier match whose replay was lost
}

// begin returns nil if nothing is to be recorded.
func (r *recorder) begin() (io.Writer, error) {
	if last, path := r.file, r.path; last != nil {
		r.closing.Go(func() { // Close waits for the disk
			if err := last.Close(); err != nil {
				r.log.write(slog.LevelError, "recording failed", "file", path, "error", err)
				r.fail(err)
			}
		})
	}
	if r.file, r.path = nil, ""; r.names.First == "" {
		return nil, nil
	}
	path, made, err := r.names.Claim()
	if err != nil {
		return nil, fmt.Errorf("creating the replay: %w", err)
	}
	if r.file, err = replay.Create(path); err != nil {
		return nil, err
	}
	r.path, r.made = path, made
	return r.file, nil
}

func (r *recorder) announce() {
	if r.file != nil {
		r.log.write(slog.LevelInfo, "recording to "+r.path)
	}
}

// discard removes the file of a match that did not begin.
func (r *recorder) discard() {
	if r.file == nil {
		return
	}
	if _ = r.file.Close(); r.made {
		_ = os.Remove(r.path) // at worst an empty replay stays
	}
	r.file, r.path = nil, ""
}

func (r *recorder) fail(err error) { r.failing.Do(func() { r.err = err }) }

func (r *recorder) close() error {
	r.closing.Wait()
	if r.file == nil {
		return r.err
	}
	return errors.Join(r.err, r.file.Close())
}
