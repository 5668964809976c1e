package pool

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/call"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

const (
	// beatPause bounds the heartbeats of a server whose matches change all the time.
	beatPause = 20 * time.Millisecond
	// lastWord is how long a drain goes on beyond its limit, for the reports.
	lastWord = 20 * time.Second
)

// member is a server or a relay in a ladder's pool. The ladder's orders and its own heartbeats each
// say all that there is, so any of them may be lost or repeated.
type member struct {
	cfg          Config
	log          *slog.Logger
	caller       *call.Caller
	registration poolwire.Registration
	play         func(context.Context, *job) outcome

	poolwire.Membership
	keys    []ed25519.PublicKey
	absent  bool // the ladder has failed to answer, and that is logged
	changed chan struct{}
	playing sync.WaitGroup

	mu   sync.Mutex
	jobs map[string]*job // until they are reported, or the ladder no longer wants them
	busy int             // jobs that still play or report
}

func newMember(cfg Config) (*member, error) {
	if cfg.Key = strings.TrimSpace(cfg.Key); cfg.Key == "" || strings.ContainsFunc(cfg.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("joining a pool needs the ladder's server key (--ladder-key-file), which `ladder key server` prints")
	}
	caller, err := call.New(cfg.Ladder, &http.Client{Transport: http.DefaultTransport.(*http.Transport).Clone()}, poolwire.BeatEvery)
	return &member{
		cfg: cfg, log: cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)), caller: caller, keys: cfg.PublicKeys,
		registration: poolwire.Registration{Region: cfg.Region}, changed: make(chan struct{}, 1), jobs: map[string]*job{},
	}, err
}

// serve plays matches until draining ends or an operator says so, and those that it has are
// reported. Matches that outlast the drain's limit are cut short.
func (m *member) serve(draining context.Context, limit time.Duration) error {
	defer m.caller.HTTP.CloseIdleConnections()
	playing, cut := context.WithCancel(context.WithoutCancel(draining))
	speaking, hush := context.WithCancel(context.WithoutCancel(draining))
	defer m.playing.Wait()
	defer cut()
	defer hush()
	defer context.AfterFunc(draining, func() {
		wait.Nudge(m.changed)
		wait.Sleep(speaking, limit)
		cut()
		wait.Sleep(speaking, lastWord)
		hush()
	})()

	for {
		if err := m.register(draining); err != nil || draining.Err() != nil && m.Token == "" {
			return err
		}
		err := m.follow(speaking, playing, draining)
		if !call.Final(err) {
			return err
		}
		m.log.Warn("the ladder has given this server up, and its matches", "error", err)
		m.obey(speaking, playing, poolwire.Orders{})
		if m.Token = ""; m.registration.Match != "" {
			return nil
		}
		wait.Sleep(draining, time.Second)
	}
}

// register waits for a ladder that is not there yet. Its error is a refusal.
func (m *member) register(ctx context.Context) error {
	for ctx.Err() == nil {
		err := m.caller.Do(ctx, call.Request{Route: "POST /servers/register", Token: m.cfg.Key, Body: m.registration, Reply: &m.Membership})
		if call.Final(err) {
			return fmt.Errorf("the ladder refuses this %s: %w", m.registration.Kind, err)
		}
		if m.note(ctx, err); err == nil {
			m.log.Info("joined the ladder's pool", "server", m.ID, "address", m.registration.Address)
			break
		}
	}
	return nil
}

// note logs that the ladder has gone or come back, and pauses after a failure.
func (m *member) note(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
		return
	case err != nil && !m.absent:
		m.log.Warn("waiting for the ladder", "error", err)
	case err == nil && m.absent:
		m.log.Info("the ladder answers again")
	}
	if m.absent = err != nil; m.absent {
		wait.Sleep(ctx, 200*time.Millisecond)
	}
}

// follow sends heartbeats until the server has drained, or the ladder refuses one.
func (m *member) follow(speaking, playing, draining context.Context) error {
	// The beat after one that was cut off is heard out, or steady changes would keep all orders away.
	for patient := false; wait.Sleep(speaking, beatPause); {
		beat, stuck := m.heartbeat()
		if stuck { // silence has the ladder give the players another server
			continue
		}
		beat.Draining, beat.Wait = draining.Err() != nil, patient
		orders, cutOff, err := m.send(speaking, beat)
		if patient = !cutOff; cutOff {
			continue
		}
		if call.Final(err) {
			return err
		}
		if m.note(speaking, err); err == nil {
			m.obey(speaking, playing, orders)
		}
		if m.idle() && err == nil && orders.Draining {
			_ = m.caller.Do(speaking, call.Request{Route: "DELETE /servers/me", Token: m.Token}) // or else its silence says so
			return nil
		}
		if m.idle() && err != nil && beat.Draining {
			return nil
		}
	}
	return errors.New("the drain ran out of time, with a match that the ladder has not heard the end of")
}

// send gives a heartbeat that waits up as soon as there is more to say.
func (m *member) send(ctx context.Context, beat poolwire.Heartbeat) (orders poolwire.Orders, cutOff bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answered := make(chan error, 1)
	go func() {
		answered <- m.caller.Do(ctx, call.Request{Route: "POST /servers/heartbeat", Token: m.Token, Body: beat, Reply: &orders})
	}()
	changed := m.changed
	if !beat.Wait {
		changed = nil
	}
	select {
	case err = <-answered:
	case <-changed:
		cancel()
		cutOff = <-answered != nil
	}
	return orders, cutOff, err
}

func (m *member) heartbeat() (beat poolwire.Heartbeat, stuck bool) {
	select {
	case <-m.changed:
	default:
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, j := range m.jobs {
		running, hangs := j.status()
		beat.Matches, stuck = append(beat.Matches, running), stuck || hangs
	}
	return beat, stuck
}

func (m *member) idle() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.busy == 0
}

// obey begins the matches that are new, and ends those that the ladder no longer lists.
func (m *member) obey(speaking, playing context.Context, orders poolwire.Orders) {
	m.mu.Lock()
	defer m.mu.Unlock()
	wanted := map[string]bool{}
	for _, order := range orders.Matches {
		if wanted[order.ID] = true; m.jobs[order.ID] != nil || order.Roster == "" {
			continue
		}
		ctx, cancel := context.WithCancel(playing)
		j := &job{id: order.ID, cancel: cancel, changed: m.changed, membership: m.Membership}
		m.jobs[j.id], m.busy = j, m.busy+1
		m.playing.Go(func() {
			defer wait.Nudge(m.changed)
			defer cancel()
			m.report(speaking, j, m.begin(ctx, j, order))
			m.mu.Lock()
			defer m.mu.Unlock()
			delete(m.jobs, j.id)
			m.busy--
		})
	}
	for id, j := range m.jobs {
		if !wanted[id] {
			j.cancel()
			delete(m.jobs, id)
		}
	}
}

func (m *member) begin(ctx context.Context, j *job, order poolwire.Order) outcome {
	m.mu.Lock()
	j.keys = m.keys
	m.mu.Unlock()
	var err error
	// The ladder's key may be new since it was last fetched.
	if j.roster, err = order.Open(j.keys, j.membership.ID); err != nil && m.cfg.PublicKeys == nil {
		if j.keys, err = m.fetchKeys(ctx); err == nil {
			j.roster, err = order.Open(j.keys, j.membership.ID)
		}
	}
	if err != nil {
		return failed("the server cannot trust its roster: %v", err)
	}
	m.log.Info("given a match", "match", j.id, "mode", j.roster.Mode, "players", len(j.roster.Players))
	defer j.rest()
	return m.play(ctx, j)
}

func (m *member) fetchKeys(ctx context.Context) ([]ed25519.PublicKey, error) {
	var text []byte
	if err := m.caller.Do(ctx, call.Request{Route: "GET /keys.pem", Reply: &text}); err != nil {
		return nil, err
	}
	keys, err := ticket.ParsePublicKeys(text)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.keys = keys
	return keys, err
}

// report outlasts any absence of the ladder, which takes a result only once.
func (m *member) report(ctx context.Context, j *job, o outcome) {
	tell := func(method, what string, body any) (err error) {
		request := call.Request{Route: method + " /servers/matches/" + j.id + "/" + what, Token: j.membership.Token, Body: body}
		for again := true; again; again = err != nil && !call.Final(err) && wait.Sleep(ctx, time.Second) {
			err = m.caller.Do(ctx, request)
		}
		if err != nil {
			m.log.Warn("the ladder did not take a match's "+what, "match", j.id, "error", err)
		}
		return err
	}
	var err error
	if o.report != nil {
		if o.report.Failure != "" {
			m.log.Warn("a match failed", "match", j.id, "error", o.report.Failure)
		}
		err = tell(http.MethodPost, "result", o.report)
	}
	if o.recording != nil && err == nil {
		err = tell(http.MethodPut, "recording", o.recording)
	}
	if err == nil {
		m.log.Info("reported a match", "match", j.id)
	}
}
