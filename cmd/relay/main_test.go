//go:build !js

package main

import (
	"context"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/signal"
)

// playTwice returns the last hashes of a match and its rematch.
func playTwice(ctx context.Context, server, room string) (hashes [2]uint64, err error) {
	conn, err := p2p.Join(ctx, p2p.Config{Server: server, Room: room, Game: "any", Rate: 60, Players: 2, Relayed: true})
	if err != nil {
		return hashes, err
	}
	defer conn.Close()
	for round := range hashes {
		if round > 0 {
			if err := conn.Rematch(ctx); err != nil {
				return hashes, err
			}
		}
		game := &rig.Game{Mix: conn.Match().Seed, OverAfter: 20}
		s, err := lockstep.New(game, lockstep.Config{Match: conn.Match(), Transport: conn, Options: conn.Options(), Input: rig.Mash})
		for ; err == nil; time.Sleep(4 * time.Millisecond) {
			err = errors.Join(s.Update(time.Now()), ctx.Err())
		}
		if !errors.Is(err, tandem.ErrEnded) {
			return hashes, err
		}
		hashes[round] = s.Hash()
	}
	return hashes, nil
}

func TestRelaysAMatchAndItsRematchAndThenExits(t *testing.T) {
	rooms, err := signal.New(signal.Config{})
	require.NoError(t, err)
	server := httptest.NewServer(rooms)
	defer server.Close()
	defer rooms.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	var players sync.WaitGroup
	var hashes [2][2]uint64
	for i := range hashes {
		players.Go(func() {
			var err error
			hashes[i], err = playTwice(ctx, server.URL, "a")
			assert.NoError(t, err)
		})
	}
	cmd := command()
	cmd.SetArgs([]string{server.URL, "A"})
	var out strings.Builder
	cmd.SetOut(&out)
	assert.NoError(t, cmd.ExecuteContext(ctx))
	players.Wait()
	assert.Contains(t, out.String(), "room \"A\": 2 players\nrelaying \"any\" for 2 seats\n")
	assert.Equal(t, hashes[0], hashes[1])
	assert.NotEqual(t, hashes[0][0], hashes[0][1], "the rematch has its own seed")
}

func TestATokenComesFromTheFlagOrTheEnvironment(t *testing.T) {
	secret := []byte(strings.Repeat("s", 32))
	rooms, err := signal.New(signal.Config{TokenSecret: secret, IdleTimeout: time.Millisecond})
	require.NoError(t, err)
	server := httptest.NewServer(rooms)
	defer server.Close()
	defer rooms.Close()
	claims := jwt.MapClaims{"sub": "relay", "aud": "tandem", "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(secret)
	require.NoError(t, err)
	run := func(flags ...string) error {
		cmd := command()
		cmd.SetArgs(append(flags, server.URL, "a"))
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		return cmd.ExecuteContext(t.Context())
	}

	assert.ErrorIs(t, run(), p2p.ErrBadToken)
	assert.ErrorIs(t, run("--token", token), p2p.ErrRoomExpired, "it was let in")
	t.Setenv(tokenVariable, token+"\r\n")
	assert.ErrorIs(t, run(), p2p.ErrRoomExpired)
}

func TestBadFlagsAreRefusedBeforeAnyRoomIsJoined(t *testing.T) {
	server, _ := serveRooms(t, signal.Config{IdleTimeout: time.Millisecond})
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for flag, want := range map[string]string{
		"--deadline=-1ms":      "--deadline is -1ms, and must be from 0 to 10s",
		"--deadline=10.001s":   "--deadline is 10.001s, and must be from 0 to 10s",
		"--deadline=50":        "missing unit",
		"--record=--deadline":  "looks like a flag",
		"--record=":            "--record: the folder's name is empty",
		"--record=" + file:     "--record: mkdir " + file,
		"--offer=0":            "--offer is 0, and must be at least 1",
		"--region=eu":          "--region needs --offer",
		"--ladder=127.0.0.1:1": "and no room",
		"--ladder-region=eu":   "(--ladder)",
		"--drain=1s":           "--drain needs --offer",
		"--deadline=10s":       "nothing has happened in the room",
	} {
		cmd := command()
		cmd.SetArgs([]string{flag, server, "a"})
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		assert.ErrorContains(t, cmd.ExecuteContext(t.Context()), want)
	}
}
