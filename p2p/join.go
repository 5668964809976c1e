// Package p2p connects the peers of a match to each other over WebRTC.
//
// Every player calls [Join] with the address of a signal server and the same room
// code. Once the room is full, each gets a [Conn], which holds the agreed
// [tandem.Match] and is the [tandem.Transport] for a session:
//
//	conn, err := p2p.Join(ctx, p2p.Config{
//		Server: "127.0.0.1:8080", Room: "abc",
//		Game: "duel", Version: "1", Rate: 60, Players: 2,
//	})
//	if err != nil {
//		return err
//	}
//	defer conn.Close()
//	session, err := rollback.New(game, rollback.Config{Match: conn.Match(), Transport: conn, Options: conn.Options()})
//
// The same lines serve a spectator, a newcomer to a running match, and a restarted
// process that gives its [Config].Secret again. The server only introduces the
// peers; a running match needs it only to let someone in.
package p2p

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

// Join enters a room, waits until its match starts, and opens the data channels.
// Seats go by order of arrival, and the server draws the seed. A spectator, or a
// player that enters a running match, waits only for the first peer that can serve it.
// A relay in a room that has one waits until it takes over, and then for the first player.
//
// A quick match whose players do not all reach each other queues again, with the wait
// that it had.
//
// ctx covers only the joining; the caller must Close the Conn. An error is a
// [*JoinError], and leaves nothing behind. A stage that outlasts Config.Timeout
// fails with [tandem.ErrTimeout].
func Join(ctx context.Context, config Config) (*Conn, error) {
	j := &joiner{config: config, progress: Progress{Stage: StageConfig}, unreachable: tandem.NoPeer, began: time.Now()}
	err := j.prepare()
	for again := err == nil; again; {
		j.conn, j.unreachable, j.progress = nil, tandem.NoPeer, Progress{}
		if err = j.run(ctx); err != nil && j.conn != nil {
			_ = j.conn.Close()
		}
		if again = err != nil && j.searchesOn(ctx, err); again && !wait.Sleep(ctx, searchPause()) {
			again, err = false, context.Cause(ctx)
		}
	}
	if err != nil {
		return nil, &JoinError{Stage: j.progress.Stage, Peer: j.unreachable, Err: err}
	}
	j.conn.server.playing.Store(true)
	j.conn.following.Go(j.conn.follow)
	return j.conn, nil
}

// joiner takes a Conn through the stages.
type joiner struct {
	config   Config
	request  rendezvous.Join
	secret   []byte
	servers  []*url.URL
	loopback bool
	began    time.Time
	answered bool // a server has taken a socket, or said that it is busy

	// Of the present attempt. Only a quick match makes several.
	conn        *Conn
	progress    Progress
	unreachable tandem.PeerID
}

func (j *joiner) run(ctx context.Context) error {
	if err := j.timed(ctx, StageDial, j.dial); err != nil {
		return err
	}
	if err := j.timed(ctx, StageEnter, j.enter); err != nil {
		return err
	}
	if j.config.Quick != nil && j.config.HideAddress && len(turnURLs(j.conn.rtc)) == 0 {
		return errNoTURN // before it costs a stranger a match
	}
	start, err := j.wait(ctx)
	if err != nil {
		return err
	}
	err = j.timed(ctx, StageConnect, func(ctx context.Context) error { return j.connect(ctx, start) })
	if err != nil || j.config.Quick == nil {
		return err
	}
	return j.bounded(ctx, j.confirm)
}

func (j *joiner) dial(ctx context.Context) error {
	const (
		defaultReconnect = 10 * time.Second
		// briefly outlasts a restart, and still tells of a wrong address soon.
		briefly = 3 * time.Second
	)
	c, began := j.config, time.Now()
	server := newSignaler(j.servers, j.request, cmp.Or(c.Reconnect, defaultReconnect), j.began)
	err := server.open(ctx, func(err error) bool {
		answer, answered := errors.AsType[dialError](err)
		j.answered = j.answered || answer.busy
		if !answered && c.Reconnect == 0 && c.Quick == nil {
			return time.Since(began) >= briefly
		}
		return answered && !answer.busy || time.Since(began) >= server.reconnectFor
	})
	if err == nil {
		j.answered = true
		j.conn = &Conn{
			server: server, loopback: j.loopback, tune: c.tune, secret: j.secret, ticks: time.NewTicker(tickInterval),
			updated: make(chan struct{}), serverLost: make(chan struct{}),
			changed: make(chan struct{}, 1), closing: make(chan struct{}), received: newReceived(),
		}
	}
	return err
}

// prepare checks the Config.
func (j *joiner) prepare() (err error) {
	if j.secret, err = j.makeRequest(); err != nil {
		return err
	}
	if j.config.Timeout < 0 {
		return errors.New("the timeout is negative")
	}
	j.servers, j.loopback, err = serverURLs(j.config.Server)
	return err
}

// makeRequest also returns a player's secret.
func (j *joiner) makeRequest() ([]byte, error) {
	c := j.config
	if int(c.Role) >= len(roles) {
		return nil, fmt.Errorf("unknown role %d", c.Role)
	}
	j.request = rendezvous.Join{
		Protocol: rendezvous.Protocol, Room: c.Room, Role: roles[c.Role], Seats: cmp.Or(c.LocalPlayers, 1),
		Terms: rendezvous.Terms{
			Game: c.Game, Version: c.Version, Rate: c.Rate, Players: c.Players, Setup: bytes.Clone(c.Setup),
			StartWith: c.StartWith, Relayed: c.Relayed, Roster: c.Roster,
		},
		Profile: rendezvous.Profile{Name: c.Name, Payload: bytes.Clone(c.Payload)},
		Token:   strings.TrimSpace(strings.TrimPrefix(c.Token, "\ufeff")), Existing: c.Existing, Key: rand.Text(),
		Standby: c.Role == Relaying,
	}
	if c.Quick != nil {
		if c.Room != "" || c.Existing {
			return nil, errors.New("a quick match takes no room code")
		}
		j.request.Quick = &rendezvous.Quick{Mode: c.Quick.Mode, Rating: c.Quick.Rating, Plays: rendezvous.PeerProtocol}
	}
	if c.Host != nil {
		j.request.Host = new(*c.Host)
	}
	if err := j.request.Check(); err != nil || c.Role != Playing {
		return nil, err
	}
	secret := bytes.Clone(c.Secret)
	if len(secret) == 0 {
		secret = []byte(rand.Text())
	}
	if err := limit.Secret(secret); err != nil {
		return nil, err
	}
	j.request.Ticket = rendezvous.Ticket(secret, j.request.Room)
	return secret, nil
}

func (j *joiner) timed(ctx context.Context, stage Stage, work func(context.Context) error) error {
	j.report(stage, j.progress.Taken)
	return j.bounded(ctx, work)
}

func (j *joiner) bounded(ctx context.Context, work func(context.Context) error) error {
	timeout := cmp.Or(j.config.Timeout, 15*time.Second)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %v", tandem.ErrTimeout, timeout))
	defer cancel()
	if j.conn == nil {
		return work(ctx)
	}
	// A write to a server that does not read must not outlast the stage. But work may
	// succeed just as ctx ends, and then either its success or the hanging up must give way.
	var decided atomic.Bool
	server := j.conn.server
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(leaveTimeout, func() {
			if !decided.Swap(true) {
				server.hangUp()
			}
		})
	})()
	err := work(ctx)
	if err == nil && decided.Swap(true) {
		return context.Cause(ctx)
	}
	return err
}

func (j *joiner) report(stage Stage, taken int) {
	j.progress = Progress{Stage: stage, Taken: taken, Members: j.progress.Members, Standby: j.progress.Standby}
	if j.config.OnProgress != nil {
		j.config.OnProgress(j.progress)
	}
}

func (j *joiner) next(ctx context.Context) (rendezvous.Message, error) {
	select {
	case m, ok := <-j.conn.server.messages:
		if !ok {
			return m, cmp.Or(context.Cause(ctx), j.conn.server.err)
		}
		if m.Welcome != nil {
			return m, j.conn.handle(m)
		}
		return m, nil
	case <-ctx.Done():
		return rendezvous.Message{}, context.Cause(ctx)
	}
}

func (j *joiner) enter(ctx context.Context) error {
	for {
		if m, err := j.next(ctx); err != nil || m.Welcome != nil {
			return err
		}
	}
}

func (j *joiner) wait(ctx context.Context) (*rendezvous.Start, error) {
	j.progress.Stage = StageWait // reported with the first view, which follows the welcome at once
	for {
		m, err := j.next(ctx)
		if err != nil {
			if j.config.Role == Playing {
				err = fmt.Errorf("%d of %d seats taken: %w", j.progress.Taken, j.config.Players, err)
			}
			return nil, err
		}
		if m.Room == nil {
			continue
		}
		j.progress.Members = members(m.Room.Members)
		j.progress.Standby = m.Room.Standby != nil || j.config.Role == Relaying && m.Room.Start != nil && m.Room.Start.Late
		j.report(StageWait, m.Room.Taken)
		if start := m.Room.Start; start != nil {
			return start, j.adopt(start)
		}
	}
}

// adopt takes the room's terms, which only a player has known all along.
func (j *joiner) adopt(start *rendezvous.Start) error {
	if j.config.Role != Playing {
		if start.Terms == nil {
			return errors.New("the server did not tell the room's terms")
		}
		if refusal := start.Terms.RefuseGame(j.request.Terms); refusal != nil && j.config.Role == Watching {
			return refused{refusal}
		}
		j.request.Terms = *start.Terms
	}
	j.conn.request, j.conn.local, j.conn.round = j.request, start.You, start
	return start.Check(j.request)
}
