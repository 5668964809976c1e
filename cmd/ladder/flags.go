//go:build !js

package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/flagenv"
	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/textfile"
	"github.com/tandem/tandem/ladder/server"
)

const variablePrefix = "TANDEM_LADDER_"

// options are the command's flags.
type options struct {
	config server.Config // the fields that a flag sets as it is

	listen, metricsListen         string
	certFile, keyFile             string
	modesFile, signingFile        string
	proxies                       []string
	maxConnections, maxPerAddress int
	drain                         time.Duration
	logLevel                      slog.Level
	logJSON                       bool
}

// register adds the flags that all commands have, and those for serving.
func (o *options) register(common, f *pflag.FlagSet) {
	c := &o.config
	common.SortFlags, f.SortFlags = false, false
	common.StringVar(&c.Database, "database", "ladder.db", "keep all state in this SQLite `FILE`, or at a postgres:// URL")
	common.StringVar(&c.Keys.Server, "server-key", "", "let servers and relays register with this `KEY` (default: one in the database)")
	common.StringVar(&c.Keys.Operator, "operator-key", "", "open the operator's routes to this `KEY` (default: one in the database)")
	common.StringVar(&o.signingFile, "signing-key", "", "sign with the Ed25519 PEM private key in `FILE` (default: one in the database)")

	f.StringVar(&o.listen, "listen", "127.0.0.1:8090", "listen on `ADDR`; port 0 picks a free one")
	f.StringVar(&o.modesFile, "modes", "", "read the modes from `FILE` (default: those that \"ladder modes\" prints)")
	f.StringVar(&o.metricsListen, "metrics-listen", "", "serve /metrics on `ADDR` alone, and not to clients")
	f.StringVar(&o.certFile, "tls-cert", "", "serve TLS with the PEM certificate chain in `FILE`")
	f.StringVar(&o.keyFile, "tls-key", "", "the certificate's private key `FILE`")
	f.StringSliceVar(&o.proxies, "trusted-proxy", nil, "believe X-Forwarded-For from this address or `NETWORK`")
	f.StringSliceVar(&c.SignIn, "sign-in", nil, "allow only these `WAYS` of password, device and steam (default: all)")
	f.Uint32Var(&c.Steam.AppID, "steam-app", 0, "let players sign in with a Steam ticket for the app with this `ID`")
	f.StringVar(&c.Steam.Key, "steam-key", "", "the publisher's Web API `KEY`")
	f.StringVar(&c.Steam.Identity, "steam-identity", "", "the `TEXT` that the game gives GetAuthTicketForWebApi")
	f.StringVar(&c.Steam.URL, "steam-url", "", "ask a stand-in for Valve at `URL`")
	f.Float64Var(&c.RateScale, "rate-scale", 1, "multiply the limits on requests by `N`")
	f.IntVar(&o.maxConnections, "max-connections", 20_000, "most connections; more wait")
	f.IntVar(&o.maxPerAddress, "max-connections-per-address", 1000, "most connections of one address that is neither loopback nor a trusted proxy")
	f.DurationVar(&c.KeepReplays, "keep-replays", 0, "delete recordings at this age, such as 720h (default: never)")
	f.DurationVar(&o.drain, "drain", 10*time.Second, "longest wait, after SIGTERM, for requests to end")
	f.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "log at `LEVEL` debug, info, warn or error")
	f.BoolVar(&o.logJSON, "log-json", false, "log JSON lines")
}

func (o *options) settle(cmd *cobra.Command) (err error) {
	// As from a shell's unset variable, which must not fall back to a default.
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if strings.TrimSpace(f.Value.String()) == "" {
			err = fmt.Errorf("--%s is empty", f.Name)
		}
	})
	if err = cmp.Or(err, flagenv.Fill(cmd.Flags(), variablePrefix)); err != nil {
		return err
	}
	c := &o.config
	if min(o.maxConnections, o.maxPerAddress) < 1 || c.RateScale <= 0 || o.drain < 0 {
		return errors.New("the limits on connections and --rate-scale must be above 0, and --drain not below")
	}
	for _, address := range []*string{&o.listen, &o.metricsListen} {
		*address = strings.TrimSpace(*address)
		if _, err := strconv.ParseUint(*address, 10, 16); err == nil {
			*address = "127.0.0.1:" + *address
		}
	}
	c.Logger, c.PrivateMetrics = httpserve.Logger(cmd.ErrOrStderr(), o.logLevel, o.logJSON), o.metricsListen != ""
	if c.TrustedProxies, err = httpserve.ParseNetworks(o.proxies); err != nil {
		return fmt.Errorf("--trusted-proxy: %w", err)
	}
	for _, name := range flagenv.Unused(variablePrefix, cmd.Root().Flags(), cmd.Root().PersistentFlags()) {
		c.Logger.Warn("a variable is ignored, since there is no such flag", "name", name)
	}
	if o.signingFile == "" {
		return nil
	}
	text, err := textfile.Read(o.signingFile)
	if err == nil {
		c.Keys.Signing, err = ticket.ParsePrivateKey(text)
	}
	if err != nil {
		return fmt.Errorf("--signing-key: %w", err)
	}
	return nil
}

func (o *options) readModes() (err error) {
	if o.modesFile == "" {
		return nil
	}
	if o.config.Modes, err = textfile.Read(o.modesFile); err != nil {
		return fmt.Errorf("--modes: %w", err)
	}
	o.config.Folder = filepath.Dir(o.modesFile)
	return nil
}
