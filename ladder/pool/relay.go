//go:build !js

package pool

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/relay"
)

const (
	// relayEvery is the longest that an input waits in a relay: less than a frame at any rate.
	relayEvery  = 2 * time.Millisecond
	reviewEvery = 250 * time.Millisecond
)

// RelayConfig needs only Signal.
type RelayConfig struct {
	// Signal is the address of a signal server whose token key is the ladder's public one.
	Signal string
	// Matches is how many it relays at once, up to 1,000. 0 means 1.
	Matches int
	// Drain is the longest that a drain waits for them. 0 means not at all.
	Drain time.Duration
}

// Relay forwards a ladder's matches, of any game, and uploads their recordings. The end of ctx
// begins a drain, and Relay returns nil after that or an operator's. It waits for a ladder that is not there.
func Relay(ctx context.Context, cfg Config, settings RelayConfig) error {
	m, err := newMember(cfg)
	if err = cmp.Or(err, limit.Within("number of matches", settings.Matches, 0, 1000)); err != nil {
		return err
	}
	r := &m.registration
	r.Kind, r.Address, r.Capacity = ladder.OnRelay, cmp.Or(cfg.Address, settings.Signal), settings.Matches
	if strings.TrimSpace(settings.Signal) == "" {
		return errors.New("a relay needs the address of a signal server")
	}
	m.play = func(ctx context.Context, j *job) outcome {
		conn, failure := gather(ctx, j, settings.Signal)
		if conn == nil {
			return failure
		}
		defer conn.Close()
		return forward(ctx, j, conn)
	}
	return m.serve(ctx, settings.Drain)
}

var errNoTokens = errors.New("the signal server checks no tokens, so anyone could take a seat: give it the ladder's public key as --token-key")

func accounts(members []p2p.Member) (ids []string) {
	for _, m := range members {
		if m.Role == p2p.Playing {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

// gather enters the match's room, and waits until its players are there.
func gather(ctx context.Context, j *job, signal string) (*p2p.Conn, outcome) {
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	ctx, cancel := context.WithTimeout(ctx, arrival)
	defer cancel()
	var (
		came    []string
		entered bool
	)
	conn, err := p2p.Join(ctx, p2p.Config{Server: signal, Room: j.roster.Room, Role: p2p.Relaying, Token: j.roster.Token, OnProgress: func(p p2p.Progress) {
		switch own := slices.IndexFunc(p.Members, func(m p2p.Member) bool { return m.Local }); {
		case own < 0:
		case p.Members[own].ID == "":
			refuse(errNoTokens)
		default:
			entered, came = true, accounts(p.Members)
			j.show(came)
		}
	}})
	switch {
	case err == nil:
		return conn, outcome{}
	case errors.Is(context.Cause(ctx), errNoTokens):
		return nil, failed("%v", errNoTokens)
	case entered && errors.Is(err, context.DeadlineExceeded) && len(came) < len(j.roster.Players):
		return nil, j.unattended(came)
	}
	return nil, failed("the relay could not begin the match: %v", err)
}

func forward(ctx context.Context, j *job, conn *p2p.Conn) outcome {
	profiles := conn.Profiles()
	misplaced := func(p ladder.Entrant) bool { return int(p.Seat) >= len(profiles) || profiles[p.Seat].ID != p.ID }
	if len(profiles) != j.roster.Seats || j.roster.Ranked && slices.ContainsFunc(j.roster.Players, misplaced) {
		return failed("the signal server did not seat the players as the roster has them; it may be of an earlier release")
	}
	f := &forwarding{Conn: conn, job: j, sent: map[tandem.PeerID]int{}}
	config := relay.Config{Match: conn.Match(), Transport: f, Options: conn.Options(), Record: &f.tape, Deadline: time.Duration(j.roster.DeadlineMillis) * time.Millisecond}
	config.Conduct, config.MaxSpectators = ladder.Conduct(), -1
	var err error
	if f.relay, err = relay.New(config); err != nil {
		return failed("the relay could not begin the match: %v", err)
	}
	err = f.run(ctx)
	switch recordErr := f.relay.Close(); {
	case f.relay.Frame() == 0:
		return failed("the match did not begin: %v", cmp.Or(err, ctx.Err(), tandem.ErrTimeout))
	case recordErr != nil || f.tape.data == nil:
		return failed("the match could not be recorded: %v", cmp.Or(recordErr, errors.New("it is in turns")))
	}
	return outcome{recording: f.tape.data}
}

// forwarding is a relay's match while it runs, and its transport.
type forwarding struct {
	*p2p.Conn
	job   *job
	relay *relay.Relay
	tape  tape
	sent  map[tandem.PeerID]int // bytes, by each player
}

func (f *forwarding) Recv() (tandem.Packet, bool) {
	packet, ok := f.Conn.Recv()
	if ok {
		f.sent[packet.From] += len(packet.Data)
	}
	return packet, ok
}

// run does not leave the end to the last player, who could keep the others from their result by staying.
func (f *forwarding) run(ctx context.Context) (err error) {
	ticker := time.NewTicker(relayEvery)
	defer ticker.Stop()
	attendance := newAttendance(&f.job.roster, time.Now())
	for reviewed := time.Now(); err == nil && ctx.Err() == nil; <-ticker.C {
		now := time.Now()
		err = f.relay.Update(now)
		for _, event := range f.relay.Events() {
			if event.Kind == tandem.Left || event.Kind == tandem.Joined {
				attendance.note(event.Player, event.Kind == tandem.Joined, false, now)
			}
		}
		if now.Sub(reviewed) < reviewEvery {
			continue
		}
		reviewed = now
		f.job.show(accounts(f.Members()))
		if f.stopFlood(); attendance.due(now) {
			break
		}
	}
	return err
}

// stopFlood drops a player who is filling the recording, which would otherwise void a match that it is losing.
func (f *forwarding) stopFlood() {
	if len(f.tape.data) < maxTape/2 || !f.job.roster.Ranked {
		return
	}
	seats := f.Match().Seats
	least := slices.MinFunc(seats, func(a, b tandem.PeerID) int { return f.sent[a] - f.sent[b] })
	for seat, peer := range seats {
		if sent := f.sent[peer]; sent > 8*f.sent[least] && sent > len(f.tape.data)/len(seats) {
			_ = f.relay.Kick(tandem.Player(seat)) // which fails if it has gone
		}
	}
}
