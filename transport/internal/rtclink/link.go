package rtclink

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/transport/internal/hub"
)

const (
	network    = "webrtc"
	maxMessage = 1 + tandem.MaxPacket // the hub's
	maxBacklog = 256                  // messages that wait to be read
	// maxBuffered bounds what SCTP holds for one peer. Past it, messages are dropped.
	maxBuffered = 64 << 10
)

var (
	errChannelClosed = errors.New("the data channel closed")
	errFailed        = errors.New("the WebRTC connection failed")
)

// connection is a peer connection with one data channel: the browser's, or pion's.
// Both ends create that as channel 0, which saves the round trip that would announce it.
type connection interface {
	offer(ctx context.Context) (string, error)
	accept(ctx context.Context, offer, answer string) error
	buffered() int
	send(message []byte) error
	// close may wait for the connection's callbacks, so none of them may call it.
	close()
}

// events is how a connection's callbacks reach its link. None of its senders blocks.
type events struct {
	opened   chan struct{}
	messages chan []byte
	ended    context.Context
	end      context.CancelCauseFunc
}

func newEvents() *events {
	e := &events{opened: make(chan struct{}, 1), messages: make(chan []byte, maxBacklog)}
	e.ended, e.end = context.WithCancelCause(context.Background())
	return e
}

func (e *events) open() { wait.Nudge(e.opened) }

// fits ends the link if a message is too large for it.
func (e *events) fits(size int) bool {
	if size > maxMessage {
		e.end(&tandem.LimitError{What: "message size", Got: size, Max: maxMessage})
	}
	return size <= maxMessage
}

func (e *events) receive(message []byte) { wait.TrySend(e.messages, message) }

func (e *events) awaitOpen(ctx context.Context) error {
	select {
	case <-e.opened:
		return nil
	case <-e.ended.Done():
		return context.Cause(e.ended)
	case <-ctx.Done():
		return errors.New("the server answered over HTTP, but not at its WebRTC port: UDP may be blocked, or it may need a public IP to announce")
	}
}

// link is a connection as a hub.Link.
type link struct {
	*events
	connection connection
	host       string
	binding    []byte
}

func (l *link) Handshake(context.Context) ([]byte, error) { return l.binding, nil }

func (l *link) RemoteAddr() net.Addr { return hub.Addr{Kind: network, Host: l.host} }

func (l *link) Read(buffer []byte) (int, error) {
	select {
	case message := <-l.messages:
		return copy(buffer, message), nil
	case <-l.ended.Done():
	}
	if len(l.messages) > 0 { // a goodbye comes just before the end
		return copy(buffer, <-l.messages), nil
	}
	return 0, context.Cause(l.ended)
}

func (l *link) Write(message []byte) error {
	if l.ended.Err() != nil {
		return context.Cause(l.ended)
	}
	if l.connection.buffered()+len(message) > maxBuffered {
		return nil
	}
	if err := l.connection.send(message); err != nil {
		return fmt.Errorf("sending on the data channel: %w", err)
	}
	return nil
}

func (l *link) Close() error {
	l.end(net.ErrClosed)
	l.connection.close()
	return nil
}
