package p2p

import (
	"context"
	"sync"

	"github.com/tandem/tandem"
)

// Pending is a [Join] that runs in the background while a game draws its lobby.
// No method blocks, and all are safe for concurrent use.
type Pending struct {
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	progress Progress
	conn     *Conn
	err      error
	taken    bool // Poll has returned conn
}

// Begin starts a Join. Call Poll until it returns a Conn or an error, or call Cancel.
func Begin(ctx context.Context, config Config) *Pending {
	j := newJoiner(config)
	j.prepare()
	return inBackground(ctx, j, j.join)
}

// inBackground runs work, and shows the progress that j makes in it.
func inBackground(ctx context.Context, j *joiner, work func(context.Context) (*Conn, error)) *Pending {
	ctx, cancel := context.WithCancel(ctx)
	p := &Pending{cancel: cancel, progress: Progress{Stage: StageConfig}}
	j.observe = func(progress Progress) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.progress = progress
	}
	p.running.Go(func() {
		defer cancel()
		p.finish(work(ctx))
	})
	return p
}

func (p *Pending) finish(conn *Conn, err error) {
	p.mu.Lock()
	cancelled := p.err != nil
	if !cancelled {
		p.conn, p.err = conn, err
	}
	p.mu.Unlock()
	if cancelled && conn != nil {
		_ = conn.Close()
	}
}

// Progress returns how far the Join has come. Its Members must not be changed.
func (p *Pending) Progress() Progress {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.progress
}

// Poll returns nil and nil until the Join ends, and from then on its result.
// A Conn that it has returned is the caller's to Close.
func (p *Pending) Poll() (*Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.taken = p.conn != nil
	return p.conn, p.err
}

// Cancel leaves the room or queue, and makes Poll fail with [context.Canceled].
// It does nothing once Poll has returned a Conn, so it can be deferred.
func (p *Pending) Cancel() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken || p.err != nil {
		return
	}
	if conn := p.conn; conn != nil {
		p.running.Go(func() { _ = conn.Close() })
	}
	p.conn, p.err = nil, &JoinError{Stage: p.progress.Stage, Peer: tandem.NoPeer, Err: context.Canceled}
	p.cancel()
}
