package rendezvous

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

func TestCleanCode(t *testing.T) {
	for want, forms := range map[string][]string{
		"abc12": {"abc12", "ABC-12", " a b c\t1 2\r\n", "\ufeffabc\u200b–12", "ＡＢＣ\u00a0１２"},
		"café":  {"CAFÉ", "cafe\u0301"},
	} {
		for _, typed := range forms {
			got, err := CleanCode(typed)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
	}
	for typed, cause := range map[string]string{
		" - ": "empty", "a\x1b": "U+001B", "\xff": "UTF-8", strings.Repeat("a", MaxCode+1): "length",
	} {
		_, err := CleanCode(typed)
		assert.ErrorContains(t, err, cause)
	}
}

// Client and server each clean a code, so a second pass must change nothing.
func FuzzCleanCode(f *testing.F) {
	for _, seed := range []string{"Ab-c", "İß\u0345", "e \u0301", "ﬃ™"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if code, err := CleanCode(typed); err == nil {
			again, err := CleanCode(code)
			require.NoError(t, err)
			require.Equal(t, code, again)
		}
	})
}

func TestDecode(t *testing.T) {
	for text, cause := range map[string]string{
		`{"join":`:                              "malformed",
		`{"leave":{},"join":{}}`:                "more than one kind",
		`{"signal":{"peer":1}}`:                 "one offer, answer or candidate",
		`{"signal":{"peer":65536,"offer":"x"}}`: "malformed",
		`{"signal":{"offer":"` + strings.Repeat("x", MaxDescription+1) + `"}}`:   "size of a description",
		`{"signal":{"candidate":"` + strings.Repeat("x", MaxCandidate+1) + `"}}`: "size of a candidate",
	} {
		_, err := Decode([]byte(text))
		assert.ErrorContains(t, err, cause)
	}
	m, err := Decode([]byte(`{"later":{"kind":1}}`))
	require.NoError(t, err)
	assert.Zero(t, m)
}

func TestStartMustFitTheRequest(t *testing.T) {
	request := Join{Terms: Terms{Players: 2, Rate: 60}, Seats: 1}
	assert.NoError(t, (&Start{You: 1, Seats: []tandem.PeerID{0, 1}}).Check(request))
	for _, seats := range [][]tandem.PeerID{nil, {0, 0}, {1, 1}, {0, 1, 2}} {
		assert.Error(t, (&Start{You: 1, Seats: seats}).Check(request))
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"join":{"protocol":1,"room":"a","seats":1,"terms":{"game":"g","rate":60,"players":2,"setup":"AA=="}}}`)
	f.Add(`{"room":{"taken":2,"start":{"you":1,"seed":"18446744073709551615","seats":[0,1],"links":[{"peer":0,"visit":1,"call":true}]}}}`)
	f.Add(`{"signal":{"peer":1,"offer":"v=0"}}`)
	f.Add(`{"refusal":{"reason":"full","detail":"\u001b[2J"}}`)
	f.Add(`{"join":{"protocol":1,"knows":1,"lobby":true,"seats":1,"terms":{"rate":60,"players":4},` +
		`"quick":{"regions":["EU-West"],"teams":2,"party":"A b","partySeats":2,"blocked":["u1"],"declined":["~00"]}}}`)
	f.Add(`{"join":{"protocol":1,"knows":1,"role":"relay","standby":true,"quick":{"plays":3,"regions":["eu"]}}}`)
	f.Add(`{"act":{"number":1,"stance":{"round":1,"idle":true,"ready":true,"edition":2,"declined":true,"payload":"AQ==","relayMillis":40}}}`)
	f.Add(`{"act":{"number":2,"say":{"to":1,"text":" good\r\ngame "}}}`)
	f.Add(`{"act":{"number":3,"setup":{"data":"AQ=="}}}`)
	f.Add(`{"act":{"number":4,"remove":1}}`)
	f.Add(`{"said":{"number":1,"from":0,"to":1,"name":" Ada ","text":"hi"}}`)
	f.Add(`{"room":{"members":[{"peer":0,"tag":"u1","ready":true}],"lobby":{"owner":0,"edition":1,"editor":0,"setup":{},"removed":[2]},` +
		`"start":{"seed":"1","seated":true,"over":true,"alone":true,"acted":3,"links":[{"peer":1,"idle":true}]}}}`)
	f.Add(`{"room":{"waiting":7,"party":2}}`)
	f.Add(`{"welcome":{"knows":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Decode([]byte(text))
		if err != nil {
			return
		}
		if m.Join != nil && m.Join.Check() == nil {
			require.LessOrEqual(t, m.Join.Seats, tandem.MaxPlayers)
		}
		if m.Said != nil {
			require.False(t, strings.ContainsFunc(m.Said.Name+m.Said.Text, unicode.IsControl))
		}
		if m.Act != nil {
			require.Positive(t, m.Act.Cost())
		}
		if m.Refusal != nil {
			require.NotContains(t, m.Refusal.Error(), "\x1b")
		}
		first, err := json.Marshal(m)
		require.NoError(t, err)
		if len(first) > MaxServerMessage {
			return // escapes made it longer
		}
		m, err = Decode(first)
		require.NoError(t, err)
		second, err := json.Marshal(m)
		require.NoError(t, err)
		require.Equal(t, first, second)
	})
}

func TestQueuesKnowTheProtocolOfSessions(t *testing.T) { assert.Equal(t, wire.Protocol, PeerProtocol) }
