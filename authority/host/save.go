//go:build !js

package host

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/savefile"
	"github.com/tandem/tandem/replay"
)

// idMark begins the Server of a snapshot that has a match id. The id's length follows, as four
// bytes, then the id, and then what package authority wrote.
const idMark = "\x00id"

// saver keeps a file equal to the latest snapshot, on a goroutine of its own. At every
// moment the file is a whole snapshot, or is absent.
type saver struct {
	path, matchID string
	lock          *flock.Flock
	log           *journal
	countFailure  func()

	latest chan *tandem.Snapshot // nil removes the file
	done   chan struct{}
	err    error // of the last attempt; read it after done
}

func openSaver(path, matchID string, log *journal, countFailure func()) (*saver, error) {
	path = followLinks(path)
	// The save itself is replaced every second, so it cannot hold the lock.
	lock := flock.New(path + ".lock")
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot save to %s: %w", path, err)
	case !locked:
		return nil, fmt.Errorf("another server is saving to %s", path)
	}
	s := &saver{
		path: path, matchID: matchID, lock: lock, log: log, countFailure: countFailure,
		latest: make(chan *tandem.Snapshot, 1), done: make(chan struct{}),
	}
	go s.run()
	return s, nil
}

// followLinks returns the file that a symbolic link names, even if that is yet to be made.
// Renaming onto the link would replace it.
func followLinks(path string) string {
	const most = 8
	for range most {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target // Join would resolve ".." without regard to links
		}
		path = target
	}
	return path
}

// load returns nil if there is no save. Its seed, rate and setup may be those of a later match than want.
func (s *saver) load(want tandem.Match) (*tandem.Snapshot, error) {
	file, err := os.Open(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the save: %w", err)
	}
	defer file.Close()
	snapshot, err := replay.Load(file)
	id, rest := cutID(snapshot.Server)
	switch got := snapshot.Match; {
	case err != nil:
	case got.Game != want.Game || got.Version != want.Version:
		err = fmt.Errorf("it is of the game %q, version %q, and this is %q, version %q", got.Game, got.Version, want.Game, want.Version)
	case len(got.Seats) != len(want.Seats):
		err = fmt.Errorf("it has %d seats, and this server has %d", len(got.Seats), len(want.Seats))
	case !slices.Equal(got.Seats, want.Seats):
		err = errors.New("its seats are shared out otherwise between the server and its clients")
	case id != s.matchID:
		err = fmt.Errorf("its match id is %q, and this server's is %q", id, s.matchID)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot resume from %s (move it away to begin a new match): %w", s.path, err)
	}
	snapshot.Server = rest
	return &snapshot, nil
}

func addID(id string, server []byte) []byte {
	if id == "" {
		return server
	}
	return slices.Concat(binary.LittleEndian.AppendUint32([]byte(idMark), uint32(len(id))), []byte(id), server)
}

func cutID(server []byte) (id string, rest []byte) {
	rest, marked := bytes.CutPrefix(server, []byte(idMark))
	if !marked || len(rest) < 4 || uint64(binary.LittleEndian.Uint32(rest)) > uint64(len(rest)-4) {
		return "", server
	}
	size, rest := binary.LittleEndian.Uint32(rest), rest[4:]
	return string(rest[:size]), rest[size:]
}

// keep never waits: a snapshot replaces one that the disk has not got to. Only the loop calls it.
func (s *saver) keep(snapshot *tandem.Snapshot) {
	select {
	case <-s.latest:
	default:
	}
	s.latest <- snapshot
}

func (s *saver) run() {
	defer close(s.done)
	var written *tandem.Snapshot
	for snapshot := range s.latest {
		if s.err == nil && snapshot != nil && reflect.DeepEqual(snapshot, written) {
			continue
		}
		err := s.store(snapshot)
		if err != nil {
			s.countFailure()
		}
		if err != nil && s.err == nil {
			s.log.write(slog.LevelError, "saving failed", "error", err)
		} else if err == nil && s.err != nil && snapshot != nil {
			s.log.write(slog.LevelInfo, "saving works again")
		}
		written, s.err = snapshot, err
	}
}

func (s *saver) store(snapshot *tandem.Snapshot) (err error) {
	if snapshot != nil {
		err = s.replace(*snapshot)
	} else if err = os.Remove(s.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || runtime.GOOS == "windows" { // which cannot sync a folder
		return err
	}
	folder, err := os.Open(filepath.Dir(s.path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// replace uses one name for every draft, so that crashes leave no more than one behind.
func (s *saver) replace(snapshot tandem.Snapshot) error {
	draft, err := os.OpenFile(s.path+".draft", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	snapshot.Server = addID(s.matchID, snapshot.Server)
	return savefile.Replace(s.path, draft, snapshot)
}

// close waits for the disk, and fails unless that has the last snapshot.
func (s *saver) close() error {
	if s == nil {
		return nil
	}
	close(s.latest)
	<-s.done
	if err := errors.Join(s.err, s.lock.Unlock()); err != nil {
		return fmt.Errorf("the save %s is out of date: %w", s.path, err)
	}
	return nil
}
