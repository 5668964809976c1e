package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
)

// meetLobby enters a room as a spectator and as a relay, says so, and waits for the test to open a
// lobby there. Then it comes to that in each role.
func meetLobby(ctx context.Context, server, room string) {
	refusal := func(role p2p.Role, onProgress func(p2p.Progress)) string {
		_, err := p2p.Join(ctx, p2p.Config{
			Server: server, Room: room, Role: role, Game: "g", Rate: 60, Players: 2, Relayed: true, OnProgress: onProgress,
		})
		if !errors.Is(err, p2p.ErrWrongVersion) {
			log.Fatal("not refused for its version: ", err)
		}
		return err.Error()
	}
	var inRoom sync.WaitGroup
	refusals := make(chan string)
	for _, role := range []p2p.Role{p2p.Watching, p2p.Relaying} {
		inRoom.Add(1)
		arrived := sync.OnceFunc(inRoom.Done)
		go func() {
			refusals <- refusal(role, func(p p2p.Progress) {
				if p.Stage == p2p.StageWait {
					arrived()
				}
			})
		}()
	}
	inRoom.Wait()
	fmt.Println("waiting for a lobby")
	fmt.Println(<-refusals)
	fmt.Println(<-refusals)
	for _, role := range []p2p.Role{p2p.Playing, p2p.Watching, p2p.Relaying} {
		fmt.Println(refusal(role, nil))
	}
}

// rematchOddly has one player give up on a rematch, and then leave the other alone.
func rematchOddly(ctx context.Context, first, second *p2p.Conn) {
	brief, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	if err := first.Rematch(brief); !errors.Is(err, context.DeadlineExceeded) {
		log.Fatal("a rematch without the other: ", err)
	}
	must(0, second.Rematch(ctx))
	fmt.Println("whoever gave up still counted as ready")

	must(0, first.Close())
	must(0, second.Rematch(ctx))
	if seats := second.Match().Seats; seats[0] != second.Local() || seats[1] != tandem.NoPeer {
		log.Fatal("the seats are ", seats)
	}
	fmt.Println("got a rematch alone")
}
