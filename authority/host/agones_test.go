//go:build !js

package host

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/agonestest"
)

func underAgones(t *testing.T) (Config, *agonestest.Sidecar) {
	sidecar, cfg := agonestest.NewSidecar(t, "fleet", 7001), settings()
	t.Setenv(sidecarVariable, sidecar.Port)
	cfg.Agones, cfg.Server.Phases = true, &authority.Phases{Wait: 50 * time.Millisecond}
	return cfg, sidecar
}

func TestUnderAgonesAMatchWaitsForItsAllocationAndShutsDownIfNobodyComes(t *testing.T) {
	cfg, sidecar := underAgones(t)
	r := run(t, cfg)
	await(t, "Ready", func() bool { return sidecar.State() == "Ready" && sidecar.Calls("POST /health") > 0 })
	assert.Equal(t, http.StatusOK, r.status("/readyz"))
	require.True(t, sidecar.Allocate(map[string]string{"map": "dunes"}))
	allocation, err := r.Allocation(t.Context())
	require.NoError(t, err)
	assert.Equal(t, Allocation{"127.0.0.1:7001", map[string]string{"map": "dunes"}}, allocation)
	assert.ErrorIs(t, r.wait(), tandem.ErrTimeout)
	assert.Equal(t, "Shutdown", sidecar.State())
}

func TestAServerThatRestartsInItsMatchDoesNotSayThatItIsReady(t *testing.T) {
	cfg, sidecar := underAgones(t)
	earlier := newSidecar("http://127.0.0.1:"+sidecar.Port, nil)
	defer earlier.client.CloseIdleConnections()
	await(t, "Ready", func() bool { return earlier.call(t.Context(), http.MethodPost, "/ready", nil) == nil })
	require.NoError(t, earlier.call(t.Context(), http.MethodGet, "/gameserver", nil))
	require.True(t, sidecar.Allocate(nil))
	assert.ErrorIs(t, run(t, cfg).wait(), tandem.ErrTimeout)
	assert.Equal(t, 1, sidecar.Calls("POST /ready"))
}

func TestAHostOnDemandOutlivesItsMatches(t *testing.T) {
	cfg := settings()
	cfg.OnDemand, cfg.Record = true, t.TempDir()+"/match.rep"
	r := run(t, cfg)
	unattended, broken, played := Booking{Server: cfg.Server}, Booking{}, Booking{Server: cfg.Server}
	unattended.Server.Phases = &authority.Phases{Wait: time.Millisecond}
	unread, failing := io.Pipe()
	require.NoError(t, unread.Close())
	played.Server.Record = failing // which must not cost the host its own file
	played.AfterUpdate = func(s *authority.Server) {
		if s.Frame() > 2 {
			_ = s.Finish()
		}
	}
	require.NoError(t, r.Play(t.Context(), played))
	assert.ErrorIs(t, r.Play(t.Context(), unattended), tandem.ErrTimeout)
	assert.ErrorContains(t, r.Play(t.Context(), broken), "Match is not set")
	assert.Equal(t, http.StatusOK, r.status("/readyz"))
	r.Drain()
	require.NoError(t, r.wait())
	verify(t, cfg.Record)
	assert.ErrorIs(t, r.Play(t.Context(), played), errStopped)
}
