package p2p

import (
	"context"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// socket is one websocket to the signal server. Any goroutine may use it, but only one may Read.
type socket interface {
	Read(context.Context) (rendezvous.Message, error)
	Write(context.Context, rendezvous.Message) error
	// Ping waits for the websocket's own pong. In a browser, which has no such call, it returns at once.
	Ping(context.Context) error
	// Close never waits for the server, and ends a Read.
	Close() error
}

// dialError is a failed dial whose cause says whether another is worth it.
type dialError struct {
	error
	busy bool // a server is there, and will take clients again; otherwise it never will
}

func (e dialError) Unwrap() error { return e.error }
