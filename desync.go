package tandem

import (
	"fmt"
	"strings"
)

// DesyncReport says where two peers' games parted.
type DesyncReport struct {
	Frame Frame  // the first checked frame whose result differs
	Peer  PeerID // the peer that this one is compared with; NoPeer in a sync test
	// Odd is the one peer that differs from a majority, which may be this one.
	// It is NoPeer without a majority: with two peers, only the replay can tell.
	Odd PeerID
	// Differences are between the two states after frame Compared. That is Frame,
	// unless the states were too big to keep that long. They are empty until the
	// Evidence event.
	Differences []Difference
	Compared    Frame

	// Approximate means that the peer went before the search ended, so the first bad
	// frame may lie before Frame.
	Approximate bool
}

// Difference is one place in which two states differ. Its texts are safe to print.
type Difference struct {
	Path          string // a field, or a range of bytes if the game is no Inspector
	Local, Remote string
}

// String gives the first difference, such as
// "frame 1841: Fighters[1].Vel.X is 2.5 here and 2.49998 on peer 2".
func (r *DesyncReport) String() string {
	other := fmt.Sprintf("peer %d", r.Peer)
	if r.Peer == NoPeer {
		other = "a second run"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "frame %d", r.Frame)
	if r.Approximate {
		text.WriteString(" or earlier")
	}
	text.WriteString(": ")
	if len(r.Differences) == 0 {
		fmt.Fprintf(&text, "the state differs from that on %s", other)
	} else {
		if r.Compared != r.Frame {
			fmt.Fprintf(&text, "by frame %d, ", r.Compared)
		}
		first := r.Differences[0]
		fmt.Fprintf(&text, "%s is %s here and %s on %s", first.Path, first.Local, first.Remote, other)
	}
	if more := len(r.Differences) - 1; more > 0 {
		fmt.Fprintf(&text, " (and %d more)", more)
	}
	if r.Odd != NoPeer {
		fmt.Fprintf(&text, "; peer %d is the odd one out", r.Odd)
	}
	return text.String()
}
