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
//	session, err := rollback.New(game, rollback.Config{Match: conn.Match(), Transport: conn})
//
// The server only introduces the peers; a running match does not need it.
package p2p

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/rendezvous"
)

// Config says which room to join. The first to name a room creates it, and the
// others must give the same Game, Version, Rate, Players and Setup.
type Config struct {
	// Server is the signal server's URL, or just its host and port. Without a
	// scheme, TLS is used for port 443 and for a remote host with no port.
	// With a loopback address, links stay on loopback too.
	Server string
	// Room is a code of up to 64 characters. Case, spaces and dashes do not count.
	Room string

	Game, Version string
	Rate          int    // frames per second
	Players       int    // seats in the match, 1 to tandem.MaxMeshPlayers
	LocalPlayers  int    // seats played on this machine; 0 means 1
	Setup         []byte // the game's own: map, rules

	// Timeout bounds each stage but the wait for players, which only the context
	// ends. 0 means 15 s.
	Timeout time.Duration
	// OnProgress, if set, is called when a stage begins and when the room's
	// occupancy changes. It runs on Join's goroutine and must return promptly.
	OnProgress func(Progress)

	// tune lets a test put pion on a virtual network.
	tune func(*webrtc.SettingEngine)
}

// Progress is how far a Join has come.
type Progress struct {
	Stage Stage
	Taken int // seats in the room, ours included; 0 before StageWait
}

// parting is how long links may still take to open once a peer or the server has
// gone. All that they need may have been exchanged, and may already be on its way.
const parting = 2 * time.Second

// Join enters a room, waits until it is full, and opens a data channel to every
// other peer. Seats go by order of arrival, and the server draws the seed.
//
// ctx covers only the joining; the caller must Close the Conn. An error is a
// [*JoinError], and leaves nothing behind. A stage that outlasts Config.Timeout
// fails with [tandem.ErrTimeout].
func Join(ctx context.Context, config Config) (*Conn, error) {
	j := &joiner{config: config, progress: Progress{Stage: StageConfig}, culprit: tandem.NoPeer}
	if err := j.run(ctx); err != nil {
		if j.conn != nil {
			_ = j.conn.Close()
		}
		return nil, &JoinError{Stage: j.progress.Stage, Peer: j.culprit, Err: err}
	}
	j.conn.following.Go(j.conn.follow)
	return j.conn, nil
}

// joiner takes a Conn through the stages.
type joiner struct {
	config   Config
	request  rendezvous.Join
	conn     *Conn
	progress Progress
	culprit  tandem.PeerID
}

func (j *joiner) run(ctx context.Context) error {
	c := j.config
	j.request = rendezvous.Join{
		Protocol: rendezvous.Protocol, Room: c.Room, Seats: cmp.Or(c.LocalPlayers, 1),
		Terms: rendezvous.Terms{Game: c.Game, Version: c.Version, Rate: c.Rate, Players: c.Players, Setup: bytes.Clone(c.Setup)},
	}
	if err := j.request.Check(); err != nil {
		return err
	}
	if c.Timeout < 0 {
		return errors.New("the timeout is negative")
	}
	address, err := serverURL(c.Server)
	if err != nil {
		return err
	}

	err = j.timed(ctx, StageDial, func(ctx context.Context) error {
		server, err := dial(ctx, address)
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		loopback := isLoopback(address.Hostname())
		j.conn = &Conn{
			server: server, loopback: loopback, api: newAPI(loopback, c.tune),
			changed: make(chan struct{}, 1), closing: make(chan struct{}),
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := j.timed(ctx, StageEnter, j.enter); err != nil {
		return err
	}
	start, err := j.wait(ctx)
	if err != nil {
		return err
	}
	return j.timed(ctx, StageConnect, func(ctx context.Context) error { return j.connect(ctx, start) })
}

func (j *joiner) timed(ctx context.Context, stage Stage, work func(context.Context) error) error {
	j.report(stage, j.progress.Taken)
	timeout := cmp.Or(j.config.Timeout, 15*time.Second)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("%w after %v", tandem.ErrTimeout, timeout))
	defer cancel()
	// A write to a server that does not read must not outlast the stage.
	if j.conn != nil {
		defer context.AfterFunc(ctx, j.conn.server.hangUpSoon)()
	}
	return work(ctx)
}

func (j *joiner) report(stage Stage, taken int) {
	j.progress = Progress{Stage: stage, Taken: taken}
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
		return m, nil
	case <-ctx.Done():
		return rendezvous.Message{}, context.Cause(ctx)
	}
}

func (j *joiner) enter(ctx context.Context) error {
	j.conn.server.send(rendezvous.Message{Join: &j.request})
	for {
		m, err := j.next(ctx)
		if err != nil {
			return err
		}
		if m.Welcome != nil {
			j.conn.rtc.ICEServers = usableICEServers(m.Welcome.ICEServers, j.conn.loopback)
			return nil
		}
	}
}

func (j *joiner) wait(ctx context.Context) (*rendezvous.Start, error) {
	j.progress.Stage = StageWait // reported with the first view, which follows the welcome at once
	for {
		m, err := j.next(ctx)
		if err != nil {
			return nil, fmt.Errorf("%d of %d seats taken: %w", j.progress.Taken, j.config.Players, err)
		}
		if m.Room == nil {
			continue
		}
		j.report(StageWait, m.Room.Taken)
		if start := m.Room.Start; start != nil {
			return start, start.Check(j.request)
		}
	}
}

func (j *joiner) connect(ctx context.Context, start *rendezvous.Start) error {
	c := j.conn
	c.local, c.match = start.You, j.request.Terms.Match(start.Seed, start.Seats)
	for _, peer := range start.Seats {
		if peer == c.local || peer == tandem.NoPeer || c.link(peer) != nil {
			continue
		}
		if err := cmp.Or(context.Cause(ctx), c.addLink(peer)); err != nil {
			j.culprit = peer
			return err
		}
	}

	messages := c.server.messages
	doomed := map[*link]*time.Timer{}
	doom := func(l *link, cause error) {
		if doomed[l] == nil {
			doomed[l] = time.AfterFunc(parting, func() { l.fail(cause) })
		}
	}
	defer func() {
		for _, timer := range doomed {
			timer.Stop()
		}
	}()
	for {
		pending := slices.DeleteFunc(slices.Clone(c.allLinks()), func(l *link) bool { return l.opened.Load() })
		if len(pending) == 0 {
			return nil
		}
		for _, l := range pending {
			if failure := l.failure.Load(); failure != nil {
				j.culprit = l.peer
				return *failure
			}
			if messages == nil {
				doom(l, c.server.err)
			} else if !slices.Contains(start.Online, l.peer) {
				doom(l, ErrPeerLeft)
			}
		}
		select {
		case m, ok := <-messages:
			switch {
			case !ok:
				messages = nil
			case m.Signal != nil:
				c.negotiate(*m.Signal)
			case m.Room != nil && m.Room.Start != nil:
				start = m.Room.Start
			}
		case <-c.changed:
		case <-ctx.Done():
			j.culprit = pending[0].peer
			return fmt.Errorf("%w: %s", context.Cause(ctx), pending[0].progress())
		}
	}
}
