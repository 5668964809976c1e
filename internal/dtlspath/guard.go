package dtlspath

import (
	"encoding/binary"
	"errors"
	"net"
	"sync/atomic"

	"github.com/pion/dtls/v3/pkg/protocol"
	"github.com/pion/dtls/v3/pkg/protocol/recordlayer"
)

// maxHandshakeBytes bounds what DTLS is given to reassemble before a link is established.
const maxHandshakeBytes = 32 << 10

// guard stands between DTLS and the datagrams of one remote address, which anyone
// may have forged.
type guard struct {
	net.Conn
	// answering is set at the end that was dialled, which sends no more than it has
	// received until the link is established.
	answering      bool
	established    atomic.Bool
	received, sent atomic.Int64
}

func (g *guard) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		n, err := g.Read(buffer)
		switch {
		case err != nil:
			return 0, nil, err
		case g.established.Load():
			// A handshake record in the clear would make DTLS repeat its last flight.
			if !isEncryptedRecord(buffer[:n]) {
				continue
			}
		case g.received.Add(int64(n)) > maxHandshakeBytes:
			return 0, nil, errors.New("the handshake is too long")
		}
		return n, g.RemoteAddr(), nil
	}
}

// WriteTo counts a failure as loss: a full buffer or a missing route may pass.
func (g *guard) WriteTo(datagram []byte, _ net.Addr) (int, error) {
	if size := int64(len(datagram)); g.answering && !g.established.Load() && g.sent.Add(size) > g.received.Load() {
		g.sent.Add(-size)
	} else if _, err := g.Write(datagram); errors.Is(err, net.ErrClosed) {
		return 0, err
	}
	return len(datagram), nil
}

// isEncryptedRecord reports whether datagram is shaped like one record of application
// data after the handshake (RFC 6347, section 4.1).
func isEncryptedRecord(datagram []byte) bool {
	const epochAt, lengthAt, header = 3, 11, recordlayer.FixedHeaderSize
	return len(datagram) > header &&
		protocol.ContentType(datagram[0]) == protocol.ContentTypeApplicationData &&
		binary.BigEndian.Uint16(datagram[epochAt:]) == 1 &&
		int(binary.BigEndian.Uint16(datagram[lengthAt:])) == len(datagram)-header
}
