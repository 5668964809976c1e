//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/signal"
)

// untilOpen waits until the server holds so many offers.
func (c *club) untilOpen(rooms *signal.Server, offers int) {
	c.t.Helper()
	c.until(fmt.Sprint(offers, " open offers"), func() bool {
		response := httptest.NewRecorder()
		rooms.Monitor().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		return strings.Contains(response.Body.String(), fmt.Sprintf("\ntandem_signal_relays_offered %d\n", offers))
	})
}

func TestAnOfferServesSoManyRoomsOfItsRegion(t *testing.T) {
	t.Parallel()
	server, rooms := serveRooms(t, signal.Config{})
	folder := t.TempDir()
	relay := launch(t, "--offer", "2", "--region", "EU", "--region", "af", "--deadline", "50ms", "--record", folder, server)
	club := newClub(t, server)
	club.untilOpen(rooms, 2)
	far, first := club.search("far", "us"), club.search("first", "eu")
	club.begin(first)
	second := club.search("second", "af")
	club.reach(p2p.PhaseLobby, second)
	third := club.search("third")
	club.until("the queue's count", func() bool { return third[0].Progress().Waiting == 2 })
	club.untilOpen(rooms, 0)

	code := first[0].Room()
	club.finish(first)
	assert.Equal(t, p2p.PhaseSearch, third[0].phase, "both places are taken")
	first.leave()
	club.reach(p2p.PhaseLobby, third)
	assert.Equal(t, p2p.PhaseSearch, far[0].phase)

	for _, line := range []string{`relaying "any" for 2 seats`, "stand-ins by seat", "recorded"} {
		relay.await(fmt.Sprintf("room %q: %s", code, line))
	}
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, files, 1)
	assert.Regexp(t, `^quick_`+strings.TrimPrefix(code, "quick:")+`-\d{8}-\d{6}\.rep$`, files[0].Name())
}

func TestAStoppedOfferLetsItsRunningMatchFinish(t *testing.T) {
	t.Parallel()
	server, rooms := serveRooms(t, signal.Config{})
	relay := launch(t, "--offer", "100", server, "named")
	club := newClub(t, server)
	club.untilOpen(rooms, maxOpenOffers)
	playing := club.search("")
	club.reach(p2p.PhaseLobby, playing)
	club.untilOpen(rooms, maxOpenOffers) // before the lobby's first match
	friends := club.open(p2p.Config{Room: "named"})
	club.begin(playing)
	club.begin(friends)

	relay.send(syscall.SIGTERM)
	club.untilSaid(relay, `room "named": handing over`)
	club.untilOpen(rooms, 0)
	club.play(playing)
	club.finish(playing)
	relay.exitsWith(0) // although the players stay
	assert.Empty(t, relay.said("ran out of time"))
}

func TestADrainEndsWithItsTimeOrASecondSignal(t *testing.T) {
	t.Parallel()
	server, _ := serveRooms(t, signal.Config{})
	hasty, patient := launch(t, "--offer=1", "--region=a", "--drain=1ms", server), launch(t, "--offer=1", "--region=b", server)
	club := newClub(t, server)
	a, b := club.search("", "a"), club.search("", "b")
	club.begin(a)
	club.begin(b)

	patient.send(syscall.SIGTERM)
	hasty.send(syscall.SIGTERM)
	club.until("the exit", func() bool { return closed(hasty.exited) })
	hasty.await("the drain ran out of time").exitsWith(0)
	club.untilSaid(patient, "draining")
	club.play(b)
	patient.send(syscall.SIGTERM)
	patient.exitsWith(-1)
}

func TestAnOfferOutlastsItsServerButNotARefusal(t *testing.T) {
	t.Parallel()
	door := serveByProxy(t)
	relay := launch(t, "--offer", "2", door.URL).await("offering to relay 2 rooms")
	club := newClub(t, door.URL)
	before := club.search("")
	club.reach(p2p.PhaseLobby, before)
	door.astray.Store(true)
	before.leave()
	relay.await("an offer failed, and will be made again")
	door.restart(signal.Config{})
	club.untilOpen(door.rooms.Load(), 2)
	after := club.search("")
	club.begin(after)

	door.restart(signal.Config{TokenSecret: []byte(strings.Repeat("s", 32))})
	club.untilSaid(relay, "no longer offering")
	club.play(after)
	require.NoError(t, after[0].session.Finish())
	club.until("the exit", func() bool { return closed(relay.exited) })
	relay.exitsWith(1)
	assert.Len(t, relay.said("Error: --offer: p2p: entering the room: this server needs a join token"), 1)
}

func TestAnOfferThatCannotBeRightEndsAtOnce(t *testing.T) {
	door := serveByProxy(t)
	door.astray.Store(true)
	for flag, want := range map[string]string{
		"--region=":                           "--region: a name is empty",
		"--region=eu, ":                       "--region: a name is empty",
		"--region=a,b,c,d,e,f,g,h,i":          "number of regions",
		"--region=" + strings.Repeat("x", 33): "length of a region",
		"--drain=-1s":                         "--drain is -1s, and must not be negative",
		"--region=eu":                         "404",
	} {
		cmd := command()
		cmd.SetArgs([]string{"--offer=9", flag, door.URL})
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		assert.ErrorContains(t, cmd.ExecuteContext(t.Context()), want)
	}
}
