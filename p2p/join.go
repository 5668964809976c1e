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
	"strings"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Role is what a peer comes to a room for.
type Role uint8

const (
	// Playing takes seats: at the start or, in a running match, its own or free ones.
	Playing Role = iota
	// Watching follows the match. It gives only Game and Version, and learns the rest.
	Watching
	// Relaying forwards for a Relayed room, of any game. It learns the whole match.
	Relaying
)

var roles = [...]rendezvous.Role{Playing: rendezvous.Player, Watching: rendezvous.Spectator, Relaying: rendezvous.Relay}

// Config says which room to join. The first player in a room sets its Game, Version,
// Rate, Players, Setup, StartWith, Relayed and Roster, and the others must give the same.
type Config struct {
	// Server is the signal server's URL, or just its host and port. Without a
	// scheme, TLS is used for port 443 and for a remote host with no port.
	// With a loopback address, links stay on loopback too. Instances that share
	// their rooms may be listed with commas, and are tried in turn.
	Server string
	// Room is a code of up to 64 characters. Case, spaces and dashes do not count.
	Room string
	// Existing refuses to create the room, so that a mistyped code is [ErrUnknownRoom].
	Existing bool
	// Quick, given in place of Room, waits in a queue for strangers.
	Quick *Quick
	Role  Role

	// Name and Payload are shown to the room: up to 32 printable characters, and up to
	// 256 bytes of the game's own, such as a character or a team.
	Name    string
	Payload []byte
	// Roster puts every seat's name, payload and id into the Match's Setup, and so
	// into the handshake and the replay. Read it with [ParseSetup].
	Roster bool
	// Token is a JWT from the game's backend, for a server that asks for one.
	Token string

	Game, Version string
	Rate          int    // frames per second
	Players       int    // seats in the match, up to tandem.MaxMeshPlayers unless Relayed
	LocalPlayers  int    // seats played on this machine; 0 means 1
	Setup         []byte // the game's own: map, rules
	// StartWith is how many seats must be taken for the match to start. The others
	// stay empty for newcomers. 0 means all.
	StartWith int
	// Relayed makes the room wait for a relay, and links each player to that alone:
	// up to tandem.MaxPlayers play, and none learns another's address.
	Relayed bool
	// HideAddress sends this peer's packets through a TURN server only, so
	// that no other peer learns its address.
	HideAddress bool

	// Secret is a player's claim to its seats: at least 16 random bytes, which never
	// leave this machine. Nil draws a new one. Keep the one in [Conn.Options], and
	// give it here after a restart. Of two Conns with one secret, the later has the seats.
	Secret []byte
	// Host is the [Conn.Local] of a spectator that is to serve this spectator, which
	// then has no link to a player. Nil means the players, or their relay.
	Host *tandem.PeerID

	// Timeout bounds each stage but the wait for players, which only the context
	// ends. 0 means 15 s.
	Timeout time.Duration
	// Reconnect is how long to try to get back to the server, or to another instance,
	// whenever it is lost: while waiting or during a match. 0 means 10 s; negative, never.
	Reconnect time.Duration
	// OnProgress, if set, is called when a stage begins and when the room's
	// occupancy changes. It runs on Join's goroutine and must return promptly.
	OnProgress func(Progress)

	// tune lets a test put pion on a virtual network.
	tune func(*webrtc.SettingEngine)
}

// Quick asks for a match with whoever waits with the same Mode and room settings.
type Quick struct {
	Mode string
	// Rating keeps players of unlike skill apart, less so the longer they wait.
	// A server that asks for tokens takes it from the token instead.
	Rating int32
}

// Progress is how far a Join has come.
type Progress struct {
	Stage   Stage
	Taken   int      // seats in the room, ours included; 0 before StageWait and in a queue
	Members []Member // who is in the room, in order of arrival
}

// Join enters a room, waits until its match starts, and opens the data channels.
// Seats go by order of arrival, and the server draws the seed. A spectator, or a
// player that enters a running match, waits only for the first peer that can serve it.
//
// ctx covers only the joining; the caller must Close the Conn. An error is a
// [*JoinError], and leaves nothing behind. A stage that outlasts Config.Timeout
// fails with [tandem.ErrTimeout].
func Join(ctx context.Context, config Config) (*Conn, error) {
	j := &joiner{config: config, progress: Progress{Stage: StageConfig}, unreachable: tandem.NoPeer}
	if err := j.run(ctx); err != nil {
		if j.conn != nil {
			_ = j.conn.Close()
		}
		return nil, &JoinError{Stage: j.progress.Stage, Peer: j.unreachable, Err: err}
	}
	j.conn.following.Go(j.conn.follow)
	return j.conn, nil
}

// joiner takes a Conn through the stages.
type joiner struct {
	config      Config
	request     rendezvous.Join
	conn        *Conn
	progress    Progress
	unreachable tandem.PeerID
}

func (j *joiner) run(ctx context.Context) error {
	c := j.config
	secret, err := j.prepare()
	if err != nil {
		return err
	}
	if c.Timeout < 0 {
		return errors.New("the timeout is negative")
	}
	addresses, loopback, err := serverURLs(c.Server)
	if err != nil {
		return err
	}

	err = j.timed(ctx, StageDial, func(ctx context.Context) error {
		server, err := dial(ctx, addresses, j.request, cmp.Or(c.Reconnect, 10*time.Second))
		if err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		j.conn = &Conn{
			server: server, loopback: loopback, api: newAPI(loopback, c.tune),
			secret: secret, updated: make(chan struct{}), serverLost: make(chan struct{}),
			changed: make(chan struct{}, 1), closing: make(chan struct{}), received: newReceived(),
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

// prepare makes the request, and returns a player's secret.
func (j *joiner) prepare() ([]byte, error) {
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
		Token:   strings.TrimSpace(c.Token), Existing: c.Existing, Key: rand.Text(),
	}
	if c.Quick != nil {
		if c.Room != "" || c.Existing {
			return nil, errors.New("a quick match takes no room code")
		}
		j.request.Quick = new(rendezvous.Quick(*c.Quick))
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
	j.progress = Progress{Stage: stage, Taken: taken, Members: j.progress.Members}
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
			if j.config.Role == Playing {
				err = fmt.Errorf("%d of %d seats taken: %w", j.progress.Taken, j.config.Players, err)
			}
			return nil, err
		}
		if m.Room == nil {
			continue
		}
		j.progress.Members = members(m.Room.Members)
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
