// Package freename gives each recording a file that did not exist.
package freename

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Series is name.rep, name-2.rep and so on. Processes may share one.
type Series struct {
	First string
	Limit int // if positive, the most names that are tried
	tried int
}

// Claim creates the next free file. If First is a device or a pipe it returns that, and made is false.
func (s *Series) Claim() (path string, made bool, err error) {
	if info, err := os.Stat(s.First); err == nil && !info.Mode().IsRegular() {
		return s.First, false, nil
	}
	path, err = s.Create()
	return path, path != "", err
}

// Create makes the next free file, whatever First is. If it makes none, the path is empty.
func (s *Series) Create() (path string, err error) {
	for extension := filepath.Ext(s.First); ; {
		path := s.First
		if s.tried++; s.tried > 1 {
			path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), s.tried, extension)
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return path, file.Close()
		}
		if !errors.Is(err, fs.ErrExist) || s.tried == s.Limit {
			return "", err
		}
	}
}
