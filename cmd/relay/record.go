//go:build !js

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/tandem/tandem/internal/freename"
	"github.com/tandem/tandem/replay"
)

// maxNamesakes bounds the search for a free name.
const maxNamesakes = 1000

// recording is one match's replay on disk.
type recording struct {
	*replay.File
	path    string
	written bool
}

func (r *recording) Write(data []byte) (int, error) {
	r.written = true
	return r.File.Write(data)
}

// prepareFolder finds out now, and not at the first match, whether recordings can be written.
func prepareFolder(folder string) error {
	if folder == "" {
		return errors.New("the folder's name is empty")
	}
	if strings.HasPrefix(folder, "-") {
		return fmt.Errorf("it needs a folder, and %q looks like a flag", folder)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	trial, err := os.CreateTemp(folder, ".trial")
	if err != nil {
		return err
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// newRecording makes a file that did not exist, named for the room and the time.
func newRecording(folder, code string, now time.Time) (*recording, error) {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, fmt.Sprintf("%.40s", code))
	names := freename.Series{First: filepath.Join(folder, name+now.UTC().Format("-20060102-150405")+".rep"), Limit: maxNamesakes}
	path, err := names.Create()
	if err != nil {
		return nil, err
	}
	file, err := replay.Create(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return &recording{File: file, path: path}, nil
}

// discard removes the file, if any, when nothing was recorded.
func (r *recording) discard() {
	if r != nil {
		_, _ = r.Close(), os.Remove(r.path) // at worst an empty replay stays
	}
}
