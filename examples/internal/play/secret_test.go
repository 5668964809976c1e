//go:build !js

package play

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/p2p"
)

func TestASecretHasOneHolderAtATime(t *testing.T) {
	cache := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, cache)
	}
	claim := func(code string) *secretFile {
		f, err := claimSecret(p2p.Config{Game: "duel", Room: code}, "")
		require.NoError(t, err)
		return f
	}
	first, second := claim("blue-fox"), claim("blue-fox")
	assert.NotEqual(t, first.secret, second.secret)
	second.release(false)
	first.release(true)

	again := claim(" BLUE FOX")
	assert.True(t, again.inherited)
	assert.Equal(t, first.secret, again.secret)
	again.release(false)
	_, err := os.Stat(again.file.Name())
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func FuzzCodesAreCleanedAsByTheServer(f *testing.F) {
	for _, typed := range []string{"ABC-12", " a b\t1\r\n", "\ufeffabc\u200b–12", "ＡＢＣ\u00a0１２", "CAFE\u0301", "İßſς\u0345", "ﬃ™"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if want, err := rendezvous.CleanCode(typed); err == nil {
			assert.Equal(t, want, cleanCode(typed))
		}
	})
}
