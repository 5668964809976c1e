//go:build unix

package ipc

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

const errRefused = syscall.ECONNREFUSED

func folderName() string { return "tandem-" + strconv.Itoa(os.Geteuid()) }

func isPrivate(folder fs.FileInfo) bool {
	stat, ok := folder.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && folder.Mode().Perm()&0o077 == 0
}

func lock(folder string) (unlock func(), err error) {
	file, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		file.Close()
		return nil, err
	}
	return func() { file.Close() }, nil
}
