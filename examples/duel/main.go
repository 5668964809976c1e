//go:build !js

// Command duel is a two-player fighter in the terminal, played over WebRTC with
// rollback or lockstep. README.md beside this file is its manual.
package main

import (
	"errors"
	"fmt"

	"github.com/gdamore/tcell/v2"
	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/advice"
	"github.com/tandem/tandem/examples/duel/internal/commentary"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/examples/internal/terminal"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/session"
)

func main() {
	play.Main("duel", "A two-player fighter with rollback netcode", joinCommand(), watchCommand(), playCommand(), serveCommand(), demoCommand(), rankedCommand())
}

// newPeer is all that ties the game to Tandem.
func newPeer(settings play.Settings, endless bool, controls controls) play.Peer {
	room := p2p.Config{Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Players: rules.Players}
	if endless {
		room.Setup = []byte(rules.Endless)
	}
	return play.Peer{
		Settings: settings,
		Room:     room,
		Names:    commentary.Names[:],
		NewGame:  rules.New,
		NewSession: func(parts play.Parts) (*session.Session, error) {
			return settings.Start(parts, controls(parts))
		},
		MayMeetLobby: true, // the page's
	}
}

func demoCommand() *cobra.Command {
	settings := play.Settings{Output: "match.rep", Frames: 10 * rules.Rate}
	var demo play.DemoSettings
	command := &cobra.Command{
		Use:   "demo",
		Short: "Play two bots over WebRTC on loopback, then verify the recording",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return newPeer(settings, settings.Frames > 0, botControls).Demo(command.Context(), command.OutOrStdout(), demo)
		},
	}
	settings.AddFlags(command)
	demo.AddFlags(command)
	return command
}

func watchCommand() *cobra.Command {
	var settings play.Settings
	var headless bool
	command := &cobra.Command{
		Use:     "watch URL ROOM",
		Short:   "Watch the fight in a room, from its start or from now",
		Example: "  duel watch ws://127.0.0.1:8080 dojo",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			peer := newPeer(settings, false, func(play.Parts) play.Input { return nil })
			peer.Room.Server, peer.Room.Room, peer.Room.Role = args[0], args[1], p2p.Watching
			if device, noScreen := terminal.Find(headless); noScreen == nil {
				peer = withView(peer, device, new(keyboard))
			}
			return explain(peer.Join(command.Context(), command.OutOrStdout()))
		},
	}
	command.Flags().StringVarP(&settings.Output, "output", "o", "", "record the match to `FILE`")
	command.Flags().BoolVar(&headless, "headless", false, "draw nothing, even in a terminal")
	return command
}

type joinFlags struct {
	play.Settings
	bot, endless, headless bool
	pads                   string
}

func joinCommand() *cobra.Command {
	var join joinFlags
	command := &cobra.Command{
		Use:     "join URL ROOM",
		Short:   "Fight whoever joins the same room at a signal server",
		Example: "  duel join ws://127.0.0.1:8080 dojo -o match.rep",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			peer, err := join.peer()
			if err != nil {
				return err
			}
			peer.Room.Server, peer.Room.Room = args[0], args[1]
			return explain(peer.Join(command.Context(), command.OutOrStdout()))
		},
	}
	join.AddFlags(command)
	flags := command.Flags()
	flags.BoolVar(&join.bot, "bot", false, "let a bot play")
	flags.StringVar(&join.pads, "pads", "", "play this seat's column of the CSV `FILE` to its end; implies --endless")
	flags.BoolVar(&join.endless, "endless", false, "play round after round; both players must give it")
	flags.BoolVar(&join.headless, "headless", false, "draw nothing, even in a terminal")
	command.MarkFlagsMutuallyExclusive("bot", "pads")
	return command
}

func (j joinFlags) peer() (play.Peer, error) {
	device, noScreen := terminal.Find(j.headless)
	keys := new(keyboard)
	controls := keys.controls
	switch {
	case j.bot:
		controls = botControls
	case j.pads != "":
		pads, err := readPads(j.pads, j.Output)
		if err != nil {
			return play.Peer{}, err
		}
		if rows := int64(len(pads)); j.Frames == 0 || j.Frames > rows {
			j.Frames = rows
		}
		controls, j.endless = padControls(pads), true
	case noScreen != nil:
		return play.Peer{}, fmt.Errorf("cannot play by keyboard: %w; give --bot or --pads FILE", noScreen)
	}
	peer := newPeer(j.Settings, j.endless, controls)
	if noScreen == nil {
		peer = withView(peer, device, keys)
	}
	return peer, nil
}

// withView makes peer draw its match on device.
func withView(peer play.Peer, device tcell.Screen, keys *keyboard) play.Peer {
	var options tandem.Options
	newSession := peer.NewSession
	peer.NewSession = func(parts play.Parts) (*session.Session, error) {
		options = parts.Options
		return newSession(parts)
	}
	peer.NewView = func(game tandem.Game, _ *session.Session) (play.View, error) {
		return openView(device, worldOf(game), options, keys)
	}
	return peer
}

// explain puts what happened, and what to do, before an error of joining or playing.
func explain(err error) error {
	words, known := advice.For(err)
	if errors.As(err, new(play.DesyncError)) {
		words, known = advice.For(advice.ErrDesync)
	}
	if !known {
		return err
	}
	if errors.Is(err, p2p.ErrWrongSettings) {
		words.Remedy = "Both players or neither must give --relayed, and likewise --endless, which --pads implies."
	}
	return fmt.Errorf("%s. %s\nDetails: %w", words.Happened, words.Remedy, err)
}

func worldOf(game tandem.Game) *rules.World {
	world, _ := tandem.As[*rules.World](game)
	return world
}
