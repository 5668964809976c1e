package p2p

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"syscall/js"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/wait"
)

// maxDials is 1, since a browser lets a dial to one server begin only when the last has ended.
const maxDials = 1

// maxUnread is more messages than a server queues for a client.
const maxUnread = 8192

// browserSocket is the page's WebSocket. Package websocket's wrapper cannot abandon a dead
// one: it closes with codes that browsers refuse, or waits for an answer inside a callback.
type browserSocket struct {
	js.Value
	messages chan string
	ended    context.Context
	end      context.CancelCauseFunc
}

func dialSocket(ctx context.Context, server *url.URL) (_ socket, err error) {
	defer func() { // the constructor throws, for one at ws:// on a page that came by TLS
		if thrown := recover(); thrown != nil {
			err = dialError{error: fmt.Errorf("the browser refuses %v: %v", server, thrown)}
		}
	}()
	s := &browserSocket{Value: js.Global().Get("WebSocket").New(server.String()), messages: make(chan string, maxUnread)}
	s.ended, s.end = context.WithCancelCause(context.Background())
	opened := make(chan struct{})
	s.on("open", func(js.Value) { close(opened) })
	s.on("close", func(event js.Value) { s.end(fmt.Errorf("the websocket closed with code %d", event.Get("code").Int())) })
	s.on("message", func(event js.Value) {
		if data := event.Get("data"); data.Type() != js.TypeString || !wait.TrySend(s.messages, data.String()) {
			s.end(errors.New("the server sent a binary message, or too many"))
		}
	})
	context.AfterFunc(s.ended, func() { s.Call("close") })
	select {
	case <-opened:
		return s, nil
	case <-ctx.Done():
		s.end(ctx.Err())
	case <-s.ended.Done():
	}
	return nil, fmt.Errorf("no websocket to %v: %w", server, context.Cause(s.ended))
}

// on handles an event until the socket ends.
func (s *browserSocket) on(event string, handle func(js.Value)) {
	handler := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	s.Call("addEventListener", event, handler)
	context.AfterFunc(s.ended, func() {
		s.Call("removeEventListener", event, handler)
		handler.Release()
	})
}

func (s *browserSocket) Read(ctx context.Context) (rendezvous.Message, error) {
	select {
	case text := <-s.messages:
		return rendezvous.Parse([]byte(text))
	case <-ctx.Done():
		s.end(ctx.Err())
	case <-s.ended.Done():
	}
	if len(s.messages) > 0 { // a refusal comes just before the end
		return rendezvous.Parse([]byte(<-s.messages))
	}
	return rendezvous.Message{}, context.Cause(s.ended)
}

func (s *browserSocket) Write(_ context.Context, m rendezvous.Message) error {
	data, err := json.Marshal(m)
	if err == nil && s.ended.Err() == nil {
		s.Call("send", string(data))
	}
	return errors.Join(err, context.Cause(s.ended))
}

func (*browserSocket) Ping(context.Context) error { return nil }

func (s *browserSocket) Close() error {
	s.end(net.ErrClosed)
	return nil
}
