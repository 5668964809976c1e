//go:build !js

package play

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem/p2p"
)

// These tell a lobby's members what to expect of this one.
const (
	nameInLobby = "terminal"
	greeting    = "I play one match, and do not see the chat."
)

// connect returns the Conn of one match, and what to close after it.
func (p Peer) connect(ctx context.Context, log io.Writer) (*p2p.Conn, io.Closer, error) {
	conn, err := p2p.Join(ctx, p.Room)
	if !p.MayMeetLobby || !errors.Is(err, p2p.ErrWrongLobby) {
		return conn, conn, err
	}
	return joinByLobby(ctx, p.Room, log)
}

// joinByLobby is ready at once, and returns when a match starts. The Lobby owns the Conn.
func joinByLobby(ctx context.Context, room p2p.Config, log io.Writer) (conn *p2p.Conn, _ *p2p.Lobby, err error) {
	room.Name, room.OnProgress = nameInLobby, nil
	lobby := p2p.OpenLobby(room, func(started *p2p.Conn) (p2p.Session, error) {
		conn = started
		return runElsewhere{}, nil
	})
	ticker := time.NewTicker(time.Second / drawRate)
	defer ticker.Stop()
	for told := false; conn == nil && err == nil; <-ticker.C {
		switch phase := lobby.Update(time.Now()); {
		case lobby.Err() != nil:
			err = lobby.Err()
		case ctx.Err() != nil:
			err = ctx.Err()
		case phase == p2p.PhaseSearch:
		case !bytes.Equal(lobby.Setup(), room.Setup): // a lobby would take its owner's, whatever the flags say
			err = fmt.Errorf("%w: its setup is %.32q, not %q", p2p.ErrWrongSettings, lobby.Setup(), room.Setup)
		case phase == p2p.PhaseLobby:
			lobby.SetReady(true)
			if !told {
				fmt.Fprintf(log, "room %q has a lobby: the match starts when the others are ready\n", room.Room)
				told, err = true, lobby.Say(greeting)
			}
		}
	}
	if err != nil {
		return nil, nil, errors.Join(err, lobby.Close())
	}
	return conn, lobby, nil
}

// runElsewhere holds a session's place in the Lobby. The real one has the same loop in any room.
type runElsewhere struct{}

func (runElsewhere) Update(time.Time) error { return nil }
func (runElsewhere) Close() error           { return nil }
