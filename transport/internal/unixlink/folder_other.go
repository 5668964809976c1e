//go:build !unix

package unixlink

import (
	"io/fs"
	"syscall"
)

const errRefused = syscall.Errno(10061) // WSAECONNREFUSED

func folderName() string { return "tandem" }

// isPrivate relies on Windows, which gives each user a temporary folder of their own.
func isPrivate(fs.FileInfo) bool { return true }

// lock does nothing, since Windows cannot lock a folder.
func lock(string) (unlock func(), err error) { return func() {}, nil }
