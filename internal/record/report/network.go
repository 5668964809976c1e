package report

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

const (
	serverMode = "authority"
	savedMode  = "save"
)

// showsNetwork reports whether the item just read, or the header, proves that the match was
// online. A lack of samples proves nothing: a file may be cut before its first.
func showsNetwork(file *replayfile.Reader, item replayfile.Item) bool {
	header := &file.Header
	switch {
	case item == replayfile.SampleItem, header.Relayed:
		return true
	case header.Mode != serverMode:
		return header.Recorder != tandem.NoPeer // only a transport gives a session an id
	default: // offline, a server is peer 0 and holds every seat
		isRemoteOrOpen := func(peer tandem.PeerID) bool { return peer != 0 }
		return header.Recorder != 0 || item == replayfile.FrameItem && slices.ContainsFunc(file.Seats(), isRemoteOrOpen)
	}
}

// played is "online" or "offline", or empty if the file does not show which.
func (s *survey) played() string {
	switch {
	case s.online:
		return "online"
	case s.header.Mode == savedMode, s.header.Mode == serverMode && s.end == s.start:
		return ""
	default:
		return "offline"
	}
}

// servesOthers reports whether the recorder is a server or a relay, which has no
// delay, rollbacks or stalls of its own.
func (s *survey) servesOthers() bool { return s.header.Relayed || s.header.Mode == serverMode }
