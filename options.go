package tandem

import "time"

// Options are the settings that all peer-to-peer modes share. The zero value
// plays a new match in a mesh.
type Options struct {
	// Role says how this peer enters the match.
	Role Role
	// Secret lets a restarted process take its seats back: give the same one when
	// first playing, when Joining and with From. It needs at least 16 random bytes, and never
	// leaves this machine. Without one, a lost seat stays empty.
	Secret []byte
	// LocalPlayers is how many free seats a newcomer asks for. 0 means 1.
	LocalPlayers int
	// Hosts are the peers that a Joining or Watching session asks to serve it. Nil
	// means the relay, or else everyone in Match.Seats. A spectator can be a host.
	Hosts []PeerID
	// Relay names the relay, if all packets go through one. All peers set it alike.
	Relay *PeerID
	// Nonce tells this session's packets from those of an earlier one with the same
	// Match. The time of the first Update does that already, unless the game's clock
	// starts anew with each session or process: then give a random number.
	Nonce uint64
	// From starts a new match from a saved one. All players give the same one. Each gets the
	// seats that it had, whichever Match.Seats gives it, if it has the same Secret or the same person.
	From *Snapshot
	// Venue, if set, is where the peers met. Package p2p sets it.
	Venue Venue

	// Conduct says who may kick, pause and finish. All players set it alike.
	Conduct Conduct

	// Admit decides whether a newcomer or a spectator may come in through this
	// peer. Nil admits anyone whom the transport carries.
	Admit func(peer PeerID, role Role) bool
	// MaxSpectators is the most that this peer serves. 0 means 8, and a negative
	// number none.
	MaxSpectators int
	// SpectatorDelay, at most 10 minutes, is how long this peer withholds frames
	// from its spectators. A spectator sets it to ask its host for that much.
	SpectatorDelay time.Duration

	// InterruptAfter is the silence after which a peer is Interrupted. 0 means 500 ms.
	InterruptAfter time.Duration
	// DropAfter is the silence after which a peer is dropped. 0 means 5 s. Turns with a
	// time limit add what is left of that.
	DropAfter time.Duration
	// ConnectTimeout is how long to wait for the first answer of each peer that is
	// needed. 0 means 10 s.
	ConnectTimeout time.Duration

	// HashEvery checks one frame in so many, at most 1,024. 0 means every frame.
	// All peers set it alike. Raise it when encoding the state is costly.
	HashEvery int
	// SyncTest makes the game go back and run its last 8 frames again after every
	// Step. A different result is a Desync event, with no peer. It is for development:
	// it works offline and in any mode, and makes Step about ten times as costly.
	SyncTest bool
	// Repair makes this peer take over the majority's state when it is the odd one
	// out in a desync.
	Repair bool
}

// Role is how a peer enters a match. Package session has an example of joining, and
// one of watching.
type Role uint8

const (
	// Playing starts a match, on the seats that Match.Seats gives this peer.
	Playing Role = iota
	// Joining enters a running match, on the seats that Options.Secret held before,
	// or else on free ones.
	Joining
	// Watching follows a match without a seat.
	Watching
)
