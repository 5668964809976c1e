//go:build !js

// Command skirmish is a real-time strategy game for 2 to 8 players in the
// terminal, played in lockstep over WebRTC. README.md beside this file is its manual.
package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/examples/skirmish/rules"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/session"
)

func main() {
	play.Main("skirmish", "A real-time strategy game with lockstep netcode", joinCommand(), demoCommand())
}

// options are what join and demo share.
type options struct {
	play.Settings
	players int
	setup   rules.Setup
	bot     bool
}

func (o *options) addFlags(command *cobra.Command) {
	o.Mode = play.Lockstep
	o.AddFlags(command)
	flags := command.Flags()
	flags.IntVar(&o.players, "players", o.players, "play with `N` players, from 2 to 8")
	flags.IntVar(&o.setup.Army, "army", o.setup.Army, "give each player `N` fighters to start with; 0 is the game's default")
	flags.IntVar(&o.setup.Size, "size", 0, "make the map `N` tiles across; 0 suits the armies")
	flags.IntVar(&o.setup.Walls, "walls", 0, "cross the map with `N` walls each way, up to 4")
	flags.IntVar(&o.setup.Seconds, "seconds", 0, "decide the match by worth after `N` seconds; 0 is ten minutes")
}

// peer is all that ties the game to Tandem.
func (o options) peer() (play.Peer, error) {
	if o.players < rules.MinPlayers || o.players > rules.MaxPlayers {
		return play.Peer{}, &tandem.LimitError{What: "--players", Got: o.players, Min: rules.MinPlayers, Max: rules.MaxPlayers}
	}
	if _, err := rules.ParseSetup(o.setup.Bytes()); err != nil {
		return play.Peer{}, err
	}
	peer := play.Peer{
		Settings: o.Settings,
		Room:     p2p.Config{Game: rules.Name, Version: rules.Version, Rate: rules.Rate, Players: o.players, Setup: o.setup.Bytes()},
		NewGame:  rules.New,
		// A person holds no controls: the view submits commands.
		NewSession: func(parts play.Parts) (*session.Session, error) { return o.Start(parts, nil) },
		Outcome:    func(game tandem.Game) string { return outcome(worldOf(game)) },
	}
	if o.bot {
		peer.NewSession = o.startBot
	}
	return peer, nil
}

// startBot lets a bot think in Input, which is called once for each frame.
func (o options) startBot(parts play.Parts) (s *session.Session, err error) {
	var orders func() [][]byte // made once the seat is known
	s, err = o.Start(parts, func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
		if orders == nil {
			bot, world := rules.NewBot(p, parts.Match.Seed), worldOf(parts.Game)
			orders = func() [][]byte { return bot.Commands(world) }
		}
		if s.Paused() {
			return dst
		}
		for _, command := range orders() {
			_ = s.Submit(p, command) // if it is refused, the bot's next look finds the work undone
		}
		return dst
	})
	return s, err
}

func demoCommand() *cobra.Command {
	demo := options{
		Settings: play.Settings{Output: "match.rep", Frames: 15 * rules.Rate},
		players:  rules.MaxPlayers, setup: rules.Setup{Army: 24}, bot: true,
	}
	var relay play.DemoSettings
	command := &cobra.Command{
		Use:   "demo",
		Short: "Play eight bots over WebRTC on loopback, then verify the recording",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			peer, err := demo.peer()
			if err != nil {
				return err
			}
			return peer.Demo(command.Context(), command.OutOrStdout(), relay)
		},
	}
	demo.addFlags(command)
	relay.AddFlags(command)
	return command
}

func joinCommand() *cobra.Command {
	join, headless := options{players: rules.MinPlayers}, false
	command := &cobra.Command{
		Use:     "join URL ROOM",
		Short:   "Play whoever joins the same room at a signal server",
		Example: "  skirmish join ws://127.0.0.1:8080 valley --players 4 -o match.rep",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			peer, err := join.peer()
			if err != nil {
				return err
			}
			if device, noScreen := terminal.Find(headless); noScreen == nil {
				peer.NewView = func(game tandem.Game, s *session.Session) (play.View, error) {
					return openView(device, worldOf(game), s)
				}
			} else if !join.bot {
				return fmt.Errorf("cannot play by keyboard: %w; give --bot", noScreen)
			}
			peer.Room.Server, peer.Room.Room = args[0], args[1]
			if err = peer.Join(command.Context(), command.OutOrStdout()); errors.Is(err, p2p.ErrWrongSettings) {
				return fmt.Errorf("%w (all must give the same --players, --army, --size, --walls, --seconds and --relayed)", err)
			}
			return err
		},
	}
	join.addFlags(command)
	command.Flags().BoolVar(&join.bot, "bot", false, "let a bot play")
	command.Flags().BoolVar(&headless, "headless", false, "draw nothing, even in a terminal")
	return command
}

func worldOf(game tandem.Game) *rules.World {
	world, _ := tandem.As[*rules.World](game)
	return world
}

func outcome(w *rules.World) string {
	switch {
	case !w.Ended:
		return fmt.Sprintf("undecided, with %d units on the map", w.Units.Len())
	case w.Winner == rules.Nobody:
		return "a draw"
	default:
		return fmt.Sprintf("%s (player %d) wins", sides[w.Winner].name, w.Winner)
	}
}
