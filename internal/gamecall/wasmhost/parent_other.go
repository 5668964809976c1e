//go:build !linux

package wasmhost

import "syscall"

// dieWithParent leaves an orphan to its own watchdog.
func dieWithParent() *syscall.SysProcAttr { return nil }
