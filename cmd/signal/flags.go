//go:build !js

package main

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/spf13/pflag"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/textfile"
	"github.com/tandem/tandem/signal"
)

// options are the command's flags.
type options struct {
	config signal.Config // the fields that a flag sets as it is

	listen, metricsListen  string
	certFile, keyFile      string
	drain                  time.Duration
	logLevel               slog.Level
	logJSON                bool
	stun, proxies, allowed []string
	relays                 []string
	tokenSecret, tokenKey  string
}

func (o *options) register(f *pflag.FlagSet) {
	c, turn := &o.config, &o.config.TURN
	f.SortFlags = false
	f.StringVar(&o.listen, "listen", "127.0.0.1:8080", "listen on `ADDR`; port 0 picks a free one")
	f.StringVar(&o.metricsListen, "metrics-listen", "", "serve /metrics on `ADDR` alone, and not to clients")
	f.StringVar(&o.certFile, "tls-cert", "", "serve TLS with the PEM certificate chain in `FILE`")
	f.StringVar(&o.keyFile, "tls-key", "", "the certificate's private key `FILE`")
	f.StringSliceVar(&o.proxies, "trusted-proxy", nil, "believe X-Forwarded-For from this address or `NETWORK`")
	f.StringSliceVar(&c.Origins, "origin", nil, "let web pages at `PATTERN` connect, such as *.example.com (default: own host and loopback)")
	f.StringVar(&c.NATS, "nats", "", "share rooms and queues through the NATS server at `URL`")
	f.StringVar(&o.tokenSecret, "token-secret", "", "require HS256 join tokens signed with `SECRET`")
	f.StringVar(&o.tokenKey, "token-key", "", "require EdDSA join tokens that the PEM public key in `FILE` verifies")

	f.StringSliceVar(&o.stun, "stun", nil, "hand clients the STUN server at `URL`, such as stun:stun.example.com:3478")
	f.StringVar(&turn.Listen, "turn-listen", "", "run STUN and TURN on the UDP `ADDR`, such as :3478")
	f.TextVar(&turn.PublicIP, "public-ip", netip.Addr{}, "the `IP` at which clients reach --turn-listen")
	f.StringSliceVar(&turn.URLs, "turn-url", nil, "hand clients logins for the outside TURN server at `URL`")
	f.StringVar(&turn.Secret, "turn-secret", "", "sign TURN logins with `SECRET`")
	f.DurationVar(&turn.Lifetime, "turn-lifetime", 24*time.Hour, "how long a TURN login lasts")
	f.Uint16Var(&turn.MinPort, "turn-min-port", 0, "lowest relay `PORT`")
	f.Uint16Var(&turn.MaxPort, "turn-max-port", 0, "highest relay `PORT`")
	f.IntVar(&turn.MaxAllocations, "turn-max-allocations", 4096, "most relayed links")
	f.IntVar(&turn.MaxPerUser, "turn-max-per-user", 64, "most relayed links of one token subject or address")
	f.IntVar(&turn.BytesPerSecond, "turn-bytes-per-second", 1<<20, "most traffic of one relayed link")
	f.StringSliceVar(&o.allowed, "turn-allow", nil, "relay to this address or `NETWORK` although it is not public")

	f.IntVar(&c.MaxClients, "max-clients", 10_000, "most connections")
	f.IntVar(&c.MaxClientsPerAddress, "max-clients-per-address", 0, "most connections of one address (default 128; loopback has no limit)")
	f.IntVar(&c.MaxRoomsPerAddress, "max-rooms-per-address", 0, "most rooms of one address (default 32; loopback has no limit)")
	f.IntVar(&c.RatingWindow, "rating-window", 100, "difference in rating that a quick match accepts at once")
	f.IntVar(&c.RatingGrowth, "rating-growth", 25, "what each second of waiting adds to it")
	f.StringSliceVar(&o.relays, "relay-from", nil, "without tokens, let relays at this address or `NETWORK` offer themselves for quick matches (loopback always may)")
	f.DurationVar(&c.KeepAlive, "keep-alive", 15*time.Second, "time between pings")
	f.DurationVar(&c.IdleTimeout, "idle-timeout", 30*time.Minute, "end a wait in which nothing has changed for this long")
	f.DurationVar(&o.drain, "drain", 25*time.Second, "longest wait, after SIGTERM, for negotiations and relayed matches to end")
	f.TextVar(&o.logLevel, "log-level", slog.LevelInfo, "log at `LEVEL` debug, info, warn or error")
	f.BoolVar(&o.logJSON, "log-json", false, "log JSON lines")
}

func (o *options) serverConfig(log io.Writer) (c signal.Config, err error) {
	c = o.config
	c.AwaitNATS = true
	c.Logger = httpserve.Logger(log, o.logLevel, o.logJSON)
	c.TURN.URLs = trimmed(c.TURN.URLs)
	if len(trimmed(o.stun)) > 0 {
		c.ICEServers = []signal.ICEServer{{URLs: trimmed(o.stun)}}
	}
	if o.tokenSecret != "" {
		c.TokenSecret = []byte(o.tokenSecret)
	}
	if o.tokenKey != "" {
		c.TokenKey, err = readKey(o.tokenKey)
		if err != nil {
			return c, fmt.Errorf("--token-key: %w", err)
		}
	}
	c.TrustedProxies, err = httpserve.ParseNetworks(o.proxies)
	if err != nil {
		return c, fmt.Errorf("--trusted-proxy: %w", err)
	}
	c.RelayNetworks, err = httpserve.ParseNetworks(o.relays)
	if err != nil {
		return c, fmt.Errorf("--relay-from: %w", err)
	}
	c.TURN.AllowPeers, err = httpserve.ParseNetworks(o.allowed)
	if err != nil {
		return c, fmt.Errorf("--turn-allow: %w", err)
	}
	return c, nil
}

func readKey(file string) (ed25519.PublicKey, error) {
	data, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	key, err := jwt.ParseEdPublicKeyFromPEM(data)
	if err != nil {
		return nil, fmt.Errorf("%s holds no Ed25519 public key in PEM form, which begins with BEGIN PUBLIC KEY", file)
	}
	return key.(ed25519.PublicKey), nil
}

func trimmed(list []string) []string { return strings.Fields(strings.Join(list, " ")) }
