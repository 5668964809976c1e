package replaytool

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/replay"
)

func (t *tool) infoCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "info FILE...",
		Short: "Describe replays without running their games",
		Long: `Describe replays without running their games.

Exit codes; of several files, the lowest that is not 0:
  0  intact, which does not mean verified
  2  bad usage, or a file cannot be read
  3  corrupt
  4  incomplete`,
	}
	return t.withFiles(command, func(paths []string) { t.print(t.examine(paths, describe)) })
}

type description struct {
	outcome
	*contents // nil if not even the header could be read
}

type contents struct {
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
	Frames      tandem.Frame     `json:"frames"`
	Commands    int64            `json:"commands"`
	Keyframes   int64            `json:"keyframes"`
	Network     *network         `json:"network,omitempty"`
	Events      []event          `json:"events"`
	MoreEvents  int64            `json:"more_events,omitempty"`
	FinalHash   string           `json:"final_hash,omitempty"`
}

type network struct {
	RoundTrip float64 `json:"round_trip_ms"`
	Loss      float64 `json:"loss"`
}

type event struct {
	Frame tandem.Frame `json:"frame"`
	Kind  string       `json:"kind"`
	Text  string       `json:"text"`
}

func describe(path string, r io.Reader) result {
	info, err := replay.Inspect(r)
	d := description{outcome: newOutcome(path, err, "intact")}
	match := info.Match
	if match.Rate == 0 {
		return d
	}
	d.contents = &contents{
		Game: match.Game, Version: match.Version, Seed: match.Seed, Rate: match.Rate, Setup: match.Setup,
		Mode: info.Mode, HashEvery: info.HashEvery, Recorder: peerOrNil(info.Recorder),
		Start: info.Start, StoredStart: info.StoredStart, Frames: info.Frames,
		Commands: info.Commands, Keyframes: info.Keyframes, Events: []event{}, MoreEvents: info.MoreEvents,
	}
	for _, peer := range match.Seats {
		d.Seats = append(d.Seats, peerOrNil(peer))
	}
	for _, e := range info.Events {
		d.Events = append(d.Events, event{e.Frame, e.Kind.String(), e.String()})
	}
	if info.NetworkSamples > 0 {
		d.Network = &network{float64(info.RoundTrip) / float64(time.Millisecond), info.Loss}
	}
	if err == nil {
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
	var seats []string
	for _, peer := range d.Seats {
		seats = append(seats, peerName(peer))
	}
	add("game", gameName(d.Game, d.Version))
	add("mode", fmt.Sprintf("%q, %d frames a second, 1 in %d hashed", d.Mode, d.Rate, d.HashEvery))
	add("seed", fmt.Sprint(d.Seed))
	add("setup", fmt.Sprintf("%d bytes", len(d.Setup)))
	add("players", fmt.Sprintf("%d: %s", len(seats), strings.Join(seats, ", ")))
	add("recorder", peerName(d.Recorder))
	add("length", span(d.Frames, d.Rate, d.Start, d.StoredStart))
	add("commands", fmt.Sprint(d.Commands))
	add("keyframes", fmt.Sprint(d.Keyframes))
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
