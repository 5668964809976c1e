//go:build !js

package pool

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/agonestest"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/replay"
)

const (
	onServer = "host = 'server'; seats = 2; rejoin = '3s'; "
	onRelay  = "host = 'relay'; seats = 2; rejoin = '3s'; game = 'g'; version = '1'; rate = 60; "
	ranked   = "ranked = true; "
)

// onBoth runs a test with a server, and with a relay and its signal server.
func onBoth(t *testing.T, mode string, test func(w *world, member *task)) {
	onBothWithin(t, mode, 0, test)
}

func onBothWithin(t *testing.T, mode string, arrival time.Duration, test func(w *world, member *task)) {
	t.Parallel()
	t.Run("server", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, onServer+mode)
		w.arrival = arrival
		test(w, w.server(hosting()))
	})
	t.Run("relay", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t, onRelay+mode)
		w.arrival = arrival
		test(w, w.relay(true))
	})
}

func TestOneMatchAfterAnother(t *testing.T) {
	onBoth(t, ranked+"setup = 'short'", func(w *world, member *task) {
		var earlier *ladder.Seat
		for range 2 {
			winner, loser := w.seat(w.player(), w.player())
			if earlier != nil {
				thief := &player{w: w, seat: new(*winner.seat)}
				thief.seat.Ticket = earlier.Ticket
				assert.ErrorIs(w, thief.play().wait(), tandem.ErrRefused, "a ticket of another match")
			}
			earlier = winner.seat
			w.down.Store(true) // the result must wait for the ladder
			for _, playing := range []*task{winner.play(), loser.play()} {
				require.NoError(w, playing.wait())
			}
			w.down.Store(false)
			result := loser.result()
			assert.Equal(w, []int{162, -162}, []int{result.Players[0].Change, result.Players[1].Change})
			require.EventuallyWithT(w, func(c *assert.CollectT) {
				recording, err := loser.Replay(w.Context(), result.ID)
				require.NoError(c, err)
				report, err := replay.Verify(bytes.NewReader(recording), newGame)
				require.NoError(c, err)
				assert.EqualValues(c, 30, report.Frames)
			}, patience, 100*time.Millisecond)
		}
		member.stop()
		assert.NoError(w, member.wait())
	})
}

func TestOneWhoDoesNotComeIsOutAndTheOtherQueuesAgain(t *testing.T) {
	onBothWithin(t, ranked, 10*time.Second, func(w *world, _ *task) {
		there, absent := w.seat(w.player(), w.player())
		if absent.seat.Host == ladder.OnServer { // to look in is not to come
			glance := absent.play()
			time.Sleep(time.Second)
			glance.stop()
			_ = glance.wait() // on a busy machine it may not have got in
		}
		there.play()
		assert.False(w, absent.result().Rated)
		assert.Equal(w, "not all players came", there.await("the queue", func(t ladder.Ticket) bool { return t.State == ladder.Waiting }).Reason)
	})
}

func TestAMatchThatADrainCutsShortIsVoid(t *testing.T) {
	onBoth(t, ranked, func(w *world, member *task) {
		first, second := w.seat(w.player(), w.player())
		first.play()
		second.play()
		first.plays()
		member.stop()
		require.NoError(w, member.wait())
		assert.Contains(w, first.verdict().Verdict, "was stopped during the match")
		second.await("the next proposal", func(t ladder.Ticket) bool { return t.State == ladder.Proposed })
	})
}

func TestALatecomerTakesAnEmptySeat(t *testing.T) {
	onBoth(t, "bots_after = '100ms'", func(w *world, _ *task) {
		early, _ := w.seat(w.player())
		first := early.play()
		early.plays()
		_, late := w.seat(w.player())
		second := late.play()
		late.plays()
		assert.Equal(w, early.seat.Match, late.seat.Match)
		first.stop()
		second.stop()
		result := late.result()
		assert.True(w, !result.Rated && len(result.Players) == 2, "%+v", result)
	})
}

func TestADrainWaitsForTheMatch(t *testing.T) {
	t.Parallel()
	w, settings := newWorld(t, onServer+ranked+"max_length = '2s'"), hosting()
	settings.Drain = time.Hour
	member := w.server(settings)
	first, second := w.seat(w.player(), w.player())
	first.play()
	second.play()
	first.plays()
	member.stop()
	require.NoError(t, member.wait())
	assert.Equal(t, ladder.Win, first.result().Players[0].Outcome)
}

func TestAFloodDoesNotVoidAMatch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onRelay+ranked)
	w.relay(true)
	flooder, honest := w.seat(w.player(), w.player())
	flooder.each = func(s session) {
		noise := make([]byte, 16<<10)
		_, _ = rand.Read(noise)
		_ = s.Submit(0, noise)
	}
	flooder.play()
	honest.play()
	result := honest.verdict()
	assert.True(t, result.Rated && result.Players[0].Left, "%+v", result)
}

func TestAPlayerWithoutTheConductIsOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onRelay+ranked)
	w.relay(true)
	honest, lax := w.seat(w.player(), w.player())
	lax.lax = true
	honest.play()
	refusal := lax.play()
	assert.ErrorContains(t, refusal.wait(), "conduct")
	assert.False(t, lax.result().Rated)
	honest.await("the queue", func(t ladder.Ticket) bool { return t.State == ladder.Waiting })
}

func TestAMemberNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onRelay+ranked)
	w.relay(false)
	ada, bo := w.player(), w.player()
	ada.await("the failure", func(t ladder.Ticket) bool {
		ada.Accept()
		bo.Accept()
		return strings.Contains(t.Reason, "not set up for this ladder")
	})
	assert.ErrorContains(t, w.server(hosting()).wait(), `none of the ladder's modes has host = "server"`)
	assert.ErrorContains(t, Serve(t.Context(), Config{Ladder: w.url, Key: "wrong"}, hosting()), "not the ladder's server key")
	assert.ErrorContains(t, Serve(t.Context(), Config{Ladder: w.url}, hosting()), "--ladder-key-file")
}

func TestARosterNeedsTheRightKeyAndCanBePrepared(t *testing.T) {
	t.Parallel()
	w := newWorld(t, onServer+ranked)
	wrong, right := w.config(), w.config()
	other, _, _ := ed25519.GenerateKey(nil)
	wrong.PublicKeys = []ed25519.PublicKey{other}
	assert.ErrorContains(t, Serve(t.Context(), wrong, hosting()), "signs with another key")
	right.PublicKeys = []ed25519.PublicKey{other, w.Keys().Signing.Public().(ed25519.PublicKey)}
	ada, bo := w.player(), w.player()
	right.Prepare = func(r Roster, settings *authority.ServerConfig) {
		assert.True(t, r.Mode == "m" && len(r.Players) == 2)
		settings.Match.Setup = []byte("short")
	}
	w.start(func(ctx context.Context) error { return Serve(ctx, right, hosting()) })
	w.seat(ada, bo)
	ada.play()
	bo.play()
	assert.True(t, ada.result().Rated)
}

func TestAServerOfAFleetPlaysOneMatch(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	allocator, sidecar := agonestest.NewAllocator(t), agonestest.NewSidecar(t, "arena", free.Addr().(*net.TCPAddr).Port)
	allocator.Add(sidecar)
	t.Setenv("AGONES_SDK_HTTP_PORT", sidecar.Port)
	w, settings := newWorld(t, onServer+ranked+"setup = 'short'; fleet = 'arena'; "+allocator.Settings), hosting()
	settings.Agones, settings.Listen = true, free.Addr().String()
	require.NoError(t, free.Close())
	member := w.server(settings)
	require.Eventually(t, func() bool { return sidecar.State() == "Ready" }, patience, poll)

	first, second := w.seat(w.player(), w.player())
	first.play()
	second.play()
	assert.True(t, first.result().Rated)
	require.Eventually(t, func() bool { return sidecar.State() == "Shutdown" }, patience, poll)
	select {
	case <-member.done:
		require.FailNow(t, "it must wait for its signal")
	case <-time.After(50 * time.Millisecond):
	}
	member.stop()
	assert.NoError(t, member.wait())
	assert.Equal(t, []int{1, 1}, []int{allocator.Requests(), sidecar.Calls("POST /ready")})
}
