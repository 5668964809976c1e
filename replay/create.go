package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/tandem/tandem"
)

const (
	maxQueued       = 32 << 20 // bytes that may wait, beside the largest write among them
	maxWrite        = 96 << 20 // holds a keyframe of the largest state
	initialCapacity = 32 << 10
)

var errDiskTooSlow = fmt.Errorf("the disk cannot keep up: over %d MiB of the recording are waiting", maxQueued>>20)

// File is a recording on disk whose Write never waits for the disk. It is safe
// for concurrent use.
type File struct {
	disk io.WriteCloser
	done chan struct{} // closed once disk has been closed

	mu      sync.Mutex
	wake    sync.Cond
	filling batch // takes writes
	writing batch // is on its way to the disk
	closed  bool
	err     error
}

type batch struct {
	data    []byte
	largest int // of the writes in data
}

// Create creates or truncates the file at path. Give the result to a session as
// its Record, and close it after the session.
func Create(path string) (*File, error) {
	disk, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("creating the replay: %w", err)
	}
	return newFile(syncedFile{disk}), nil
}

func newFile(disk io.WriteCloser) *File {
	f := &File{disk: disk, done: make(chan struct{})}
	f.wake.L = &f.mu
	f.filling.data, f.writing.data = make([]byte, 0, initialCapacity), make([]byte, 0, initialCapacity)
	go f.drain()
	return f
}

// Write queues a copy of p. It fails once the disk has failed, or when over
// 32 MiB would wait beside the largest write, which may be a keyframe. A failure
// is final, so the file never has a gap: it holds an incomplete replay.
func (f *File) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	waiting := len(f.writing.data) + len(f.filling.data) + len(p)
	switch {
	case f.closed:
		return 0, os.ErrClosed
	case f.err != nil:
	case len(p) > maxWrite:
		f.err = &tandem.LimitError{What: "size of a write", Got: len(p), Max: maxWrite}
	case waiting-max(f.writing.largest, f.filling.largest, len(p)) > maxQueued:
		f.err = errDiskTooSlow
	default:
		f.filling = batch{append(f.filling.data, p...), max(f.filling.largest, len(p))}
		f.wake.Signal()
		return len(p), nil
	}
	return 0, f.err
}

// Close waits until the disk has all that Write accepted, and returns the first
// error that the file met. It may be called again.
func (f *File) Close() error {
	f.mu.Lock()
	f.closed = true
	f.wake.Signal()
	f.mu.Unlock()
	<-f.done
	return f.err // nothing sets it any more
}

func (f *File) drain() {
	defer close(f.done)
	var err error
	for err == nil && f.swap() {
		_, err = f.disk.Write(f.writing.data)
	}
	f.fail(err)
	f.fail(f.disk.Close())
}

// swap waits for something to write and makes it f.writing, or reports that
// nothing more will come.
func (f *File) swap() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writing = batch{data: f.writing.data[:0]}
	for len(f.filling.data) == 0 && !f.closed {
		f.wake.Wait()
	}
	f.writing, f.filling = f.filling, f.writing
	return len(f.writing.data) > 0
}

func (f *File) fail(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = cmp.Or(f.err, err)
}

// syncedFile learns on Close of what a file system reports late, such as a quota.
type syncedFile struct{ *os.File }

func (f syncedFile) Close() error {
	info, err := f.Stat()
	if err == nil && info.Mode().IsRegular() {
		err = f.Sync()
	}
	return errors.Join(err, f.File.Close())
}
