package authority

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/internal/wire/serverwire"
	"github.com/tandem/tandem/turn"
)

// report is what a server or a client tells its front end.
type report struct {
	err      error
	events   []tandem.Event
	returned int // how many events the last Update returned; any later ones belong to the next
	effects  []tandem.EffectEvent
	stats    Stats
}

func (r *report) begin() {
	r.events, r.effects = append(r.events[:0], r.events[r.returned:]...), r.effects[:0]
}

func (r *report) end() error {
	r.returned = len(r.events)
	return r.err
}

func (r *report) emit(kind tandem.EventKind, f tandem.Frame, peer tandem.PeerID) {
	r.events = append(r.events, tandem.Event{Kind: kind, Frame: f, Peer: peer})
}

func (r *report) effect(effect tandem.Effect, f tandem.Frame, status tandem.EffectStatus) {
	r.effects = append(r.effects, tandem.EffectEvent{Effect: effect, Frame: f, Status: status})
}

// watch emits Interrupted or Restored when a link goes silent or comes back.
func (r *report) watch(c *conn.Conn, interruptAfter time.Duration, f tandem.Frame) {
	if silent := c.Silent() >= interruptAfter; c.SetInterrupted(silent) {
		kind := tandem.Restored
		if silent {
			kind = tandem.Interrupted
		}
		r.emit(kind, f, c.ID())
	}
}

// causes are the errors that keep their identity on the way to a client. Any other goes as its text.
var causes = [serverwire.MaxCause + 1]error{
	otherCause + 1: tandem.ErrTooLate, tandem.ErrNotAllowed, tandem.ErrBusy, tandem.ErrEnded, turn.ErrNotToMove,
}

const otherCause = 1

func eventNews(event tandem.Event) serverwire.News {
	news := serverwire.News{Kind: serverwire.NewsEvent, Event: event}
	if event.Err == nil {
		return news
	}
	for number, cause := range causes {
		if errors.Is(event.Err, cause) {
			news.Cause = uint8(number)
			return news
		}
	}
	news.Cause, news.Text = otherCause, shorten(event.Err)
	return news
}

func newsEvent(news *serverwire.News) tandem.Event {
	event := news.Event
	if event.Err = causes[news.Cause]; news.Cause == otherCause {
		event.Err = fmt.Errorf("the server says %q", news.Text)
	}
	return event
}

func shorten(err error) string {
	text := err.Error()
	return strings.ToValidUTF8(text[:min(len(text), tandem.MaxName)], "")
}
