package p2p

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// wait returns the first view of a room that has started, or whose lobby is open.
func (j *joiner) wait(ctx context.Context) (*rendezvous.View, error) {
	j.progress.Stage = StageWait // reported with the first view, which follows the welcome at once
	for inQueue := j.config.Quick != nil; ; {
		m, err := j.next(ctx)
		switch {
		case err != nil && j.config.Role != Playing:
			return nil, err
		case err != nil && inQueue:
			return nil, fmt.Errorf("%d waiting for a match of %d: %w", max(j.progress.Waiting, j.request.Seats), j.config.Players, err)
		case err != nil:
			return nil, fmt.Errorf("%d of %d seats taken: %w", j.progress.Taken, j.config.Players, err)
		case m.Room == nil:
			continue
		}
		inQueue = j.config.Quick != nil && m.Room.Code == ""
		j.show(m.Room)
		if m.Room.Start != nil {
			j.conn.viewResumes = m.resumes
			return m.Room, j.adopt(m.Room)
		}
	}
}

// show reports a view as the progress of waiting.
func (j *joiner) show(view *rendezvous.View) {
	takesOver := j.config.Role == Relaying && view.Start != nil && view.Start.Late && (view.Lobby == nil || !view.Start.Over)
	j.progress = Progress{
		Taken: view.Taken, Members: j.conn.members(view), Waiting: view.Waiting, Party: view.Party, Standby: view.Standby != nil || takesOver,
	}
	j.report(StageWait)
}

// adopt takes the room's terms, which only a player has known all along.
func (j *joiner) adopt(view *rendezvous.View) error {
	c, start := j.conn, view.Start
	c.request, c.local, c.inLobby = j.request, start.You, view.Lobby != nil
	if j.config.Role != Playing {
		if start.Terms == nil {
			return errors.New("the server did not tell the room's terms")
		}
		if refusal := start.Terms.RefuseGame(j.request.Terms); refusal != nil && j.config.Role == Watching {
			return refused{refusal}
		}
		c.request.Terms = *start.Terms
	}
	j.partners = slices.DeleteFunc(c.members(view), func(m Member) bool {
		return m.Local || m.Away || m.Role != Playing || !betweenMatches(view) && !slices.Contains(start.Seats, m.Peer)
	})
	return c.enterRound(start)
}

// betweenMatches reports whether a room is a lobby in which nobody plays.
func betweenMatches(view *rendezvous.View) bool { return view.Lobby != nil && view.Start.Over }

// awaitMatch keeps the links of a lobby's relay or spectator until there is a match to return.
func (j *joiner) awaitMatch(ctx context.Context) error {
	c := j.conn
	if j.forLobby || !c.inLobby {
		return nil
	}
	for shown := (*rendezvous.View)(nil); betweenMatches(c.view); c.prune() {
		if shown != c.view {
			shown = c.view
			j.show(shown)
		}
		_ = c.step(ctx.Done()) // the peer whose link could not be made is the one to report it
		if err := cmp.Or(context.Cause(ctx), c.serverErr()); err != nil {
			return err
		}
	}
	return c.enterRound(c.view.Start)
}
