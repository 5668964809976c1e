package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/netsim"
)

type settings struct {
	server, room, name string
	players, seconds   int
	bot                bool
	roundTrip          time.Duration
	lossPercent        float64
	record             string
}

func (s *settings) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("brawl", flag.ContinueOnError)
	flags.StringVar(&s.server, "server", "", "the signal server's `URL`, which for cmd/serve ends in /signal; without one you play against bots")
	flags.StringVar(&s.room, "room", "brawl", "the room's `code`")
	flags.StringVar(&s.name, "name", "", "what the others call you")
	flags.IntVar(&s.players, "players", 2, "offline, how many fight; online, how many a -bot waits for")
	flags.IntVar(&s.seconds, "seconds", 180, "the clock; online, the room's first player sets it")
	flags.BoolVar(&s.bot, "bot", false, "let a bot play for you")
	flags.DurationVar(&s.roundTrip, "rtt", 0, "simulate this round trip, if every player gives it")
	flags.Float64Var(&s.lossPercent, "loss", 0, "lose this `percentage` of the packets that arrive")
	flags.StringVar(&s.record, "record", "", "record each match to this `file`, with a number if it exists")
	flags.SetOutput(io.Discard)
	return flags
}

func parseSettings(arguments []string) (s settings, err error) {
	flags := s.flags()
	switch err = flags.Parse(arguments); {
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("%q is not a flag", flags.Arg(0))
	case s.players < rules.MinPlayers || s.players > rules.MaxPlayers:
		err = fmt.Errorf("-players is %d to %d, not %d", rules.MinPlayers, rules.MaxPlayers, s.players)
	case s.seconds < 1 || s.seconds > rules.MaxSeconds:
		err = fmt.Errorf("-seconds is 1 to %d, not %d", rules.MaxSeconds, s.seconds)
	case s.roundTrip < 0 || s.roundTrip > 2*time.Second:
		err = fmt.Errorf("-rtt is 0 to 2s, not %v", s.roundTrip)
	case !(s.lossPercent >= 0 && s.lossPercent <= 50): // NaN too
		err = fmt.Errorf("-loss is 0 to 50, not %v", s.lossPercent)
	case s.server == "" && s.link() != netsim.Link{}:
		err = errors.New("-rtt and -loss need a -server, or in a page a room")
	default:
		return s, nil
	}
	var usage strings.Builder
	flags.SetOutput(&usage)
	flags.PrintDefaults()
	return s, fmt.Errorf("%w\n\n%s", err, &usage)
}

// link is the simulated way to this player. Each end holds back half of the round trip.
func (s settings) link() netsim.Link {
	return netsim.Link{Delay: s.roundTrip / 2, Loss: s.lossPercent / 100}
}

// queryArguments reads a page's address as flags. One that names a room plays at the page's own server.
func queryArguments(page *url.URL) (arguments []string, err error) {
	query, err := url.ParseQuery(page.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("the page's address: %w", err)
	}
	flags := new(settings).flags()
	for _, key := range slices.Sorted(maps.Keys(query)) {
		switch name, value := strings.ToLower(key), query.Get(key); {
		case flags.Lookup(name) == nil: // shared links pick up keys of their own
		case name == "bot" && value == "":
			arguments = append(arguments, "-bot")
		case name == "room":
			arguments = append(arguments, "-room="+value, "-server="+page.ResolveReference(&url.URL{Path: "signal"}).String())
		default:
			arguments = append(arguments, "-"+name+"="+value)
		}
	}
	return arguments, nil
}
