// Package modes reads the file in which an operator sets a ladder's modes, regions and allocators.
package modes

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/tandem/tandem/ladder"
)

// Default is the file that a ladder has without one, and the reference for writing another.
//
//go:embed default.toml
var Default []byte

// File is a checked one. Its names are in lower case, and its paths are complete.
type File struct {
	Modes      map[string]*Mode
	Regions    map[string]*Region
	Allocators []*Allocator
}

// Rules are the part of a mode that a match keeps, whatever becomes of the file. Their JSON is in the database.
type Rules struct {
	Seats     int         `json:"seats"`
	Teams     int         `json:"teams,omitempty"`
	Ranked    bool        `json:"ranked,omitempty"`
	Host      ladder.Host `json:"host"`
	Game      string      `json:"game,omitempty"`
	Version   string      `json:"version,omitempty"`
	Rate      int         `json:"rate,omitempty"`
	Setup     string      `json:"setup,omitempty"`
	Signal    string      `json:"signal,omitempty"`
	Fleet     string      `json:"fleet,omitempty"`
	Deadline  Duration    `json:"deadline"`
	Rejoin    Duration    `json:"rejoin"`
	Accept    Duration    `json:"accept"`
	BotsAfter Duration    `json:"bots_after" toml:"bots_after"`
	MaxLength Duration    `json:"max_length" toml:"max_length"`
}

// Mode is one kind of match.
type Mode struct {
	Name string `toml:"-"`
	Rules
	Wasm         string
	RatingWindow *int `toml:"rating_window"`
	RatingGrowth *int `toml:"rating_growth"`
}

// Region is a place that has servers.
type Region struct{ Probe string }

// Allocator is an Agones cluster's.
type Allocator struct{ URL, Region, Namespace, Cert, Key, CA string }

// Duration is written like "15s". It is a struct so that a bare number is not taken for nanoseconds.
type Duration struct {
	time.Duration
	given bool
}

// UnmarshalText ignores case and spaces.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(string(text)), ""))); err != nil {
		return fmt.Errorf(`%.40q is not a time with a unit, such as "15s" or "2h"`, text)
	}
	d.given = true
	return nil
}

// MarshalText is the inverse.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d *Duration) orElse(usual time.Duration) {
	if !d.given {
		d.Duration = usual
	}
}

// Bots reports whether a match may start with empty seats, and take latecomers.
func (r Rules) Bots() bool { return r.BotsAfter.Duration > 0 }

// Takes reports whether a client may play that has a version of the game, or has not said.
func (r Rules) Takes(version string) bool {
	return version == "" || r.Game == "" || version == r.Version
}

// Clean returns a name of a mode or a region as the file has it.
func Clean(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// Names lists the keys of a File's map, in order.
func Names[T any](all map[string]T) []string { return slices.Sorted(maps.Keys(all)) }

// Parse reads a file whose paths count from folder.
func Parse(text []byte, folder string) (*File, error) {
	var f File
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&f)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("line %d: there is no setting %q; `ladder modes` lists them", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	if err := cmp.Or(err, cleanNames("mode", &f.Modes), cleanNames("region", &f.Regions)); err != nil {
		return nil, err
	}
	locate := func(paths ...*string) {
		for _, path := range paths {
			if *path = strings.TrimSpace(*path); *path != "" && !filepath.IsAbs(*path) {
				*path = filepath.Join(folder, *path)
			}
		}
	}
	for name, m := range f.Modes {
		m.complete(name)
		locate(&m.Wasm)
	}
	for _, r := range f.Regions {
		r.Probe = strings.TrimSpace(r.Probe)
	}
	for _, a := range f.Allocators {
		a.URL, a.Region, a.Namespace = strings.TrimSpace(a.URL), Clean(a.Region), cmp.Or(Clean(a.Namespace), "default")
		locate(&a.Cert, &a.Key, &a.CA)
	}
	return &f, f.check()
}

var validName = regexp.MustCompile(`^[a-z0-9_-]{1,32}$`)

func cleanNames[T any](what string, all *map[string]*T) error {
	clean := map[string]*T{}
	for _, typed := range Names(*all) {
		name := Clean(typed)
		if !validName.MatchString(name) {
			return fmt.Errorf("the %s %.40q needs a name of up to 32 letters, digits, dashes and underscores", what, typed)
		}
		if clean[name] != nil {
			return fmt.Errorf("there are two of the %s %q, since case does not count", what, name)
		}
		clean[name] = cmp.Or((*all)[typed], new(T))
	}
	*all = clean
	return nil
}

func (m *Mode) complete(name string) {
	m.Name, m.Host = name, ladder.Host(Clean(string(m.Host)))
	for _, text := range []*string{&m.Game, &m.Version, &m.Signal, &m.Fleet} {
		*text = strings.TrimSpace(*text)
	}
	m.Deadline.orElse(50 * time.Millisecond)
	m.Rejoin.orElse(30 * time.Second)
	m.Accept.orElse(15 * time.Second)
	m.MaxLength.orElse(2 * time.Hour)
	m.RatingWindow, m.RatingGrowth = cmp.Or(m.RatingWindow, new(100)), cmp.Or(m.RatingGrowth, new(25))
}
