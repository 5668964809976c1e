package hub

import (
	"crypto/ed25519"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
)

// A message's first byte is its kind.
const (
	kindPacket    byte = iota // then the packet
	kindKeepAlive             // alone
	kindHello                 // a greeting from the end that dialled
	kindWelcome               // the greeting in answer
	kindGoodbye               // then a reason
)

const maxMessage = 1 + tandem.MaxPacket

// reason says why a link ends.
type reason byte

const (
	accepted reason = iota
	closing
	full
	replaced
	unlisted
	taken // the id that a client asks for is another's; it may ask for a new one
)

var errTaken = errors.New("the server has given this client's id to another")

func goodbye(why reason) []byte { return []byte{kindGoodbye, byte(why)} }

func goodbyeError(message []byte) error {
	if len(message) == 2 {
		switch reason(message[1]) {
		case full:
			return transport.ErrFull
		case replaced:
			return transport.ErrReplaced
		case taken:
			return errTaken
		case unlisted:
			return fmt.Errorf("%w: the other end expects no such peer; check that both are a mesh of the same peers, or a server and a client", tandem.ErrRefused)
		}
	}
	return errors.New("the other end closed")
}

// greeting says who is at each end of a link. Everyone in a match can make a link,
// so a greeting is signed together with the link's binding: it is of no use on any
// other, which also exposes a key holder in the middle.
type greeting struct {
	from, to tandem.PeerID // NoPeer for a client that has no id yet
	identity [ed25519.PublicKeySize]byte
}

const greetingBody = 1 + 2 + 2 + ed25519.PublicKeySize

func signGreeting(kind byte, from, to tandem.PeerID, key ed25519.PrivateKey, binding []byte) []byte {
	body := binary.BigEndian.AppendUint16([]byte{kind}, uint16(from))
	body = binary.BigEndian.AppendUint16(body, uint16(to))
	body = append(body, key.Public().(ed25519.PublicKey)...)
	return append(body, ed25519.Sign(key, slices.Concat(body, binding))...)
}

func openGreeting(kind byte, message, binding []byte) (greeting, bool) {
	if len(message) != greetingBody+ed25519.SignatureSize || message[0] != kind {
		return greeting{}, false
	}
	body, signature := message[:greetingBody], message[greetingBody:]
	g := greeting{
		from:     tandem.PeerID(binary.BigEndian.Uint16(body[1:])),
		to:       tandem.PeerID(binary.BigEndian.Uint16(body[3:])),
		identity: [ed25519.PublicKeySize]byte(body[5:]),
	}
	return g, ed25519.Verify(g.identity[:], slices.Concat(body, binding), signature)
}
