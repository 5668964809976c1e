package identity

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

func TestNamesThatDifferInCaseOrSpacingAreOne(t *testing.T) {
	key := func(typed string) string {
		name, err := ParseName(typed)
		require.NoError(t, err, typed)
		return name.Key
	}
	for _, same := range [][]string{
		{"Ada Lovelace", "ada lovelace", " ADA\tLOVELACE\r\n", "AdaLovelace", "Ada\u00a0 Lovelace", "Ａｄａ Lovelace", "\ufeffAda\u200bLovelace", "Ada\u2800Lovelace"},
		{"Straße", "STRASSE"}, {"Zoë", "ZOE\u0308"}, {"ΟΔΟΣ", "οδος", "οδοσ"}, {"❤\ufe0f", "❤"}, {"Ꭰ", "ꭰ"}, {"علی\u200cرضا", "علیرضا"}, {"Ada", "Ada\U0001d159"},
	} {
		for _, typed := range same {
			assert.Equal(t, key(same[0]), key(typed), typed)
		}
	}
	assert.NotEqual(t, key("a-b"), key("ab"))
	name, _ := ParseName("  Ada   Lovelace ")
	assert.Equal(t, "Ada Lovelace", name.Shown)
	for typed, cause := range map[string]string{
		" \n": "empty", "\u0301": "begins with an accent", "a\x00": "not allowed", "\x1b[2J": "not allowed", "a\u202eb": "invisible", "\u3164": "invisible", "\xff": "not allowed", strings.Repeat("é", 33): "33 characters",
	} {
		_, err := ParseName(typed)
		assert.ErrorContains(t, err, cause, "%q", typed)
	}
}

func FuzzParseName(f *testing.F) {
	f.Add("Ada  Lovelace")
	f.Add("ﷺ ǅ ¨")
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := ParseName(typed)
		if err != nil {
			return
		}
		again, err := ParseName(name.Shown)
		require.NoError(t, err)
		require.Equal(t, name, again)
		require.NotEmpty(t, name.Key)
		require.NoError(t, (&rendezvous.Profile{Name: name.Shown}).Check(), "a signal server must take it")
	})
}

func TestPasswords(t *testing.T) {
	p := NewPasswords()
	hash, err := p.Hash(t.Context(), "café au lait")
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(hash, "$argon2id$v=19$m=19456,t=2,p=1$"), hash)
	other, _ := p.Hash(t.Context(), "café au lait")
	assert.NotEqual(t, hash, other)
	// The second is the vector of Argon2's reference implementation, at another cost.
	const reference = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4"
	for _, c := range []struct {
		stored, password string
		want             bool
	}{{hash, "cafe\u0301 au lait", true}, {reference, "password", true}, {hash, "Café au lait", false}, {"", "", false}, {"$$$$$", "", false}} {
		got, err := p.Matches(t.Context(), c.stored, c.password)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, "%+v", c)
	}
	_, err = p.Hash(t.Context(), "short")
	assert.ErrorContains(t, err, "needs 8 to 256")
}
