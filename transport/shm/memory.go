//go:build linux

package shm

import (
	"cmp"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tandem/tandem"
)

// memory is what the two ends of one link share, with nobody else.
type memory struct{ toDialler, fromDialler ring }

const memorySize = unsafe.Sizeof(memory{})

// newMemoryFile returns a file that is in no folder, and so goes with the last process
// that holds it, however that ends. Its size is sealed.
func newMemoryFile() (file int, err error) {
	file, err = unix.MemfdCreate("tandem-shm", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return 0, os.NewSyscallError("memfd_create", err)
	}
	if err = unix.Ftruncate(file, int64(memorySize)); err == nil {
		_, err = unix.FcntlInt(uintptr(file), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW|unix.F_SEAL_SEAL)
	}
	if err != nil {
		closeAll(file)
		return 0, fmt.Errorf("sizing the shared memory: %w", err)
	}
	return file, nil
}

// mapMemory refuses a file that could raise SIGBUS: one that is short, may shrink, or
// is made of huge pages, which can run out.
func mapMemory(file int) (*memory, error) {
	var stat unix.Stat_t
	var system unix.Statfs_t
	seals, err := unix.FcntlInt(uintptr(file), unix.F_GET_SEALS, 0) // first, so that the size is final
	err = cmp.Or(err, unix.Fstat(file, &stat), unix.Fstatfs(file, &system))
	if err != nil || seals&unix.F_SEAL_SHRINK == 0 || stat.Size != int64(memorySize) || system.Type != unix.TMPFS_MAGIC {
		return nil, fmt.Errorf("%w: the other end's memory is not a sealed file of %d bytes", tandem.ErrRefused, memorySize)
	}
	start, err := unix.MmapPtr(file, 0, nil, memorySize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, os.NewSyscallError("mmap", err)
	}
	return (*memory)(start), nil
}

func (m *memory) unmap() {
	_ = unix.MunmapPtr(unsafe.Pointer(m), memorySize) // it fails only for a bad address
}

func closeAll(descriptors ...int) {
	for _, descriptor := range descriptors {
		_ = unix.Close(descriptor) // none has data to lose
	}
}
