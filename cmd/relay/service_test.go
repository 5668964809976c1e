//go:build !js

package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/signal"
)

func TestOneProcessServesManyRoomsThoughSomeFail(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	mesh, err := p2p.Join(t.Context(), p2p.Config{Server: server, Room: "mesh", Rate: 60, Players: 1})
	if assert.NoError(t, err) {
		defer mesh.Close()
	}
	rooms := []string{"Blue Fox", `100%s "../é"`}
	relay := launch(t, server, rooms[0], "mesh", "blue-FOX", "\x1b[2J", rooms[1]).await(`"mesh": error`)

	var players sync.WaitGroup
	var hashes [4][2]uint64
	for i := range hashes {
		players.Go(func() {
			var err error
			hashes[i], err = playTwice(t.Context(), server, rooms[i/2])
			assert.NoError(t, err)
		})
	}
	players.Wait()
	relay.exitsWith(1)
	assert.Equal(t, hashes[0], hashes[1])
	assert.Equal(t, hashes[2], hashes[3])

	for _, room := range rooms {
		assert.Len(t, relay.said(fmt.Sprintf(`room %q: relaying "any" for 2 seats`, room)), 2)
	}
	assert.Len(t, relay.said(`room "blue-FOX": the same as "Blue Fox", and served once`), 1)
	assert.Contains(t, relay.said(`room "mesh": error`)[0], "did not ask for a relay")
	assert.Contains(t, relay.said(`room "\x1b[2J": error`)[0], "unprintable")
	lines := relay.said("")
	assert.Equal(t, "Error: 2 of 4 rooms failed", lines[len(lines)-1])
	for _, line := range lines[:len(lines)-1] {
		assert.True(t, strings.HasPrefix(line, `room "`) && !strings.Contains(line, "\x1b"), line)
	}
}

func TestWithADeadlineAStalledPlayerStopsNobody(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	launch(t, "--deadline", "50ms", server, "a")
	table := sit(t, "a", server)
	table.play()
	all := table.peers
	table.peers = all[1:]
	table.play()
	table.peers = all
	table.play()
	table.finish() // with nobody dropped
}
