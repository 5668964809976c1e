//go:build !js

package play

import (
	"errors"
	"os"
	"runtime"

	"github.com/gofrs/flock"
)

var errLocked = errors.New("another process has locked the file")

// lockedFile is an open file that nobody else can get from openLocked until it is
// closed or this process dies.
type lockedFile struct {
	*os.File
	lock *flock.Flock
}

// openLocked opens an existing file, or creates a private one. It does not wait for the lock.
func openLocked(path string, create bool) (*lockedFile, error) {
	flags := os.O_RDWR
	if create {
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	lock := lockFor(path)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errLocked
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &lockedFile{File: file, lock: lock}, nil
}

// lockFor locks the file itself, except on Windows. A lock there bars every other
// handle from the file's bytes, this process's too, so an empty file stands in for it.
func lockFor(path string) *flock.Flock {
	if runtime.GOOS == "windows" {
		return flock.New(path + ".lock")
	}
	return flock.New(path, flock.SetFlag(os.O_RDWR))
}

// Close closes the file and frees its lock.
func (f *lockedFile) Close() error { return errors.Join(f.File.Close(), f.lock.Unlock()) }

// remove deletes a file that has been closed, and what stood in for it.
func (f *lockedFile) remove() error {
	err := os.Remove(f.Name())
	if f.lock.Path() != f.Name() {
		err = errors.Join(err, os.Remove(f.lock.Path()))
	}
	return err
}
