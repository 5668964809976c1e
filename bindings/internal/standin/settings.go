package standin

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
)

// Settings are what the environment adds to GGPO's API. The zero value adds nothing.
type Settings struct {
	Key                 transport.Key
	Rate                int // 0 means 60
	Record, Play        string
	Server, Room, Token string
	CompareBytes        bool
	// OnDesync is "log", "abort", or empty for what suits the session.
	OnDesync string
}

// ReadSettings reads the TANDEM_GGPO_ variables. An empty one is not set. An error names its variable.
func ReadSettings(getenv func(name string) string) (s Settings, err error) {
	const prefix = "TANDEM_GGPO_"
	get := func(name string) string { return strings.TrimSpace(getenv(prefix + name)) }
	refuse := func(name string, cause error) { err = errors.Join(err, fmt.Errorf("%s%s: %w", prefix, name, cause)) }
	either := func(name, one, other string) string {
		choice := strings.ToLower(get(name))
		if choice != "" && choice != one && choice != other {
			refuse(name, fmt.Errorf("%q is neither %s nor %s", choice, one, other))
		}
		return choice
	}
	s = Settings{
		Record: get("RECORD"), Play: get("PLAY"), Server: get("SERVER"), Room: get("ROOM"), Token: get("TOKEN"),
		CompareBytes: either("COMPARE", "checksum", "bytes") == "bytes", OnDesync: either("DESYNC", "log", "abort"),
	}
	var cause error
	if text := get("KEY"); text != "" {
		if s.Key, cause = transport.ParseKey(text); cause != nil {
			refuse("KEY", cause)
		}
	}
	if text := get("RATE"); text != "" {
		if s.Rate, cause = strconv.Atoi(text); cause != nil || s.Rate < 1 || s.Rate > tandem.MaxRate {
			refuse("RATE", fmt.Errorf("%q is not a whole number from 1 to %d", text, tandem.MaxRate))
		}
	}
	switch {
	case s.Server != "" && s.Room == "":
		refuse("SERVER", errors.New("it needs "+prefix+"ROOM"))
	case s.Room != "" && s.Server == "":
		refuse("ROOM", errors.New("it needs "+prefix+"SERVER"))
	case s.Room != "" && s.Key != "":
		refuse("KEY", errors.New("a room's links are encrypted already, and a key would keep nobody out of it"))
	}
	return s, err
}
