package modes

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/ladder"
)

const (
	maxModes, maxRegions = 256, 32
	maxSetup             = 1024 // since it travels in a join token
)

func (f *File) check() error {
	if len(f.Modes) == 0 {
		return errors.New("there is no mode, such as [modes.ranked]; `ladder modes` prints an example")
	}
	if err := cmp.Or(limit.Within("number of modes", len(f.Modes), 1, maxModes), limit.Within("number of regions", len(f.Regions), 0, maxRegions)); err != nil {
		return err
	}
	for _, name := range Names(f.Modes) {
		m := f.Modes[name]
		err := cmp.Or(m.checkHost(), m.checkSeats(), m.checkLimits())
		if err == nil && m.Fleet != "" && len(f.Allocators) == 0 {
			err = errors.New("its fleet needs one of [[allocators]]")
		}
		if err != nil {
			return fmt.Errorf("the mode %q: %w", name, err)
		}
	}
	for _, name := range Names(f.Regions) {
		if probe := f.Regions[name].Probe; probe != "" && !IsURL(probe, "http", "https") {
			return fmt.Errorf("the region %q: its probe %.100q is no http or https URL", name, probe)
		}
	}
	for _, a := range f.Allocators {
		switch {
		case !IsURL(a.URL, "http", "https"):
			return fmt.Errorf("an allocator's url, %.100q, is no http or https URL", a.URL)
		case a.Region != "" && f.Regions[a.Region] == nil:
			return fmt.Errorf("the allocator %s: there is no [regions.%.32s]", a.URL, a.Region)
		case (a.Cert == "") != (a.Key == ""):
			return fmt.Errorf("the allocator %s: cert and key go together", a.URL)
		}
	}
	return nil
}

// IsURL reports whether text has a host, and one of the schemes.
func IsURL(text string, schemes ...string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Hostname() != "" && slices.Contains(schemes, u.Scheme)
}

func (m *Mode) checkHost() error {
	only := func(setting string, set bool, host ladder.Host) error {
		if set && m.Host != host {
			return fmt.Errorf("%s is only for host = %q", setting, host)
		}
		return nil
	}
	switch {
	case m.Host != ladder.OnServer && m.Host != ladder.OnRelay && m.Host != ladder.InMesh:
		return fmt.Errorf(`its host is %.32q, and must be "server", "relay" or "mesh"`, m.Host)
	case m.Host == ladder.InMesh && m.Ranked:
		return errors.New("a mesh cannot be ranked, since only its players would know the result")
	case m.Host != ladder.OnServer && (m.Game == "" || m.Rate == 0):
		return fmt.Errorf("a %s needs game, version and rate", m.Host)
	case m.Game == "" && m.Version != "":
		return errors.New("its version needs a game")
	case m.Host == ladder.InMesh && !IsURL(m.Signal, "ws", "wss", "http", "https"):
		return errors.New(`a mesh needs a signal server's URL, such as signal = "wss://signal.example.com"`)
	case m.Host == ladder.InMesh && m.Rejoin.given:
		return errors.New("rejoin is not for a mesh")
	case m.Ranked && m.Deadline.Duration == 0:
		return errors.New("a ranked match needs a deadline, or a losing player could hold it up")
	case m.Wasm != "" && !m.Ranked:
		return errors.New("wasm is only for a ranked mode")
	}
	return cmp.Or(only("wasm", m.Wasm != "", ladder.OnRelay), only("deadline", m.Deadline.given, ladder.OnRelay),
		only("signal", m.Signal != "", ladder.InMesh), only("fleet", m.Fleet != "", ladder.OnServer))
}

func (m *Mode) checkSeats() error {
	least, most := 1, tandem.MaxPlayers
	if m.Host == ladder.InMesh {
		most = tandem.MaxMeshPlayers
	}
	if m.Ranked {
		least = 2
	}
	switch err := limit.Within("number of seats", m.Seats, least, most); {
	case err != nil:
		return err
	case m.Teams < 0 || m.Teams > 0 && m.Seats%m.Teams != 0:
		return fmt.Errorf("%d seats do not make %d equal teams", m.Seats, m.Teams)
	case m.Ranked && m.Teams == 1:
		return errors.New("one team cannot be ranked, since it has no opponent")
	case m.Ranked && m.BotsAfter.given:
		return errors.New("a ranked match has no bots, and so no bots_after")
	case m.Bots() && m.Teams > 1 && m.Host != ladder.OnServer:
		return errors.New("bots_after with teams needs a server, since elsewhere a latecomer gets any free seat")
	}
	return nil
}

func (m *Mode) checkLimits() error {
	within := func(setting string, d Duration, least, most time.Duration) error {
		if d.given && (d.Duration < least || d.Duration > most) {
			return fmt.Errorf("%s is %v, and must be from %v to %v", setting, d.Duration, least, most)
		}
		return nil
	}
	return cmp.Or(
		limit.Within("rate", m.Rate, min(max(m.Rate, 0), 1), tandem.MaxRate),
		limit.Within("length of the game's name", len(m.Game), 0, tandem.MaxName),
		limit.Within("length of the version", len(m.Version), 0, tandem.MaxName),
		limit.Within("size of the setup", len(m.Setup), 0, maxSetup),
		limit.Within("rating_window", *m.RatingWindow, 0, 100_000),
		limit.Within("rating_growth", *m.RatingGrowth, 0, 100_000),
		within("deadline", m.Deadline, 0, 10*time.Second),
		within("rejoin", m.Rejoin, 3*time.Second, time.Hour),
		within("accept", m.Accept, time.Second, 5*time.Minute),
		within("bots_after", m.BotsAfter, time.Millisecond, time.Hour),
		within("max_length", m.MaxLength, time.Second, 24*time.Hour),
	)
}
