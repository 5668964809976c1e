package replaytool

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/report"
	"github.com/tandem/tandem/replay"
)

const intactCodes = `Exit codes:
  0  intact, which does not mean verified
  2  bad usage, or a file cannot be read
  3  corrupt
  4  incomplete`

func (t *tool) infoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "info FILE...",
		Short: "Describe replays without running their games",
		Long: `Describe replays without running their games.

Of several files, the lowest code that is not 0 is the exit code.

` + intactCodes,
	}
	return t.withFiles(command, func(paths []string) { t.print(t.readFiles(paths, describe)) })
}

type description struct {
	outcome
	*contents // nil if not even the header could be read
}

// heading is what a file says before its first frame.
type heading struct {
	Game        string           `json:"game"`
	Version     string           `json:"version"`
	Seed        uint64           `json:"seed,string"` // too wide for many readers' numbers
	Rate        int              `json:"rate"`
	Seats       []*tandem.PeerID `json:"seats"`
	Setup       []byte           `json:"setup,omitempty"`
	Mode        string           `json:"mode"`
	HashEvery   int              `json:"hash_every"`
	Recorder    *tandem.PeerID   `json:"recorder"`
	Start       tandem.Frame     `json:"start"`
	StoredStart bool             `json:"stored_start"`
	Variable    bool             `json:"variable,omitempty"`
	origin
}

func newHeading(match tandem.Match, seats []tandem.PeerID, mode string, hashEvery int, recorder tandem.PeerID) heading {
	h := heading{
		Game: match.Game, Version: match.Version, Seed: match.Seed, Rate: match.Rate, Setup: match.Setup,
		Mode: mode, HashEvery: hashEvery, Recorder: peerOrNil(recorder),
	}
	for _, peer := range seats {
		h.Seats = append(h.Seats, peerOrNil(peer))
	}
	return h
}

func (h heading) pace() string {
	if h.Variable {
		return fmt.Sprintf("a variable timestep at a nominal %d frames a second", h.Rate)
	}
	return fmt.Sprintf("%d frames a second", h.Rate)
}

func (h heading) seatNames() string {
	var names []string
	for _, peer := range h.Seats {
		names = append(names, peerName(peer))
	}
	return strings.Join(names, ", ")
}

type contents struct {
	heading
	Frames     tandem.Frame   `json:"frames"`
	Elapsed    *time.Duration `json:"elapsed_ns,omitempty"`
	Commands   int64          `json:"commands"`
	Keyframes  int64          `json:"keyframes"`
	Loads      int64          `json:"loads,omitempty"`
	Snapshots  int64          `json:"snapshots,omitempty"`
	Network    *network       `json:"network,omitempty"`
	Events     []event        `json:"events"`
	MoreEvents int64          `json:"more_events,omitempty"`
	FinalHash  string         `json:"final_hash,omitempty"`
}

type network struct {
	RoundTrip float64 `json:"round_trip_ms"`
	Loss      float64 `json:"loss"`
}

type event struct {
	Frame tandem.Frame `json:"frame"`
	Kind  string       `json:"kind"`
	Text  string       `json:"text"`

	Approximate bool `json:"approximate,omitempty"` // a desync's frame
}

func newEvent(e tandem.Event) event {
	text := report.EventText(e)
	if e.Kind == tandem.Joined { // the header has only the seats of frame 0
		text += fmt.Sprintf(" (peer %d)", e.Peer)
	}
	return event{e.Frame, e.Kind.String(), text, e.Report != nil && e.Report.Approximate}
}

func describe(path string, r io.Reader) result {
	info, err := replay.Inspect(r)
	d := description{outcome: newOutcome(path, err, "intact")}
	if info.Match.Rate == 0 {
		return d
	}
	d.contents = &contents{
		heading: newHeading(info.Match, info.Seats, info.Mode, info.HashEvery, info.Recorder),
		Frames:  info.Frames, Commands: info.Commands, Keyframes: info.Keyframes, Events: []event{}, MoreEvents: info.MoreEvents,
	}
	d.Start, d.StoredStart, d.origin = info.Start, info.StoredStart, origin{info.Relayed, info.Partial, info.OnTrust}
	d.Variable, d.Elapsed, d.Loads, d.Snapshots = info.Variable, elapsedIf(info.Variable, info.Elapsed), info.Loads, info.Snapshots
	for _, e := range info.Events {
		d.Events = append(d.Events, newEvent(e))
	}
	if info.NetworkSamples > 0 {
		d.Network = &network{float64(info.RoundTrip) / float64(time.Millisecond), info.Loss}
	}
	if err == nil && !info.Relayed {
		d.FinalHash = formatHash(info.FinalHash)
	}
	return d
}

func peerOrNil(peer tandem.PeerID) *tandem.PeerID {
	if peer == tandem.NoPeer {
		return nil
	}
	return &peer
}

func peerName(peer *tandem.PeerID) string {
	if peer == nil {
		return "nobody"
	}
	return fmt.Sprintf("peer %d", *peer)
}

func (d description) lines() []string {
	lines := []string{d.headline()}
	if d.contents == nil {
		return lines
	}
	add := func(label, value string) { lines = append(lines, fmt.Sprintf("  %-11s %s", label, value)) }
	add("game", gameName(d.Game, d.Version))
	hashed := fmt.Sprintf("1 in %d hashed", d.HashEvery)
	if d.OnTrust {
		hashed = "none hashed"
	}
	add("mode", fmt.Sprintf("%q, %s, %s", d.Mode, d.pace(), hashed))
	add("seed", fmt.Sprint(d.Seed))
	add("setup", fmt.Sprintf("%d bytes", len(d.Setup)))
	add("players", fmt.Sprintf("%d: %s", len(d.Seats), d.seatNames()))
	add("recorder", peerName(d.Recorder))
	for _, note := range d.notes() {
		add("note", note)
	}
	add("length", span(d.Frames, d.Rate, d.Elapsed, d.Start, d.StoredStart))
	add("commands", fmt.Sprint(d.Commands))
	add("keyframes", fmt.Sprint(d.Keyframes))
	if d.OnTrust {
		add("snapshots", fmt.Sprint(d.Snapshots))
	}
	if d.Loads > 0 {
		add("loads", fmt.Sprint(d.Loads))
	}
	if d.Network != nil {
		add("network", fmt.Sprintf("%.1f ms round trip, %.1f%% loss", d.Network.RoundTrip, 100*d.Network.Loss))
	}
	for _, e := range d.Events {
		add("event", e.Text)
	}
	if d.MoreEvents > 0 {
		add("event", fmt.Sprintf("and %d more", d.MoreEvents))
	}
	if d.FinalHash != "" {
		add("final hash", d.FinalHash)
	}
	return lines
}
