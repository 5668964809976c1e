package store

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/pgtest"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/pairing"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func open(t testing.TB, database string) *Store {
	s, err := Open(t.Context(), database)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func run(t testing.TB, s *Store, statement string) {
	_, err := s.writes.ExecContext(t.Context(), statement)
	require.NoError(t, err)
}

func TestMigrationsRunOnceAndRefuseALaterSchema(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, database string) {
		first := open(t, database)
		kept, err := first.Secret(t.Context(), "name", "first")
		require.NoError(t, err)
		visitor, err := Visit(t.Context(), database)
		require.NoError(t, err)
		defer visitor.Close()
		require.NoError(t, first.Close())
		second := open(t, database)
		again, err := second.Secret(t.Context(), "name", "second")
		require.NoError(t, err)
		assert.Equal(t, []string{"first", "first"}, []string{kept, again})

		run(t, second, "INSERT INTO ladder_schema (version_id, is_applied) VALUES (999, TRUE)")
		require.NoError(t, second.Close())
		_, err = Open(t.Context(), database)
		assert.ErrorContains(t, err, "version 999, from a later release")

		run(t, visitor, "DELETE FROM ladder_schema WHERE version_id > 0")
		another, err := Visit(t.Context(), database)
		require.NoError(t, err, "a chore migrates nothing")
		assert.NoError(t, another.Close())
	})
}

func TestInstancesMayStartTogether(t *testing.T) {
	database, secrets := pgtest.Database(t), make([]string, 6)
	var all sync.WaitGroup
	for i := range secrets {
		all.Go(func() {
			if s, err := Open(t.Context(), database); assert.NoError(t, err) {
				secrets[i], _ = s.Secret(t.Context(), "name", fmt.Sprint("of ", i))
				assert.NoError(t, s.Close())
			}
		})
	}
	all.Wait()
	for _, secret := range secrets {
		assert.Equal(t, secrets[0], secret)
	}
}

func TestAnSQLiteFile(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "a b?#%20=c")
	require.NoError(t, os.Mkdir(folder, 0o700))
	file, backup := filepath.Join(folder, "ladder.db"), filepath.Join(folder, "copy.db")
	s := open(t, file)
	_, err := Open(t.Context(), file)
	assert.ErrorContains(t, err, "another ladder is serving")
	_, err = s.Secret(t.Context(), "name", "kept")
	require.NoError(t, err)
	require.NoError(t, s.Backup(t.Context(), backup))
	assert.ErrorIs(t, s.Backup(t.Context(), backup), os.ErrExist)
	value, _ := open(t, backup).Secret(t.Context(), "name", "lost")
	assert.Equal(t, "kept", value)

	notes := filepath.Join(folder, "notes.txt")
	require.NoError(t, os.WriteFile(notes, []byte("not a database at all"), 0o600))
	for database, cause := range map[string]string{
		notes: "not a database", filepath.Join(folder, "no", "file"): "no such file", "mysql://u:hunter2@db/x": "neither",
		"host=db password=hunter2": "neither", "postgres://u:hunter2@127.0.0.1:x/db": "cannot parse",
	} {
		_, err := Open(t.Context(), database)
		assert.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	text, _ := os.ReadFile(notes)
	assert.Equal(t, "not a database at all", string(text))
}

// Two instances may tend at once, each on what it read earlier.
func TestAStalePassPutsNobodyInTwoMatches(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, database string) {
		s := open(t, database)
		var players []match.Player
		for i := range 3 {
			account, err := s.Proved(t.Context(), fmt.Sprint(i), noon)
			require.NoError(t, err)
			players = append(players, match.Player{Account: account.ID, Ticket: identity.NewID()})
			_, err = s.Join(t.Context(), "mode", false, pairing.Ticket{Player: players[i], Since: noon})
			require.NoError(t, err)
		}
		propose := func(id string, a, b int) {
			m := &match.Match{ID: id, Rules: modes.Rules{Seats: 2}, Players: []match.Player{players[a], players[b]}}
			require.NoError(t, s.Propose(t.Context(), []*match.Match{m}, func() time.Time { return noon }))
		}
		propose("first", 0, 1)
		propose("second", 1, 2)
		_, err := s.Match(t.Context(), "second")
		assert.ErrorIs(t, err, ErrNoMatch)
		taken, _ := s.OpenTicket(t.Context(), players[1].Account)
		spared, _ := s.OpenTicket(t.Context(), players[2].Account)
		assert.Equal(t, "first", taken.Match.ID)
		assert.True(t, spared.Waiting && spared.Revision == 1)
	})
}
