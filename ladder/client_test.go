//go:build !js

package ladder_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/server"
)

const patience, poll = time.Minute, 5 * time.Millisecond

// site is a ladder with a mesh for two, and two regions of which one answers.
type site struct {
	*testing.T
	url string
	// loses is the end of a path, whose next request takes effect and gets no answer.
	loses atomic.Pointer[string]
}

func newSite(t *testing.T) *site {
	t.Parallel()
	near, gone := httptest.NewServer(http.NotFoundHandler()), httptest.NewServer(nil)
	t.Cleanup(near.Close)
	gone.Close()
	modes := "[modes.mesh]\nseats = 2\nhost = 'mesh'\ngame = 'g'\nrate = 60\nsignal = 'ws://127.0.0.1:1'\n[regions.near]\nprobe = %q\n[regions.gone]\nprobe = %q\n[regions.unprobed]"
	service, err := server.New(t.Context(), server.Config{Database: filepath.Join(t.TempDir(), "ladder.db"), Modes: fmt.Appendf(nil, modes, near.URL, gone.URL)})
	require.NoError(t, err)
	s := &site{T: t}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if lost := s.loses.Load(); lost != nil && strings.Contains(r.URL.Path, *lost) && s.loses.CompareAndSwap(lost, nil) {
			service.ServeHTTP(httptest.NewRecorder(), r)
			http.Error(w, "<html>", http.StatusBadGateway)
			return
		}
		service.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { service.Drain(); web.Close(); assert.NoError(t, service.Close()) })
	s.url = gone.URL + ", " + web.URL + "/"
	return s
}

func (s *site) client(cfg ladder.Config) *ladder.Client {
	cfg.Server = s.url
	client, err := ladder.New(cfg)
	require.NoError(s, err)
	return client
}

func (s *site) search() *ladder.Search {
	client := s.client(ladder.Config{})
	_, err := client.LoginDevice(s.Context(), rand.Text())
	require.NoError(s, err)
	search := client.Search(ladder.Request{Mode: "mesh"})
	s.Cleanup(search.Close)
	return search
}

func (s *site) await(search *ladder.Search, state ladder.State) (ticket ladder.Ticket) {
	s.Helper()
	require.Eventually(s, func() bool { ticket, _ = search.Poll(); return ticket.State == state }, patience, poll, state)
	return ticket
}

func TestALostAnswerCostsNothing(t *testing.T) {
	s := newSite(t)
	var kept ladder.Session
	client := s.client(ladder.Config{OnSession: func(session ladder.Session) { kept = session }})
	_, err := client.Account(t.Context())
	require.ErrorIs(t, err, ladder.ErrSignedOut)
	s.loses.Store(new("register"))
	ada, err := client.Register(t.Context(), "Ada", "correct horse")
	require.NoError(t, err)
	_, err = s.client(ladder.Config{}).Register(t.Context(), "ada", "another horse")
	require.ErrorIs(t, err, ladder.ErrNameTaken)

	stale := kept
	stale.Token = "expired"
	s.loses.Store(new("refresh"))
	restarted := s.client(ladder.Config{Session: stale, OnSession: func(session ladder.Session) { kept = session }})
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			account, err := restarted.Account(t.Context())
			assert.NoError(t, err)
			assert.Equal(t, ada, account.Player)
		})
	}
	calls.Wait()
	assert.NotEqual(t, stale.RefreshToken, kept.RefreshToken)

	s.loses.Store(new("join"))
	first := restarted.Search(ladder.Request{Mode: "mesh"})
	defer first.Close()
	second := s.search()
	s.await(first, ladder.Proposed)
	s.await(second, ladder.Proposed)
	s.loses.Store(new("accept"))
	first.Accept()
	second.Accept()
	assert.Equal(t, s.await(first, ladder.Playing).Seat.Room, s.await(second, ladder.Playing).Seat.Room)
	s.loses.Store(new("leave"))
	first.Leave()
	s.await(first, ladder.Ended)

	s.loses.Store(new("sessions"))
	require.NoError(t, restarted.Logout(t.Context(), false))
	assert.Zero(t, kept)
}

func TestASearchEndsWithItsCause(t *testing.T) {
	s := newSite(t)
	client := s.client(ladder.Config{})
	_, err := client.LoginDevice(t.Context(), rand.Text())
	require.NoError(t, err)
	failure := func(search *ladder.Search) (err error) {
		require.Eventually(t, func() bool { _, err = search.Poll(); return err != nil }, patience, poll)
		return err
	}
	assert.ErrorIs(t, failure(client.Search(ladder.Request{Mode: "other"})), ladder.ErrNotFound)
	closed := client.Search(ladder.Request{Mode: "mesh"})
	ticket := s.await(closed, ladder.Waiting)
	closed.Close()
	assert.ErrorIs(t, failure(closed), context.Canceled)

	assert.ErrorIs(t, failure(client.Search(ladder.Request{Mode: "mesh", Party: "p", PartySize: 2})), ladder.ErrOtherTicket)
	early := client.Follow(ticket.ID)
	early.Leave()
	assert.Equal(t, ticket.ID, s.await(early, ladder.Ended).ID)

	for _, address := range []string{"", "ftp://a", "http://", "a?b"} {
		_, err := ladder.New(ladder.Config{Server: address})
		assert.ErrorContains(t, err, "address")
	}
	absent, _ := ladder.New(ladder.Config{Server: strings.Split(s.url, ",")[0], Patience: time.Millisecond})
	_, err = absent.Offer(t.Context())
	assert.ErrorContains(t, err, "cannot reach the ladder")
}

func TestAClientNeitherSpinsNorClingsToAnInstanceThatHangs(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	hangs := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer hangs.Close()
	hasNoNews := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, `{"id": "t", "revision": 1}`)
	}))
	defer hasNoNews.Close()
	client, _ := ladder.New(ladder.Config{Server: hangs.URL + "," + hasNoNews.URL, Session: ladder.Session{Token: "t"}})
	soon, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := client.Offer(soon)
	require.ErrorIs(t, err, context.DeadlineExceeded)

	began, search := time.Now(), client.Follow("t")
	defer search.Close()
	require.Eventually(t, func() bool { return requests.Load() >= 3 }, 7*time.Second, poll)
	assert.GreaterOrEqual(t, time.Since(began), time.Second)
}

func TestAGameInABrowserPollsFromItsFrames(t *testing.T) {
	browsertest.Find(t)
	s, folder := newSite(t), t.TempDir()
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", filepath.Join(folder, "page.wasm"), "./testdata/page")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(t, err)
	routes := http.NewServeMux()
	routes.Handle("/page.wasm", http.FileServer(http.Dir(folder)))
	routes.Handle("/wasm_exec.js", http.FileServer(http.Dir(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm"))))
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><script src="wasm_exec.js"></script><script>
			const go = new Go(); go.argv = ["page", "`+s.url+`"];
			WebAssembly.instantiateStreaming(fetch("page.wasm"), go.importObject).then(wasm => go.run(wasm.instance))</script>`)
	})
	otherOrigin := httptest.NewServer(routes)
	defer otherOrigin.Close()

	tab := browsertest.Open(t)
	tab.Do(chromedp.Navigate(otherOrigin.URL))
	shows := func(text string) {
		require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Equal(c, text, browsertest.Eval[string](tab, "document.title")) }, patience, 10*poll)
	}
	shows("[near] waiting <nil>")
	native := s.search()
	s.await(native, ladder.Proposed)
	native.Accept()
	shows("[near] playing <nil>")
}
