//go:build linux

package shm

import (
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/tandem/tandem"
)

// offerLane makes a lane, and sends its other end to the process that dialled: one byte,
// the layout's version, which carries the memory's file and a bell.
func offerLane(socket *net.UnixConn) (*lane, error) {
	file, err := newMemoryFile()
	if err != nil {
		return nil, err
	}
	defer closeAll(file)
	bells, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := bells[0], bells[1]
	defer closeAll(theirs)
	l, err := openLane(file, bell(ours), false)
	if err != nil {
		closeAll(ours)
		return nil, err
	}
	if _, _, err := socket.WriteMsgUnix([]byte{layoutVersion}, unix.UnixRights(file, theirs), nil); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// acceptLane is the other end of offerLane.
func acceptLane(socket *net.UnixConn) (*lane, error) {
	const wanted, descriptorSize = 2, 4
	version, control := make([]byte, 1), make([]byte, unix.CmsgSpace(wanted*descriptorSize))
	_, controlSize, _, _, err := socket.ReadMsgUnix(version, control)
	if err != nil {
		return nil, err
	}
	descriptors := descriptorsIn(control[:controlSize])
	switch {
	case version[0] != layoutVersion:
		err = fmt.Errorf("%w: the other end's rings have layout %d, and not %d", tandem.ErrRefused, version[0], layoutVersion)
	case len(descriptors) != wanted || !isUnixSocket(descriptors[1]):
		err = fmt.Errorf("no rings came with %d descriptors: this process may have too many files open", len(descriptors))
	default:
		var l *lane
		if l, err = openLane(descriptors[0], bell(descriptors[1]), true); err == nil {
			closeAll(descriptors[0])
			return l, nil
		}
	}
	closeAll(descriptors...)
	return nil, err
}

func descriptorsIn(control []byte) (descriptors []int) {
	messages, _ := unix.ParseSocketControlMessage(control) // the kernel wrote them
	for _, message := range messages {
		rights, _ := unix.ParseUnixRights(&message) // other kinds hold none
		descriptors = append(descriptors, rights...)
	}
	return descriptors
}

func isUnixSocket(descriptor int) bool {
	domain, err := unix.GetsockoptInt(descriptor, unix.SOL_SOCKET, unix.SO_DOMAIN)
	return err == nil && domain == unix.AF_UNIX
}
