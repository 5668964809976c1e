//go:build cgo

package main

import (
	"crypto/rand"
	"io"
	"os"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/savefile"
	"github.com/tandem/tandem/replay"
)

// recording is a replay's file, which is created only once its session exists: a config that
// is refused must not cost the replay that was there. Without a path it does nothing.
type recording struct {
	path  string
	game  *game
	early []byte
	file  *replay.File
}

func (r *recording) writer() io.Writer {
	if r.path == "" {
		return nil
	}
	return r
}

func (r *recording) Write(p []byte) (int, error) {
	if r.file != nil && r.game.unsaved && len(p) > 0 {
		// This ends on the hash of no state. Cut short, it is as incomplete as a crash would leave it.
		_, err := r.file.Write(p[:len(p)-1])
		return len(p), err
	}
	if r.file != nil {
		return r.file.Write(p)
	}
	r.early = append(r.early, p...)
	return len(p), nil
}

func (r *recording) create() (err error) {
	if r.path == "" {
		return nil
	}
	if r.file, err = replay.Create(r.path); err == nil {
		_, err = r.file.Write(r.early)
	}
	r.early = nil
	return err
}

func (r *recording) close() error {
	if r.file == nil {
		return nil
	}
	return r.file.Close()
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

func loadSaved(path string) (*tandem.Snapshot, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	saved, err := replay.Load(file)
	return &saved, err
}

// save replaces a file only with a whole one.
func save(path string, snapshot tandem.Snapshot) error {
	draft, err := os.OpenFile(path+"."+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) // CreateTemp's is private
	if err != nil {
		return err
	}
	return savefile.Replace(path, draft, snapshot)
}
