package ladder

import "context"

// Pending is a call that runs beside a game's loop. No method blocks.
type Pending[T any] struct {
	cancel context.CancelFunc
	done   chan struct{}
	value  T
	err    error
}

// Begin starts a call on a goroutine of its own. In a browser, a frame's callback must wait for none.
//
//	login := ladder.Begin(func(ctx context.Context) (ladder.Player, error) { return client.Login(ctx, name, password) })
func Begin[T any](call func(context.Context) (T, error)) *Pending[T] {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Pending[T]{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		defer cancel()
		p.value, p.err = call(ctx)
	}()
	return p
}

// Poll returns the call's results once it is done, and zero values before.
func (p *Pending[T]) Poll() (value T, done bool, err error) {
	select {
	case <-p.done:
		return p.value, true, p.err
	default:
		return value, false, nil
	}
}

// Cancel ends the call's context.
func (p *Pending[T]) Cancel() { p.cancel() }
