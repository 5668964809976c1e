package tandem

import "time"

// Transport carries packets of up to [MaxPacket] bytes between peers. It may
// lose, repeat and reorder them, but not alter them, and it vouches for their
// sender. No method blocks.
type Transport interface {
	// Local is this machine's id.
	Local() PeerID
	// Send does not keep packet. An error counts as loss.
	Send(to PeerID, packet []byte) error
	// Recv returns the next packet that has arrived, if any. Its Data is valid
	// until the next Recv.
	Recv() (Packet, bool)
}

// Packet is a message from another peer.
type Packet struct {
	From PeerID
	Data []byte
	At   time.Time // arrival; clamped to the time between the last Update and this one; zero means now
}
