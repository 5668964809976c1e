package wire

import (
	"encoding/binary"

	"github.com/tandem/tandem"
)

func appendCount[T ~int | ~int64 | ~uint8 | ~uint32](dst []byte, n T) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

func appendBytes[T string | []byte](dst []byte, b T) []byte {
	return append(appendCount(dst, len(b)), b...)
}

func appendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func appendPeer(dst []byte, peer tandem.PeerID) []byte {
	return binary.LittleEndian.AppendUint16(dst, uint16(peer))
}
