//go:build unix

package unixlink

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"

	"github.com/gofrs/flock"
)

const errRefused = syscall.ECONNREFUSED

func folderName() string { return "tandem-" + strconv.Itoa(os.Geteuid()) }

func isPrivate(folder fs.FileInfo) bool {
	stat, ok := folder.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && folder.Mode().Perm()&0o077 == 0
}

// lock waits until no other process holds the folder.
func lock(folder string) (unlock func(), err error) {
	held := flock.New(folder, flock.SetFlag(os.O_RDONLY)) // the default, O_CREATE, fails on a folder
	if err := held.Lock(); err != nil {
		return nil, err
	}
	return func() { _ = held.Unlock() }, nil
}
