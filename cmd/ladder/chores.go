//go:build !js

package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem/tandem/ladder/server"
)

func modesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "modes",
		Short: "Print the default modes, with every setting explained",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(server.DefaultModes())
			return err
		},
	}
}

func (o *options) keyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "key server|operator|public",
		Short: "Print the key for the pool, the operator's, or the public one for a signal server",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			which := strings.ToLower(strings.TrimSpace(args[0]))
			if which != "server" && which != "operator" && which != "public" {
				return fmt.Errorf("the keys are server, operator and public, and not %.32q", args[0])
			}
			keys, err := server.ReadKeys(cmd.Context(), o.config)
			if err == nil {
				texts := map[string]string{"server": keys.Server + "\n", "operator": keys.Operator + "\n", "public": string(keys.PublicPEM())}
				_, err = fmt.Fprint(cmd.OutOrStdout(), texts[which])
			}
			return err
		},
	}
}

func (o *options) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the SQLite database to a new file, also while a ladder serves it",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return server.Backup(cmd.Context(), o.config, args[0])
		},
	}
}
