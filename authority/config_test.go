package authority_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestAFailedRecordingDoesNotEndTheMatch(t *testing.T) {
	table := newTable(t, 1, 0, func(cfg *serverConfig, _ *world) { cfg.Record = fullDisk{} })
	table.Run(100)
	assert.NoError(t, table.Err)
	assert.Equal(t, 1, table.Count(tandem.RecordingFailed))
	assert.ErrorContains(t, table.Close(), "disk full")
}

func TestBadSettingsAreNamed(t *testing.T) {
	match := shootout.Match(1, 0)
	game, err := shootout.New(match)
	require.NoError(t, err)
	for want, cfg := range map[string]serverConfig{
		"rate": {}, "SnapshotEvery": {Match: match, SnapshotEvery: 61}, "DropAfter": {Match: match, DropAfter: -1},
	} {
		_, err := authority.NewServer(game, cfg)
		assert.ErrorContains(t, err, want)
	}
	link := netsim.New(1, poor).Endpoint(1)
	for want, cfg := range map[string]clientConfig{
		"Transport": {}, "secret": {Transport: link, Secret: []byte{1}}, "window": {Transport: link, Window: 481},
		"both peer 1": {Transport: link, Server: 1}, "Interpolation": {Transport: link, Interpolation: time.Hour},
	} {
		_, err := authority.NewClient(shootout.New, cfg)
		assert.ErrorContains(t, err, want)
	}
	table := newTable(t, 1, 0, nil)
	g := table.Join(1, func(cfg *clientConfig, _ *guest) {
		cfg.Input = func(tandem.Player, tandem.Frame, []byte) []byte { return make([]byte, tandem.MaxInput+1) }
	})
	table.Run(90)
	assert.ErrorContains(t, g.Err, "size of an input is 257")
}

func TestTheLargestInputsFitTheirPackets(t *testing.T) {
	table := newTable(t, 1, 0, nil)
	g := table.Join(1, func(cfg *clientConfig, _ *guest) {
		cfg.Input = func(_ tandem.Player, f tandem.Frame, _ []byte) []byte {
			return bytes.Repeat([]byte{byte(f)}, tandem.MaxInput-int(f%3))
		}
	})
	table.Run(600)
	require.NoError(t, g.Err)
	assert.Less(t, table.Stats().LateInputs, int64(6))
	assert.NotZero(t, table.World.Players[0].X)
}
