// Package unixlink finds one user's processes by name, and links them over Unix-domain
// sockets. Packages ipc and shm share it.
package unixlink

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/keyring"
)

// OpenKey is no secret. It lets the hub's greeting tell clients apart here too.
const OpenKey transport.Key = "00000000000000000000000000000000"

const maxPath = 103 // bytes of a socket's path on macOS, which allows the fewest

var validName = regexp.MustCompile(`^[a-z0-9_-]{1,32}$`)

// Carrier is a [hub.Carrier] whose addresses are names.
type Carrier struct {
	// Extension ends a socket's file name, and so keeps each transport's names apart.
	Extension string
	// Sweep has Listen remove the sockets of all killed processes, whatever their names.
	Sweep bool
	// Accepted and Dialled make the link at each end of a socket.
	Accepted, Dialled func(net.Conn) hub.Link
}

// Address returns the socket's path.
func (c Carrier) Address(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	if !validName.MatchString(name) {
		return "", fmt.Errorf("the name %q is not 1 to 32 letters, digits, dashes and underscores", text)
	}
	path := filepath.Join(os.TempDir(), folderName(), name+c.Extension)
	if len(path) > maxPath {
		return "", fmt.Errorf("the socket's path %q is longer than %d bytes: use a shorter name or temporary folder", path, maxPath)
	}
	return path, prepareFolder(path)
}

func prepareFolder(socket string) error {
	folder := filepath.Dir(socket)
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(folder)
	if err == nil && (!info.IsDir() || !isPrivate(info)) {
		err = fmt.Errorf("%q is not a folder that only this user can open", folder)
	}
	return err
}

// Listen takes over the socket of a killed process, and refuses one that is in use.
func (c Carrier) Listen(path string, _ keyring.Ring) (hub.Listener, error) {
	// Of two servers that both find a stale socket, one could remove the other's new one.
	unlock, err := lock(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := removeStale(path); err != nil {
		return nil, err
	}
	if c.Sweep {
		c.sweep(filepath.Dir(path))
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	return hub.StreamListener{Listener: listener, Wrap: c.Accepted}, nil
}

func (c Carrier) sweep(folder string) {
	entries, _ := os.ReadDir(folder) // litter is no reason not to listen
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == c.Extension {
			_ = removeStale(filepath.Join(folder, entry.Name())) // it refuses all that must stay
		}
	}
}

func removeStale(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return nil // nothing is there, or listening will say what is wrong
	}
	if info.Mode()&fs.ModeSocket == 0 {
		return fmt.Errorf("%q is in the way, and is not a socket", path)
	}
	socket, err := net.Dial("unix", path)
	if errors.Is(err, errRefused) {
		return os.Remove(path)
	}
	if err == nil {
		socket.Close()
	}
	return fmt.Errorf("%q is in use by a running process", path)
}

// Dial implements hub.Dialer.
func (c Carrier) Dial(ctx context.Context, path string, _ keyring.Ring) (hub.Link, error) {
	if err := prepareFolder(path); err != nil { // it may have been replaced since the last link
		return nil, err
	}
	socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	return c.Dialled(socket), nil
}
