//go:build !js

package play

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tandem/tandem/p2p"
)

// maxLockLinger is how long a process that was just killed may still hold its lock.
const maxLockLinger = 200 * time.Millisecond

// secretFile keeps a player's secret for a process that is run again after a crash.
// It is locked while in use, so that players on one machine never share one.
type secretFile struct {
	file      *lockedFile
	secret    []byte
	inherited bool
}

// claimSecret takes over the secret that a dead process left for this room, or makes
// a new one. Of several it prefers the one that recorded to output, and then the newest.
func claimSecret(room p2p.Config, output string) (*secretFile, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	dir, prefix := filepath.Join(cache, "tandem"), tag(room.Game+" "+cleanCode(room.Room))
	own := prefix + tag(output)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var left []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() > 0 && strings.HasPrefix(info.Name(), prefix) {
			left = append(left, info)
		}
	}
	// Names have one length, so this is smaller for one that begins with own.
	otherOutput := func(info fs.FileInfo) int { return len(strings.TrimPrefix(info.Name(), own)) }
	slices.SortFunc(left, func(a, b fs.FileInfo) int {
		return cmp.Or(otherOutput(a)-otherOutput(b), b.ModTime().Compare(a.ModTime()))
	})
	for deadline := time.Now().Add(maxLockLinger); ; time.Sleep(maxLockLinger / 10) {
		for _, info := range left {
			if file, err := openLocked(filepath.Join(dir, info.Name()), false); err == nil {
				return useSecret(file)
			}
		}
		if len(left) == 0 || time.Now().After(deadline) {
			break
		}
	}
	file, err := openLocked(filepath.Join(dir, own+rand.Text()), true)
	if err != nil {
		return nil, err
	}
	return useSecret(file)
}

// useSecret reads the secret or draws one, and writes it either way, which dates the file.
func useSecret(file *lockedFile) (*secretFile, error) {
	f := &secretFile{file: file, secret: []byte(rand.Text())}
	old := make([]byte, len(f.secret))
	if _, err := io.ReadFull(file, old); err == nil {
		f.secret, f.inherited = old, true
	}
	if _, err := file.WriteAt(f.secret, 0); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

func (f *secretFile) release(keep bool) {
	_ = f.file.Close()
	if !keep {
		_ = f.file.remove() // harmless if it fails: a stale secret holds no seat
	}
}

// cleanCode gives one form to all the spellings that p2p takes for the same room.
func cleanCode(typed string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(typed)))
}

func tag(text string) string { return fmt.Sprintf("%.8x-", sha256.Sum256([]byte(text))) }

// unusedName returns path or, if a recording is there, the first free one of name-2.rep, name-3.rep and so on.
func unusedName(path string) string {
	extension := filepath.Ext(path)
	for n, name := 2, path; ; n++ {
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
			return name
		}
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), n, extension)
	}
}
