package wasmhost

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tandem/tandem/internal/gamecall/abi"
)

const (
	pipeBuffer = 64 << 10
	// greeting tells the child's first message from whatever the program's init
	// functions have printed before it.
	greeting = "\x00tandem wasm host\n"
)

// The kinds of message.
const (
	dataMessage   byte = iota // a request or reply; or, twice at first, progress in starting
	verifyMessage             // see Process.Verify
	faultMessage              // why the child is about to exit
)

// childFault is a fault message, as an error.
type childFault string

func (w childFault) Error() string { return string(w) }

// link carries messages between parent and child: a kind, a size and a body.
type link struct {
	in   *bufio.Reader
	out  *bufio.Writer
	kind byte // of the last message received
	body []byte
}

func (l *link) send(kind byte, body []byte) error {
	// Flush reports the errors of both writes.
	_, _ = l.out.Write(binary.LittleEndian.AppendUint32(append(l.out.AvailableBuffer(), kind), uint32(len(body))))
	_, _ = l.out.Write(body)
	return l.out.Flush()
}

// receive returns a body that is valid until the next call.
func (l *link) receive() ([]byte, error) {
	head, err := l.in.Peek(5)
	if err != nil {
		return nil, err
	}
	kind, size := head[0], binary.LittleEndian.Uint32(head[1:])
	if size > abi.MaxMessage {
		return nil, childFault(oversize(size))
	}
	_, _ = l.in.Discard(len(head)) // they are in the buffer
	l.kind, l.body = kind, slices.Grow(l.body[:0], int(size))[:size]
	if _, err := io.ReadFull(l.in, l.body); err != nil {
		return nil, err
	}
	if kind == faultMessage {
		return nil, childFault(l.body)
	}
	return l.body, nil
}

func oversize(size uint32) string {
	return fmt.Sprintf("a message has %d bytes, over the limit of %d", size, abi.MaxMessage)
}

// awaitGreeting returns the first message after the greeting.
func (l *link) awaitGreeting() ([]byte, error) {
	for {
		next, err := l.in.Peek(len(greeting))
		if err != nil {
			return nil, err
		}
		if string(next) == greeting {
			_, _ = l.in.Discard(len(greeting))
			return l.receive()
		}
		_, _ = l.in.Discard(1)
	}
}

// excerpt keeps the start of what is written to it.
type excerpt struct{ kept []byte }

func (e *excerpt) Write(p []byte) (int, error) {
	const maxKept = 200
	e.kept = append(e.kept, p[:min(len(p), maxKept-len(e.kept))]...)
	return len(p), nil
}

// suffix is the end of an error's text, and safe to print.
func (e *excerpt) suffix() string {
	if len(e.kept) == 0 {
		return ""
	}
	paragraph, _, _ := strings.Cut(strings.TrimSpace(string(e.kept)), "\n\n") // a stack trace follows
	return fmt.Sprintf(" after printing %q", paragraph)
}
