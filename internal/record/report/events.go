package report

import (
	"fmt"

	"github.com/tandem/tandem"
)

// EventText is the event's own text, with what a reader who was not there would miss.
func EventText(e tandem.Event) string {
	switch {
	case e.Report != nil:
	case (e.Kind == tandem.Paused || e.Kind == tandem.Resumed) && e.Player < 0:
		return fmt.Sprintf("frame %d: %s by the server or an admin", e.Frame, e.Kind)
	case e.Kind == tandem.RequestRefused:
		text := fmt.Sprintf("frame %d: %s: %s", e.Frame, e.Kind, peerName(e.Peer))
		if e.Err != nil {
			text += ": " + e.Err.Error()
		}
		return text
	}
	return e.String()
}

func classOf(kind tandem.EventKind) string {
	switch kind {
	case tandem.Desync, tandem.Evidence, tandem.RecordingFailed:
		return "bad"
	case tandem.Left, tandem.Interrupted, tandem.Slowed, tandem.Minority, tandem.RequestRefused:
		return "warn"
	default:
		return "plain"
	}
}
