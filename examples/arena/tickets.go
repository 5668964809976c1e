//go:build !js

package main

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/examples/internal/play"
)

// These commands do what a game's backend would.

const privateFile, publicFile = "private.pem", "public.pem"

func keysCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keys",
		Short: "Write " + privateFile + ", which signs tickets, and " + publicFile + ", for a server's --ticket-keys",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := writeKeys(); err != nil {
				return err
			}
			fmt.Fprintln(command.OutOrStdout(), "wrote", privateFile, "and", publicFile)
			return nil
		},
	}
}

func writeKeys() error {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	publicBytes, publicErr := x509.MarshalPKIXPublicKey(public)
	privateBytes, privateErr := x509.MarshalPKCS8PrivateKey(private)
	if err := cmp.Or(publicErr, privateErr); err != nil {
		return err
	}
	if err := createPEM(privateFile, "PRIVATE KEY", privateBytes, 0o600); err != nil {
		return err
	}
	if err := createPEM(publicFile, "PUBLIC KEY", publicBytes, 0o644); err != nil {
		return errors.Join(err, os.Remove(privateFile))
	}
	return nil
}

// createPEM never overwrites a key.
func createPEM(path, kind string, key []byte, mode os.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(pem.Encode(file, &pem.Block{Type: kind, Bytes: key}), file.Close())
}

func ticketCommand() *cobra.Command {
	var (
		keyFile, match string
		seat           uint8
		life           time.Duration
		pass           authority.Pass
	)
	command := &cobra.Command{
		Use:     "ticket NAME",
		Short:   "Print a ticket for a player or a spectator",
		Example: "  arena ticket ada --match final --seat 2 >ada.ticket",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if life <= 0 {
				return fmt.Errorf("--valid-for is %v, and must be more than 0", life)
			}
			text, err := play.ReadText(keyFile)
			if err != nil {
				return fmt.Errorf("--private-key: %w (`arena keys` makes one)", err)
			}
			key, err := ticket.ParsePrivateKey(text)
			if err != nil {
				return fmt.Errorf("%s: %w", keyFile, err)
			}
			if pass.Identity = strings.TrimSpace(args[0]); command.Flags().Changed("seat") {
				pass.Players = []tandem.Player{tandem.Player(seat)}
			}
			signed, err := ticket.Sign(key, strings.TrimSpace(match), pass, time.Now().Add(life))
			if err == nil {
				_, err = fmt.Fprintln(command.OutOrStdout(), signed)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&keyFile, "private-key", privateFile, "sign with the key in `FILE`")
	flags.StringVar(&match, "match", "", "the `ID` that the server has as its --match")
	flags.Uint8Var(&seat, "seat", 0, "give seat `N`, counting from 0 (default: any that is free)")
	flags.BoolVar(&pass.Watch, "watch", false, "make the bearer a spectator")
	flags.DurationVar(&life, "valid-for", 12*time.Hour, "how long the bearer can come in, or back")
	_ = command.MarkFlagRequired("match") // which exists
	return command
}
