//go:build !js

package rendezvous

import (
	"context"
	"encoding/json"
	"time"

	"github.com/coder/websocket"
)

const writeTimeout = 10 * time.Second

// Socket carries Messages over a websocket. Any goroutine may Write, and one
// may Read. A context that ends during either call closes the socket.
type Socket struct{ *websocket.Conn }

// NewSocket bounds what conn will read.
func NewSocket(conn *websocket.Conn) Socket {
	conn.SetReadLimit(MaxServerMessage)
	return Socket{conn}
}

// Close hangs up at once. The protocol ends with a Leave or a Refusal, so it skips the
// websocket's closing handshake, which can take seconds.
func (s Socket) Close() error { return s.CloseNow() }

// Read returns the next message. One that does not decode is an [Invalid] *Refusal.
func (s Socket) Read(ctx context.Context) (Message, error) {
	_, data, err := s.Conn.Read(ctx)
	if err != nil {
		return Message{}, err
	}
	return Parse(data)
}

// Write sends m, and gives up on a reader that takes too long.
func (s Socket) Write(ctx context.Context, m Message) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return s.Conn.Write(ctx, websocket.MessageText, data)
}
