package tandem

import "time"

// Stats are a session's figures. Counts are totals since it was made.
type Stats struct {
	Delay int     // frames between reading an input and its taking effect
	Speed float64 // share of the match's rate at which the clock runs; under 1 when Slowed
	// Stalls counts the frames' worth of time in which a frame was due but had to
	// wait for input.
	Stalls int64

	Rollbacks        int64
	RolledBackFrames int64 // frames that ran again
	RollbackDepth    int   // frames that ran again during the last Update
	MaxRollbackDepth int

	WaitingCommands int // submitted, but without a frame yet
	WaitingBytes    int // their size

	PacketsSent, BytesSent         int64
	PacketsReceived, BytesReceived int64
	PacketsRejected                int64 // malformed, out of bounds, or not of this match

	// StandIns counts, for each seat, the frames for which a relay that keeps time did not
	// get the input in time. Players hear of them within a second. It is nil without such a relay.
	StandIns []int64

	Peers []PeerStats // the peers with which packets are exchanged
}

// PeerStats describe the link to one peer.
type PeerStats struct {
	Peer          PeerID
	RoundTrip     time.Duration // smoothed
	Jitter        time.Duration // mean deviation of the round trip
	Loss          float64       // share of the peer's recent packets that did not arrive
	UnackedFrames int           // of inputs sent to the peer
	QueuedBytes   int           // of large commands and snapshots on their way to the peer
	Detoured      bool          // packets also travel through a third player

	// Delay is the peer's input delay, in frames. A relay and a follower have none.
	Delay int
	// FrameAdvantage is how many frames this player runs ahead of the peer. In rollback
	// it settles at the peer's delay less our own. Against a relay it is how far we run
	// ahead of the match's clock, which in rollback is that of reading inputs.
	FrameAdvantage float64
}
