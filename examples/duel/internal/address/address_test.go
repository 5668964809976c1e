package address

import (
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/netsim"
)

func parse(t *testing.T, query string) (Settings, error) {
	values, err := url.ParseQuery(query)
	require.NoError(t, err)
	return Parse(values)
}

func TestEveryFormGivesTheSameSettings(t *testing.T) {
	bad := Settings{Relayed: true, Link: netsim.Link{Delay: 150 * time.Millisecond, Loss: 0.05}}
	for query, want := range map[string]Settings{
		"lag=150&loss=5&relayed=1":          bad,
		"lag=150ms&loss=5%25&relayed=true":  bad,
		"lag=150+MS&loss=5+%25&relayed=Yes": bad,
		"lag=0.15s&loss=5.0&relayed":        bad,
		"":                                  {},
		"lag=&loss=&relayed=0&from=chat":    {},
	} {
		got, err := parse(t, query)
		assert.NoError(t, err, query)
		assert.Equal(t, want, got, query)
	}
}

func TestABadValueIsNamed(t *testing.T) {
	for query, want := range map[string]string{
		"lag=2001":      `lag is "2001": want 0 to 2000 ms`,
		"lag=-1":        `lag is "-1": want 0 to 2000 ms`,
		"lag=slow":      `lag is "slow": want a time, such as 150ms or 0.15s`,
		"loss=51":       `loss is "51": want 0 to 50%`,
		"loss=-1":       `loss is "-1": want 0 to 50%`,
		"loss=some":     `loss is "some": want a percentage, such as 5%`,
		"relayed=maybe": `relayed is "maybe": want 1 or 0`,
	} {
		_, err := parse(t, query)
		assert.EqualError(t, err, want)
	}
}
