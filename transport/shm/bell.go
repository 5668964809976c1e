//go:build linux

package shm

import (
	"encoding/binary"
	"math"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tandem/tandem"
)

// bell is one end of a pair of sockets, on which a byte wakes the other end.
//
// A futex is a little faster. But one thread can sleep on at most 128 of those, and one that
// all clients shared would let each swallow the others' wake-ups. An eventfd would let the
// other end make a write block, which MSG_DONTWAIT rules out here.
type bell int

// ring may fail only if the other end is gone, or has yet to hear earlier bytes.
func (b bell) ring() {
	_ = unix.Sendto(int(b), []byte{0}, unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, nil)
}

// hush discards what has been rung, so that the socket does not fill up.
func (b bell) hush() {
	var rung [512]byte
	// unix.Recvfrom would allocate the sender's address.
	_, _, _ = unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(b), uintptr(unsafe.Pointer(&rung)), uintptr(len(rung)), unix.MSG_DONTWAIT, 0, 0)
}

// sleeper lets one goroutine sleep until any of many bells rings. It sleeps in the kernel
// and not in Go's poller, so that the thread which is woken is the one that goes on.
type sleeper struct {
	epoll, interruption int
	events              [64]unix.EpollEvent
	rung                []tandem.PeerID
}

func newSleeper() (*sleeper, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	interruption, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		closeAll(epoll)
		return nil, os.NewSyscallError("eventfd", err)
	}
	s := &sleeper{epoll: epoll, interruption: interruption}
	if err := s.watch(bell(interruption), tandem.NoPeer); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// watch is edge-triggered, so that a bell whose other end has closed wakes the sleeper only once.
func (s *sleeper) watch(b bell, peer tandem.PeerID) error {
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET, Fd: int32(peer)}
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(s.epoll, unix.EPOLL_CTL_ADD, int(b), &event))
}

// forget is needed before a bell is closed, since the other process may hold a copy of it.
func (s *sleeper) forget(b bell) { _ = unix.EpollCtl(s.epoll, unix.EPOLL_CTL_DEL, int(b), nil) }

// interrupt ends the current sleep, or else the next.
func (s *sleeper) interrupt() {
	var one [8]byte
	binary.NativeEndian.PutUint64(one[:], 1)
	_, _ = unix.Write(s.interruption, one[:]) // its 64-bit count never fills
}

// sleep returns the peers whose bells rang, which last until the next call. It may return early.
func (s *sleeper) sleep(timeout time.Duration) []tandem.PeerID {
	roundedUpMs := min((timeout-1).Milliseconds()+1, math.MaxInt32)
	n, _ := unix.EpollWait(s.epoll, s.events[:], int(roundedUpMs)) // only a signal makes it fail
	s.rung = s.rung[:0]
	for i := range n {
		s.rung = append(s.rung, tandem.PeerID(s.events[i].Fd))
	}
	return s.rung
}

func (s *sleeper) close() { closeAll(s.epoll, s.interruption) }
