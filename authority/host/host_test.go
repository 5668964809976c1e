//go:build !js

package host

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/transport/rtc"
	"github.com/tandem/tandem/transport/tcp"
)

func (r *running) metric(name string) float64 {
	r.t.Helper()
	_, all := get(r.t, r.Addrs().Metrics.String(), "/metrics")
	found := regexp.MustCompile(`(?m)^tandem_host_` + regexp.QuoteMeta(name) + ` (.*)$`).FindStringSubmatch(all)
	require.NotNil(r.t, found, name)
	value, err := strconv.ParseFloat(found[1], 64)
	require.NoError(r.t, err)
	return value
}

func TestEveryNetworkSharesAMatchAndIsCounted(t *testing.T) {
	t.Parallel()
	cfg := settings()
	cfg.WebListen, cfg.Server.MaxSpectators, cfg.Record = "0", 1, filepath.Join(t.TempDir(), "match.rep")
	cfg.Page = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the page") })
	h := run(t, cfg)
	web := h.Addrs().Web.String()
	_, page := get(t, web, "/metrics")
	assert.Equal(t, "the page", page, "visitors do not get the figures")

	first := h.join(authority.ClientConfig{}).hears("started")
	second := join(t, rtc.Dial, "http://"+web+"/rtc", authority.ClientConfig{}).hears("started")
	watcher := join(t, tcp.Dial, h.Addrs().Game.String(), authority.ClientConfig{Watch: true}).hears("started")
	h.says(`joined: player 1" network=webrtc`)
	h.says(`spectator joined: peer 3" network=tcp`)
	for name, want := range map[string]float64{"players": 2, "spectators": 1, "draining": 0, `phase{phase="playing"}`: 1, `phase{phase="over"}`: 0} {
		assert.Equal(t, want, h.metric(name), name)
	}
	for _, name := range []string{"tick_seconds_count", "tick_seconds_sum", "sent_bytes_total", "received_bytes_total", "snapshots_total"} {
		before := h.metric(name)
		await(t, name, func() bool { return h.metric(name) > before })
	}

	require.NoError(t, h.stop())
	for _, client := range []*task{first, second, watcher} {
		assert.ErrorIs(t, client.hears("shut down").wait(), tandem.ErrEnded)
	}
	verify(t, cfg.Record)
	assert.ErrorContains(t, h.Run(t.Context()), "already run")
}

func TestAClientThatFreezesCountsAsLate(t *testing.T) {
	t.Parallel()
	h := run(t, settings())
	var freeze atomic.Bool
	h.join(authority.ClientConfig{OnSnapshot: func(tandem.Frame) {
		if freeze.Swap(false) {
			time.Sleep(400 * time.Millisecond)
		}
	}}).hears("started")
	await(t, "some play", func() bool { return h.metric("snapshots_total") > 8 })
	before := h.metric("late_inputs_total")
	freeze.Store(true)
	await(t, "late inputs", func() bool { return h.metric("late_inputs_total") >= before+5 })
}

func TestADrain(t *testing.T) {
	t.Parallel()
	var finish atomic.Bool
	for name, end := range map[string]func(client *task){
		"nobody is playing":      func(client *task) { client.cancel() },
		"the match is over":      func(*task) { finish.Store(true) },
		"the drain's time is up": nil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg := settings()
			cfg.Drain, cfg.Server.Phases = time.Hour, &authority.Phases{Players: 1, Results: time.Hour}
			cfg.AfterUpdate = func(s *authority.Server) {
				if name == "the match is over" && finish.Load() {
					_ = s.Finish()
				}
			}
			if end == nil {
				cfg.Drain = 200 * time.Millisecond
			}
			h := run(t, cfg)
			client := h.join(authority.ClientConfig{}).hears("play began")
			require.Equal(t, http.StatusOK, h.status("/readyz"))
			h.Drain()
			if end != nil {
				assert.Equal(t, http.StatusServiceUnavailable, h.status("/readyz"))
				assert.Equal(t, http.StatusOK, h.status("/healthz"))
				assert.EqualValues(t, 1, h.metric("draining"))
				assert.ErrorContains(t, h.join(authority.ClientConfig{}).wait(), "draining")
				end(client)
			}
			require.NoError(t, h.wait())
			h.says(`reason="` + name)
			assert.ErrorIs(t, client.wait(), tandem.ErrEnded)
		})
	}
}

func TestAStuckGameIsUnhealthy(t *testing.T) {
	t.Parallel()
	cfg, stuck, free := settings(), make(chan struct{}, 1), make(chan struct{})
	cfg.AfterUpdate = func(*authority.Server) {
		select {
		case stuck <- struct{}{}:
		default:
		}
		<-free
	}
	h := run(t, cfg)
	<-stuck
	h.monitor.mu.Lock()
	h.monitor.beatAt = h.monitor.beatAt.Add(-stuckAfter) // in place of waiting
	h.monitor.mu.Unlock()
	status, why := get(t, h.Addrs().Metrics.String(), "/healthz")
	close(free)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Contains(t, why, "stuck")
	await(t, "health", func() bool { return h.status("/healthz") == http.StatusOK })
}

func TestALogThatNobodyReadsDoesNotHoldUpTheMatch(t *testing.T) {
	t.Parallel()
	unread, pipe := io.Pipe()
	defer unread.Close()
	cfg := settings()
	cfg.Logger = slog.New(slog.NewTextHandler(pipe, nil))
	h := run(t, cfg)
	h.join(authority.ClientConfig{}).hears("started")
	assert.Positive(t, h.metric("snapshots_total"))
}

func TestAFloodOfEventsIsCutShort(t *testing.T) {
	t.Parallel()
	var log transcript
	j := newJournal(slog.New(slog.NewTextHandler(&log, nil)))
	for range 3 * eventBurst {
		j.event(tandem.Event{Kind: tandem.ServerFull})
	}
	j.event(tandem.Event{Kind: tandem.RecordingFailed})
	j.close()
	assert.Less(t, strings.Count(log.String(), "server full"), 2*eventBurst)
	assert.Contains(t, log.String(), "recording failed")
	assert.Contains(t, log.String(), "left out")
}

func TestNextMatchesKeepTheirClientsAndGetTheirOwnReplays(t *testing.T) {
	t.Parallel()
	dir, cfg := t.TempDir(), settings()
	var results []Result
	cfg.Record, cfg.Save, cfg.Server.Phases = filepath.Join(dir, "match.rep"), filepath.Join(dir, "save"), &authority.Phases{Players: 1, Results: 50 * time.Millisecond}
	require.NoError(t, os.WriteFile(cfg.Record, []byte("an older one"), 0o600))
	cfg.New = func(m tandem.Match) (tandem.Game, error) { return &rig.Game{OverAfter: 5 + m.Seed}, nil }
	cfg.Over = func(r Result) { results = append(results, r) }
	cfg.Next = func(last Result) (tandem.Match, bool) {
		last.Match.Seed++
		return last.Match, last.Match.Seed < 3
	}
	h := run(t, cfg)
	client := h.join(authority.ClientConfig{})
	require.NoError(t, h.wait())
	assert.ErrorIs(t, client.wait(), tandem.ErrEnded)
	assert.Equal(t, 3, strings.Count(client.log.String(), "finished"))
	require.Len(t, results, 3)
	for i, r := range results {
		assert.EqualValues(t, 5+i, r.Frames)
		assert.EqualValues(t, i, r.Match.Seed)
		assert.Equal(t, filepath.Join(dir, "match-"+strconv.Itoa(i+2)+".rep"), r.Replay)
		verify(t, r.Replay)
	}
	assert.Equal(t, "an older one", string(read(t, cfg.Record)))
	assert.NoFileExists(t, cfg.Save)
}

func TestANextMatchThatCannotBeMadeIsAnError(t *testing.T) {
	t.Parallel()
	cfg, broken := settings(), errors.New("no such level")
	cfg.Server.Phases = &authority.Phases{Players: 1}
	cfg.New = func(m tandem.Match) (tandem.Game, error) {
		if m.Seed > 0 {
			return nil, broken
		}
		return &rig.Game{OverAfter: 1}, nil
	}
	cfg.Next = func(last Result) (tandem.Match, bool) { last.Match.Seed++; return last.Match, true }
	h := run(t, cfg)
	client := h.join(authority.ClientConfig{})
	assert.ErrorIs(t, h.wait(), broken)
	assert.ErrorIs(t, client.hears("finished").wait(), tandem.ErrEnded)
}

func TestTicketsAreChecked(t *testing.T) {
	t.Parallel()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	der, err := x509.MarshalPKIXPublicKey(public)
	require.NoError(t, err)
	cfg := settings()
	cfg.MatchID, cfg.TicketKeys = "final ", filepath.Join(t.TempDir(), "public.pem")
	saved := "\uFEFF" + strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})), "\n", " \r\n")
	require.NoError(t, os.WriteFile(cfg.TicketKeys, []byte(saved), 0o600))
	h := run(t, cfg)
	show := func(match string) *task {
		text, err := ticket.Sign(private, match, authority.Pass{Identity: "ada\n\x1b[2J", Players: []tandem.Player{1}}, time.Now().Add(time.Hour))
		require.NoError(t, err)
		return h.join(authority.ClientConfig{Ticket: text})
	}
	assert.ErrorIs(t, h.join(authority.ClientConfig{}).wait(), authority.ErrTicket)
	assert.ErrorContains(t, show("semifinal").wait(), "another match")
	show("final").hears("started")
	h.says(`joined: player 1" identity="ada\n\x1b[2J"`)
}

func TestAMatchThatNeverBeginsEndsAtOnceOnADrainAndOtherwiseWithItsOwnCode(t *testing.T) {
	t.Parallel()
	cfg := settings()
	cfg.Drain, cfg.Server.Phases = time.Hour, &authority.Phases{}
	h := run(t, cfg)
	h.join(authority.ClientConfig{}).hears("started")
	h.Drain()
	assert.Zero(t, ExitCode(h.wait()))
	cfg.Server.Phases = &authority.Phases{Wait: time.Millisecond}
	assert.Equal(t, 3, ExitCode(run(t, cfg).wait()))
}

func TestAReplayThatIsLostIsCountedAndFailsTheRun(t *testing.T) {
	t.Parallel()
	cfg := settings()
	folder := filepath.Join(t.TempDir(), "replays")
	require.NoError(t, os.Mkdir(folder, 0o700))
	cfg.Record, cfg.Server.Phases = filepath.Join(folder, "match.rep"), &authority.Phases{Players: 1}
	cfg.New = func(m tandem.Match) (tandem.Game, error) { return &rig.Game{OverAfter: 1 << (30 * m.Seed)}, nil }
	cfg.Next = func(last Result) (tandem.Match, bool) {
		last.Match.Seed++
		return last.Match, assert.NoError(t, os.Rename(folder, folder+"-gone"))
	}
	h := run(t, cfg)
	h.join(authority.ClientConfig{})
	await(t, "the failure", func() bool { return h.metric("recording_failures_total") == 1 })
	assert.ErrorContains(t, h.stop(), "creating the replay")
}
