//go:build !js

package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/ladder/pool"
)

// usualPlaces is the matches that a ladder's relay takes without --offer.
const usualPlaces = 16

// serveLadder runs until it is stopped, or the ladder refuses it.
func serveLadder(cmd *cobra.Command, args []string, pooled pool.Config, o *offer) error {
	for flag, instead := range map[string]string{
		"token": "the ladder gives one for each match", "deadline": "each mode has its own", "record": "the ladder keeps the recordings", "region": "give --ladder-region",
	} {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s does not go with --ladder: %s", flag, instead)
		}
	}
	if len(args) > 1 {
		return errors.New("a ladder's relay takes only the signal server's URL, and no room")
	}
	if !cmd.Flags().Changed("offer") {
		if err := cmd.Flags().Set("offer", fmt.Sprint(usualPlaces)); err != nil {
			return err
		}
	}
	if err := o.check(cmd.Flags()); err != nil {
		return err
	}
	pooled.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	return pool.Relay(cmd.Context(), pooled, pool.RelayConfig{Signal: args[0], Matches: o.places, Drain: o.drain})
}
