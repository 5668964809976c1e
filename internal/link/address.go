package link

import (
	"crypto/ed25519"
	"crypto/sha256"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Address is one run of another peer, with the keys that seal the packets between
// it and one run of ours. A packet of any other pair of runs does not open.
type Address struct {
	id         tandem.PeerID
	run        uint64
	recv, send wire.Key
}

// Unkeyed is the address of a peer that has not been greeted. Its run may be 0, for unknown.
func Unkeyed(id tandem.PeerID, run uint64) Address { return Address{id: id, run: run} }

// NewAddress derives the keys between the peer's run and our own.
func NewAddress(id tandem.PeerID, run, ownRun uint64) Address {
	return Address{id: id, run: run, recv: wire.NewKey(run, ownRun), send: wire.NewKey(ownRun, run)}
}

// ID is the peer's id on the transport.
func (a *Address) ID() tandem.PeerID { return a.id }

// Run tells this session of the peer from its others.
func (a *Address) Run() uint64 { return a.run }

// SendKey seals our packets.
func (a *Address) SendKey() wire.Key { return a.send }

// ReceiveKey opens the peer's.
func (a *Address) ReceiveKey() wire.Key { return a.recv }

// SeatKey derives the key with which a restarted player claims its seat, or nil
// without a secret. Each protocol has a purpose of its own, and so other keys.
func SeatKey(purpose string, secret []byte) ed25519.PrivateKey {
	if len(secret) == 0 {
		return nil
	}
	seed := sha256.Sum256(append([]byte(purpose), secret...))
	return ed25519.NewKeyFromSeed(seed[:])
}
