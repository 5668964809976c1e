package tandem

// Venue is what a session can learn of the place at which its peers met, such as a room of
// package p2p. No method blocks. The session calls them from its own goroutine.
type Venue interface {
	// Playing is told true when the session begins to play or to watch, and false before
	// that, if it has to be let in, and when it has ended.
	Playing(bool)
	// Err, once it is not nil, ends a session that has not finished: with [ErrMatchOver] one that
	// nobody is left to let in, or with [ErrDropped] one whose place has been taken.
	Err() error
	// Person names whoever has proved to be behind a peer, alike on all peers, or is empty.
	// A person gets its seats back without the Secret that held them.
	Person(PeerID) string
}
