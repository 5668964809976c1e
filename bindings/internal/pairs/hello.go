package pairs

import (
	"bytes"
	"encoding/binary"

	"github.com/tandem/tandem"
)

// magic begins a hello. No DTLS record does, and a session's packet only by a chance of 2⁻⁶⁴.
const magic = "TNDMpr1\x00"

// hello goes to a listed address until a hello has come back that repeats its token.
type hello struct {
	Token, Echo uint64 // Echo is 0 until the other's is known
	From, To    tandem.PeerID
	Keyed       bool
	Asking      bool // for an answer
}

func (h hello) append(dst, note []byte) []byte {
	dst, _ = binary.Append(append(dst, magic...), binary.LittleEndian, h) // fails only for a type without a size
	return append(dst, note...)
}

func parseHello(datagram []byte) (h hello, note []byte, ok bool) {
	body, ok := bytes.CutPrefix(datagram, []byte(magic))
	if !ok {
		return h, nil, false
	}
	n, err := binary.Decode(body, binary.LittleEndian, &h)
	return h, body[n:], err == nil && h.Token != 0
}
