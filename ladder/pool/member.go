package pool

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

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
	keys    atomic.Pointer[[]ed25519.PublicKey]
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
	m := &member{
		cfg: cfg, log: cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)), caller: caller,
		registration: poolwire.Registration{Region: cfg.Region}, changed: make(chan struct{}, 1), jobs: map[string]*job{},
	}
	m.keys.Store(&cfg.PublicKeys)
	return m, err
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

	if err := m.checkKeys(draining); err != nil {
		return err
	}
	for {
		if err := m.register(draining); err != nil || draining.Err() != nil && m.Token == "" {
			return err
		}
		err := m.follow(speaking, playing, draining)
		if code(err) != "unknown-server" {
			return err
		}
		m.log.Warn("the ladder has given this server up, and its matches", "error", err)
		m.obey(speaking, playing, poolwire.Orders{})
		m.Token = ""
		if m.registration.Match != "" {
			return nil
		}
		wait.Sleep(draining, time.Second)
	}
}

// code is that of a final refusal by the ladder itself. Whatever a proxy answers may pass.
func code(err error) string {
	if refusal, ok := errors.AsType[*call.Refusal](err); ok && call.Final(err) {
		return refusal.Code
	}
	return ""
}

// checkKeys finds a wrong public key now, and not with each match. A ladder that is away is not waited for.
func (m *member) checkKeys(ctx context.Context) error {
	if m.cfg.PublicKeys == nil {
		return nil
	}
	served, err := m.fetchKeys(ctx)
	if err == nil && !slices.ContainsFunc(m.cfg.PublicKeys, func(key ed25519.PublicKey) bool { return key.Equal(served[0]) }) {
		return errors.New("the ladder signs with another key than its public key here (--ladder-public-key)")
	}
	return nil
}

// register waits for a ladder that is not there yet, but for one match only while that would wait.
func (m *member) register(ctx context.Context) error {
	giveUp := time.Now().Add(poolwire.PlacingTime)
	for ctx.Err() == nil {
		err := m.caller.Do(ctx, call.Request{Route: "POST /servers/register", Token: m.cfg.Key, Body: m.registration, Reply: &m.Membership})
		if code(err) != "" || err != nil && m.registration.Match != "" && time.Now().After(giveUp) {
			return fmt.Errorf("the ladder does not take this %s: %w", m.registration.Kind, err)
		}
		m.note(ctx, err)
		if err == nil {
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
	m.absent = err != nil
	if m.absent {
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
		patient = !cutOff
		if cutOff {
			continue
		}
		if code(err) == "unknown-server" {
			return err
		}
		m.note(speaking, err)
		if err == nil {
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
