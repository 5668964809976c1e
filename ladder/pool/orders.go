package pool

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"net/http"
	"time"

	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/call"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// obey begins the matches that are new, and ends those that the ladder no longer lists.
func (m *member) obey(speaking, playing context.Context, orders poolwire.Orders) {
	m.mu.Lock()
	defer m.mu.Unlock()
	wanted := map[string]bool{}
	for _, order := range orders.Matches {
		wanted[order.ID] = true
		if m.jobs[order.ID] != nil || order.Roster == "" {
			continue
		}
		ctx, cancel := context.WithCancel(playing)
		j := &job{id: order.ID, cancel: cancel, changed: m.changed, membership: m.Membership, arrival: cmp.Or(m.cfg.arrival, poolwire.Arrival)}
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
	if err := m.open(ctx, j, order); err != nil {
		return failed("the server cannot trust its roster").because(err)
	}
	m.log.Info("given a match", "match", j.id, "mode", j.roster.Mode, "players", len(j.roster.Players))
	defer j.rest()
	return m.play(ctx, j)
}

// open fetches the ladder's key if that may be new.
func (m *member) open(ctx context.Context, j *job, order poolwire.Order) (err error) {
	j.keys = *m.keys.Load()
	if j.roster, err = order.Open(j.keys, j.membership.ID); err == nil || m.cfg.PublicKeys != nil {
		return err
	}
	if j.keys, err = m.fetchKeys(ctx); err != nil {
		return err
	}
	m.keys.Store(new(j.keys))
	j.roster, err = order.Open(j.keys, j.membership.ID)
	return err
}

func (m *member) fetchKeys(ctx context.Context) ([]ed25519.PublicKey, error) {
	var text []byte
	if err := m.caller.Do(ctx, call.Request{Route: "GET /keys.pem", Reply: &text}); err != nil {
		return nil, err
	}
	return ticket.ParsePublicKeys(text)
}

// report outlasts any absence of the ladder, which takes a result only once.
func (m *member) report(ctx context.Context, j *job, o outcome) {
	tell := func(method, what string, body any) (err error) {
		request := call.Request{Route: method + " /servers/matches/" + j.id + "/" + what + "?" + o.fault.Encode(), Token: j.membership.Token, Body: body}
		for again := true; again; again = err != nil && code(err) == "" && wait.Sleep(ctx, time.Second) {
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
			m.log.Warn("a match failed", "match", j.id, "failure", o.report.Failure, "error", o.cause)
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
