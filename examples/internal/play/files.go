//go:build !js

package play

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/transport"
)

// ClientSecret returns the secret that a dead client of this server left, or a new
// one. It stays for the next process if this one is killed, or if it fails and the
// secret may hold a seat. Otherwise release deletes it, so that the next process does
// not pick it over one that holds a seat.
func ClientSecret(game, server string) (secret []byte, release func(failed, seated bool), err error) {
	file, err := claimSecret(p2p.Config{Game: game + " " + server}, "")
	if err != nil {
		return nil, nil, err
	}
	return file.secret, func(failed, seated bool) { file.release(failed && (seated || file.inherited)) }, nil
}

// ReadText returns a key's or a ticket's file as UTF-8, also if it was saved with a byte-order mark or as UTF-16.
func ReadText(path string) ([]byte, error) {
	const maxBytes = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%s is too large to be a key or a ticket", path)
	}
	return text, err
}

// MachineKey returns the match key that this user's processes share for a game.
// The first to ask makes it, in a file that no other user can read.
func MachineKey(game string) (transport.Key, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "tandem", game+".key")
	text, err := ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createKey(path); err == nil || errors.Is(err, fs.ErrExist) {
			text, err = ReadText(path)
		}
	}
	if err != nil {
		return "", err
	}
	key, err := transport.ParseKey(string(text))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// createKey links a finished file into place, so that processes which start
// together all read the whole of one key.
func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "key")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = fmt.Fprintln(draft, transport.NewKey())
	if err = errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Link(draft.Name(), path)
}

// NewRecording creates a recording at path or, if one is there, under a numbered
// name beside it, which it returns.
func NewRecording(path string) (*replay.File, string, error) {
	path = unusedName(path)
	file, err := replay.Create(path)
	return file, path, err
}
