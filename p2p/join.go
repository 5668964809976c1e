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
//
// A game with menus polls a [Lobby] instead, which adds character select, chat, choosing
// an opponent and rematches.
package p2p

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

// Join enters a room, waits until its match starts, and opens the data channels.
// Seats go by order of arrival, and the server draws the seed. A spectator, or a
// player that enters a running match, waits only for the first peer that can serve it.
// A relay in a room that has one waits until it takes over, and then for the first player.
// In a room with a lobby, a spectator or a relay waits for a match.
//
// A quick match whose players do not all reach each other queues again, with the wait
// that it had.
//
// ctx covers only the joining; the caller must Close the Conn. An error is a
// [*JoinError], and leaves nothing behind. A stage that outlasts Config.Timeout
// fails with [tandem.ErrTimeout].
func Join(ctx context.Context, config Config) (*Conn, error) {
	j := newJoiner(config)
	j.prepare()
	return j.join(ctx)
}

func newJoiner(config Config) *joiner {
	if config.Quick != nil {
		config.Quick = new(*config.Quick)
	}
	return &joiner{
		config: config, began: time.Now(), shunned: map[string]time.Time{}, observe: func(Progress) {},
		progress: Progress{Stage: StageConfig}, unreachable: tandem.NoPeer,
	}
}

func (j *joiner) join(ctx context.Context) (*Conn, error) {
	err := j.badConfig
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
	config    Config
	badConfig error
	forLobby  bool // it is a Lobby's, which does not wait for a match
	observe   func(Progress)
	shunned   map[string]time.Time // by tag
	request   rendezvous.Join
	secret    []byte
	servers   []*url.URL
	loopback  bool
	began     time.Time
	answered  bool // a server has taken a socket, or said that it is busy

	// Of the present attempt. Only a quick match makes several.
	server      atomic.Pointer[signaler]
	conn        *Conn
	partners    []Member // the other players that were there at the start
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
	view, err := j.wait(ctx)
	if err != nil {
		return err
	}
	connect := func(ctx context.Context) error { return j.connect(ctx, view) }
	if err := j.timed(ctx, StageConnect, connect); err != nil {
		return err
	}
	if j.config.Quick != nil {
		if err := j.bounded(ctx, j.confirm); err != nil {
			return err
		}
	}
	j.conn.linked.Store(true)
	return j.awaitMatch(ctx)
}

func (j *joiner) dial(ctx context.Context) error {
	const (
		defaultReconnect = 10 * time.Second
		// briefly outlasts a restart, and still tells of a wrong address soon.
		briefly = 3 * time.Second
	)
	c, began := j.config, time.Now()
	request := j.request
	if request.Quick != nil {
		request.Quick = new(*request.Quick)
		request.Quick.Declined = j.declined()
	}
	server := newSignaler(j.servers, request, cmp.Or(c.Reconnect, defaultReconnect), j.began)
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
		j.server.Store(server)
		j.conn = &Conn{
			server: server, loopback: j.loopback, tune: c.tune, secret: j.secret, ticks: time.NewTicker(tickInterval),
			updated: make(chan struct{}), serverLost: make(chan struct{}),
			changed: make(chan struct{}, 1), closing: make(chan struct{}), received: newReceived(),
			acts: newActs(request.Profile.Payload), met: map[tandem.PeerID]rendezvous.Presence{},
		}
	}
	return err
}

func (j *joiner) timed(ctx context.Context, stage Stage, work func(context.Context) error) error {
	j.report(stage)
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

func (j *joiner) report(stage Stage) {
	j.progress.Stage = stage
	j.observe(j.progress)
	if j.config.OnProgress != nil {
		j.config.OnProgress(j.progress)
	}
}

func (j *joiner) next(ctx context.Context) (news, error) {
	select {
	case m, ok := <-j.conn.server.messages:
		if !ok {
			return m, cmp.Or(context.Cause(ctx), j.conn.server.err)
		}
		if m.Welcome != nil {
			return m, cmp.Or(j.checkServer(m.Welcome), j.conn.handle(m))
		}
		return m, nil
	case <-ctx.Done():
		return news{}, context.Cause(ctx)
	}
}

func (j *joiner) enter(ctx context.Context) error {
	for {
		if m, err := j.next(ctx); err != nil || m.Welcome != nil {
			return err
		}
	}
}
