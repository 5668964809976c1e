package wasmhost

import "syscall"

// dieWithParent ends even a child whose watchdog is held up by its collector.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
