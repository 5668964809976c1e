package hub

import (
	"context"
	"encoding/binary"
	"io"
	"net"

	"github.com/tandem/tandem"
)

// socketBuffer is small because what the kernel holds can no longer be dropped.
const socketBuffer = 32 << 10

// Stream is a Link over a byte stream. Each message follows its length, as two
// big-endian bytes.
type Stream struct {
	// Conn is closed directly, since a goodbye from Bytes could block.
	net.Conn
	Bytes io.ReadWriter // Conn, or what encrypts it
	// Secure is the handshake, if there is one.
	Secure func(context.Context) ([]byte, error)

	length [2]byte
	out    []byte
}

// Handshake implements Link.
func (s *Stream) Handshake(ctx context.Context) ([]byte, error) {
	if socket, ok := s.Conn.(interface{ SetWriteBuffer(int) error }); ok {
		_ = socket.SetWriteBuffer(socketBuffer) // the default works too, with more delay
	}
	if s.Secure == nil {
		return nil, nil
	}
	return s.Secure(ctx)
}

func (s *Stream) Read(buffer []byte) (int, error) {
	if _, err := io.ReadFull(s.Bytes, s.length[:]); err != nil {
		return 0, err
	}
	size := int(binary.BigEndian.Uint16(s.length[:]))
	if size > len(buffer) {
		return 0, &tandem.LimitError{What: "message size", Got: size, Max: len(buffer)}
	}
	return io.ReadFull(s.Bytes, buffer[:size])
}

func (s *Stream) Write(message []byte) error {
	s.out = append(binary.BigEndian.AppendUint16(s.out[:0], uint16(len(message))), message...)
	_, err := s.Bytes.Write(s.out)
	return err
}

// StreamListener is a Listener whose links Wrap makes from accepted sockets.
type StreamListener struct {
	net.Listener
	Wrap func(net.Conn) Link
}

// Accept implements Listener.
func (l StreamListener) Accept() (Link, error) {
	socket, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return l.Wrap(socket), nil
}
