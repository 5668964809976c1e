//go:build !js

package play

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/session"
)

const (
	drawRate     = 60              // a slower match is still drawn this often
	leaveTimeout = 3 * time.Second // for the others to acknowledge a Leave
)

// DesyncError describes the desync of a match that was played to its end.
type DesyncError string

func (e DesyncError) Error() string { return string(e) }

// loop is a game's main loop: poll, update, draw.
type loop struct {
	session *session.Session
	view    View
	log     io.Writer
	names   names
	frames  tandem.Frame // after which to finish; 0 for never

	finishing bool
	leftAt    time.Time
	desync    error
	stats     tandem.Stats

	frame        tandem.Frame // at the last Update
	stallsBefore int64        // when a frame last ran
	longestStall int64        // in frames
}

func (l *loop) run(ctx context.Context, rate int) error {
	ticker := time.NewTicker(time.Second / time.Duration(max(rate, drawRate)))
	defer ticker.Stop()
	for {
		quit := l.view.Poll() || ctx.Err() != nil
		now := time.Now()
		l.steer(now, quit)
		err := l.session.Update(now)
		l.observe()
		switch {
		case errors.Is(err, tandem.ErrEnded), !l.leftAt.IsZero() && now.Sub(l.leftAt) > leaveTimeout:
			return l.desync
		case err != nil:
			return errors.Join(l.desync, err)
		}
		l.view.Draw(l.session)
		<-ticker.C
	}
}

// steer asks for the match's end or for this peer's exit. Either takes effect on
// a frame that all agree on, so the loop goes on until Update says so.
func (l *loop) steer(now time.Time, quit bool) {
	if quit && l.leftAt.IsZero() {
		l.leftAt = now
		l.session.Leave()
	}
	if !l.finishing && l.frames > 0 && l.session.Frame() >= l.frames {
		// A busy session is asked again; Update reports any other error.
		l.finishing = l.session.Finish() == nil
	}
}

func (l *loop) observe() {
	for _, event := range l.session.Events() {
		fmt.Fprintln(l.log, l.names.describe(event))
		if event.Kind == tandem.Desync || event.Kind == tandem.Evidence {
			l.desync = DesyncError(event.String())
		}
	}
	// A link's figures are kept after its peer has gone.
	links, stats := l.stats.Peers, l.session.Stats()
	for _, link := range stats.Peers {
		if i := slices.IndexFunc(links, func(old tandem.PeerStats) bool { return old.Peer == link.Peer }); i >= 0 {
			links[i] = link
		} else {
			links = append(links, link)
		}
	}
	l.stats, l.stats.Peers = stats, links

	l.longestStall = max(l.longestStall, stats.Stalls-l.stallsBefore)
	if frame := l.session.Frame(); frame != l.frame {
		l.frame, l.stallsBefore = frame, stats.Stalls
	}
}

// TogglePause pauses the match for everyone, or resumes it.
func TogglePause(s *session.Session) error {
	if s.Paused() {
		return s.Resume()
	}
	return s.Pause()
}

type noView struct{}

func (noView) Poll() bool            { return false }
func (noView) Draw(*session.Session) {}
func (noView) Close()                {}
