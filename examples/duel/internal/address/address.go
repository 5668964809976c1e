// Package address reads the settings in the address of duel's page.
package address

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/tandem/tandem/examples/internal/typed"
	"github.com/tandem/tandem/netsim"
)

const (
	maxLag         = 2 * time.Second // well within the silence after which a peer is dropped
	maxLossPercent = 50
)

// Settings are what the address asks for, beside the room.
type Settings struct {
	Name    string // the player's; p2p checks it
	Relayed bool
	Link    netsim.Link // for all that the page receives
}

// Error names a parameter whose value cannot be used.
type Error struct {
	Name, Value string
	Cause       error
}

func (e *Error) Error() string { return fmt.Sprintf("%s is %.32q: %v", e.Name, e.Value, e.Cause) }

// Parse reads a query whose names are in lower case. It skips parameters that it does not know.
func Parse(query url.Values) (Settings, error) {
	s := Settings{Name: query.Get("name")}
	for _, parameter := range []struct {
		name string
		set  func(string) error
	}{{"relayed", s.setRelayed}, {"lag", s.setLag}, {"loss", s.setLoss}} {
		if !query.Has(parameter.name) {
			continue
		}
		value := strings.TrimSpace(query.Get(parameter.name))
		if err := parameter.set(value); err != nil {
			return Settings{}, &Error{Name: parameter.name, Value: value, Cause: err}
		}
	}
	return s, nil
}

func (s *Settings) setRelayed(value string) (err error) {
	s.Relayed, err = typed.Switch(cmp.Or(value, "on"))
	return err
}

func (s *Settings) setLag(value string) (err error) {
	s.Link.Delay, err = typed.Duration(cmp.Or(value, "0"))
	if s.Link.Delay < 0 || s.Link.Delay > maxLag {
		return fmt.Errorf("want 0 to %d ms", maxLag.Milliseconds())
	}
	return err
}

func (s *Settings) setLoss(value string) error {
	percent, err := typed.Percent(cmp.Or(value, "0"))
	if percent < 0 || percent > maxLossPercent {
		return fmt.Errorf("want 0 to %d%%", maxLossPercent)
	}
	s.Link.Loss = percent / 100
	return err
}
