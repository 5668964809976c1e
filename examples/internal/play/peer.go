//go:build !js

// Package play is what the example programs share: joining a room, the loop
// that drives a session, recording, and a demo that plays bots against each other.
package play

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/internal/strangers"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/session"
)

// Peer is one machine's part in a match.
type Peer struct {
	Room    p2p.Config
	NewGame func(tandem.Match) (tandem.Game, error)
	// NewSession picks the source of input.
	NewSession func(Parts) (*session.Session, error)
	// NewView opens the screen once the match has started. Nil plays without one.
	NewView func(tandem.Game, *session.Session) (View, error)
	// Outcome, if set, says in one line how the game stands at the end.
	Outcome func(tandem.Game) string
	// Names, if set, are what the log calls the players, by seat.
	Names []string
	// MayMeetLobby lets a player also into a room with a lobby, for one match.
	MayMeetLobby bool
	Settings

	inDemo bool
	seed   *uint64 // replaces the room's, so that two rooms play the same match
}

// Parts are what a mode's Config is made of.
type Parts struct {
	Game      tandem.Game
	Match     tandem.Match
	Transport tandem.Transport
	Options   tandem.Options
	Record    io.Writer // nil without a recording
}

// View shows a match to a person.
type View interface {
	// Poll reads the controls, just before an Update. It reports a wish to leave.
	Poll() (quit bool)
	// Draw is called after every Update.
	Draw(*session.Session)
	Close()
}

// Join plays one match, and tells out of its progress and its figures. The end
// of ctx is an orderly exit. After any other, the same call takes the seat back.
func (p Peer) Join(ctx context.Context, out io.Writer) (err error) {
	if err := p.check(); err != nil {
		return err
	}
	p.Room.OnProgress = func(progress p2p.Progress) {
		switch {
		case progress.Stage != p2p.StageWait:
		case p.Relayed && !slices.ContainsFunc(progress.Members, isRelay):
			fmt.Fprintf(out, "room %q: %d of %d players, and no relay yet\n", p.Room.Room, progress.Taken, p.Room.Players)
		case p.Room.Role == p2p.Playing:
			fmt.Fprintf(out, "room %q: %d of %d players\n", p.Room.Room, progress.Taken, p.Room.Players)
		default:
			fmt.Fprintf(out, "room %q: %d players\n", p.Room.Room, progress.Taken)
		}
	}
	var result result
	if p.Room.Role == p2p.Playing {
		if kept, claimErr := claimSecret(p.Room, p.Output); claimErr != nil {
			fmt.Fprintf(out, "after a crash this player cannot come back: %v\n", claimErr)
		} else {
			p.Room.Secret = kept.secret
			defer func() { kept.release(err != nil && (kept.inherited || result.frames > 0)) }()
		}
	}
	result, err = p.play(ctx, out)
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted before the match began")
	}
	if result.frames > 0 {
		printFigures(out, result)
		fmt.Fprintln(out, result.ending())
	}
	if err == nil && p.Output != "" {
		fmt.Fprintf(out, "recorded %s\n", result.recording)
	}
	return err
}

func isRelay(member p2p.Member) bool { return member.Role == p2p.Relaying }

func (p Peer) match(conn *p2p.Conn) tandem.Match {
	match := conn.Match()
	if p.seed != nil {
		match.Seed = *p.seed
	}
	return match
}

// play opens all that a match needs, runs it, and closes it in reverse: the
// session's goodbye needs the connection, and its last record the file.
func (p Peer) play(ctx context.Context, log io.Writer) (_ result, err error) {
	p.Room.Relayed = p.Relayed
	conn, room, err := p.connect(ctx, log)
	if err != nil {
		return result{}, err
	}
	defer room.Close()

	parts := Parts{Match: p.match(conn), Transport: conn, Options: conn.Options()}
	parts.Options.Conduct = strangers.Conduct
	parts.Game, err = p.NewGame(parts.Match)
	if err != nil {
		return result{}, err
	}
	if p.Lag > 0 {
		parts.Transport, err = netsim.Wrap(conn, parts.Match.Seed, p.link())
		if err != nil {
			return result{}, err
		}
	}
	badLink := p.Hiccup > 0 && (!p.inDemo || conn.Local() == parts.Match.Seats[p.Room.Players-1])
	if badLink {
		parts.Transport = hiccups{Transport: parts.Transport, began: time.Now(), length: p.Hiccup}
	}
	if p.Output != "" {
		if parts.Options.Role == tandem.Joining {
			p.Output = unusedName(p.Output) // the run that crashed recorded there
		}
		file, createErr := replay.Create(p.Output)
		if createErr != nil {
			return result{}, createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		parts.Record = file
	}
	s, err := p.NewSession(parts)
	if err != nil {
		return result{}, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	l := loop{session: s, view: noView{}, log: log, names: p.Names, frames: tandem.Frame(p.Frames)}
	if p.NewView != nil {
		l.view, err = p.NewView(parts.Game, s)
		if err != nil {
			return result{}, err
		}
		// Lines printed now would tear the screen, so they wait until it has closed.
		var held bytes.Buffer
		l.log = &held
		defer func() { _, _ = held.WriteTo(log) }()
		defer l.view.Close()
	}
	began := time.Now()
	err = l.run(ctx, parts.Match.Rate)
	r := result{peer: conn.Local(), frames: s.Confirmed(), hash: s.Hash(), stats: l.stats, elapsed: time.Since(began)}
	r.recording, r.seats, r.badLink, r.longestStall = p.Output, s.Players(), badLink, l.longestStall
	r.names = p.Names
	if p.Outcome != nil {
		r.outcome = p.Outcome(parts.Game)
	}
	return r, err
}
