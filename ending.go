package tandem

// Ending is how a match ended, as far as one peer knows. A last acknowledgement can
// always be lost, so the Finished event alone does not say that the others agree.
type Ending struct {
	Kind EndingKind
	// Frames is the number of confirmed frames, and Hash is that of the state after them.
	Frames Frame
	Hash   uint64
	// AgreedBy lists the players' peers, this one included, that are known to have run the
	// last frame and to hold the same state. It rises, and is empty before Finished.
	AgreedBy []PeerID
	// Unplayed counts the local commands, or orders of a turn, that were accepted but
	// reached no confirmed Step.
	Unplayed int
}

// EndingKind says how far an [Ending] can be trusted. Later versions may add kinds.
type EndingKind uint8

const (
	// Undecided means that the match has not finished for this peer, or that it left, or
	// that it only watched, and did not desync.
	Undecided EndingKind = iota
	// Agreed means that the match finished, that nobody who was still in it disagrees, and
	// that no side as large as this one can have played on apart.
	Agreed
	// Desynced means that the match finished, and another peer's game differs from ours.
	Desynced
	// CutOff means that this peer was dropped, or finished on the side of a [Minority] that
	// not all of the others have rejoined. They may have played on to another result.
	CutOff
)

func (k EndingKind) String() string {
	names := [...]string{Agreed: "agreed", Desynced: "desynced", CutOff: "cut off"}
	if k == Undecided {
		return "undecided"
	}
	return name(names[:], "ending", uint8(k))
}
