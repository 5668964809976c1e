// Command client is built against a release. Two players queue at the two servers that it
// is given, and play. One crashes and comes back. They finish, and play a rematch.
// Then it meets a lobby, in the room that its third argument names.
package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

type game struct{ sum uint64 }

func (g *game) Step(t *tandem.Tick) {
	for _, in := range t.Inputs {
		g.sum = g.sum*31 + uint64(len(in.Data))
	}
}
func (g *game) AppendState(dst []byte) []byte { return binary.BigEndian.AppendUint64(dst, g.sum) }
func (g *game) LoadState(src []byte) error {
	g.sum = binary.BigEndian.Uint64(src)
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func open(conn *p2p.Conn) *session.Session {
	input := func(_ tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, make([]byte, f%3)...) }
	return must(rollback.New(new(game), rollback.Config{Match: conn.Match(), Transport: conn, Options: conn.Options(), Input: input}))
}

func playUntil(a, b *session.Session, done func() bool) (ended bool) {
	for !done() && !ended {
		ended = true
		for _, s := range []*session.Session{a, b} {
			if err := s.Update(time.Now()); !errors.Is(err, tandem.ErrEnded) {
				ended = must(false, err)
			}
		}
		time.Sleep(4 * time.Millisecond)
	}
	return ended
}

func play(a, b *session.Session) {
	from := a.Confirmed()
	playUntil(a, b, func() bool { return len(b.Players()) > 0 && b.Confirmed() > from+30 })
}

func finish(a, b *session.Session) {
	play(a, b)
	must(0, a.Finish())
	if playUntil(a, b, func() bool { return false }); a.Hash() != b.Hash() {
		log.Fatal("the hashes differ")
	}
}

func main() {
	ctx := context.Background()
	time.AfterFunc(time.Minute, func() { log.Fatal("stuck") })
	config := p2p.Config{Server: os.Args[1], Quick: &p2p.Quick{}, Game: "g", Rate: 60, Players: 2}
	waiting := make(chan *p2p.Conn)
	go func(config p2p.Config) { waiting <- must(p2p.Join(ctx, config)) }(config)
	config.Server = os.Args[2]
	second := must(p2p.Join(ctx, config))
	first := <-waiting
	fmt.Println("queued")

	a := open(first)
	play(a, open(second))
	config.Quick, config.Room, config.Secret = nil, second.Room(), second.Options().Secret
	second = must(p2p.Join(ctx, config))
	fmt.Println("returned")
	finish(a, open(second))
	fmt.Println("played")

	go func() { waiting <- must(first, first.Rematch(ctx)) }()
	must(0, second.Rematch(ctx))
	finish(open(<-waiting), open(second))
	fmt.Println("played the rematch")

	rematchOddly(ctx, first, second)
	meetLobby(ctx, os.Args[1], os.Args[3])
}
