package p2p

import (
	"context"
	"sync"

	"github.com/tandem/tandem"
)

// Joining is a [Join] that runs in the background while a game draws its lobby.
// No method blocks, and all are safe for concurrent use.
type Joining struct {
	cancel context.CancelFunc

	mu       sync.Mutex
	progress Progress
	conn     *Conn
	err      error
	taken    bool // Poll has returned conn
}

// Begin starts a Join. Call Poll until it returns a Conn or an error, or call Cancel.
func Begin(ctx context.Context, config Config) *Joining {
	ctx, cancel := context.WithCancel(ctx)
	j := &Joining{cancel: cancel, progress: Progress{Stage: StageConfig}}
	report := config.OnProgress
	config.OnProgress = func(p Progress) {
		j.mu.Lock()
		j.progress = p
		j.mu.Unlock()
		if report != nil {
			report(p)
		}
	}
	go func() {
		defer cancel()
		j.finish(Join(ctx, config))
	}()
	return j
}

func (j *Joining) finish(conn *Conn, err error) {
	j.mu.Lock()
	cancelled := j.err != nil
	if !cancelled {
		j.conn, j.err = conn, err
	}
	j.mu.Unlock()
	if cancelled && conn != nil {
		_ = conn.Close()
	}
}

// Progress returns how far the Join has come. Its Members must not be changed.
func (j *Joining) Progress() Progress {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.progress
}

// Poll returns nil and nil until the Join ends, and from then on its result.
// A Conn that it has returned is the caller's to Close.
func (j *Joining) Poll() (*Conn, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.taken = j.conn != nil
	return j.conn, j.err
}

// Cancel leaves the room or queue, and makes Poll fail with [context.Canceled].
// It does nothing once Poll has returned a Conn, so it can be deferred.
func (j *Joining) Cancel() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.taken || j.err != nil {
		return
	}
	if conn := j.conn; conn != nil {
		go conn.Close()
	}
	j.conn, j.err = nil, &JoinError{Stage: j.progress.Stage, Peer: tandem.NoPeer, Err: context.Canceled}
	j.cancel()
}
