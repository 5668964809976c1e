//go:build !js

package signal

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"path"
	"slices"
	"strings"
	"time"
)

// Config sets up a Server. Its zero value works.
type Config struct {
	// ICEServers are handed to every client as they are. Without these or TURN,
	// peers reach each other only where no NAT is between them.
	ICEServers []ICEServer
	// TURN runs a STUN and TURN server, or makes credentials for an outside one.
	TURN TURN

	// TokenSecret (HS256, at least 32 bytes) or TokenKey (EdDSA), if set, admit only
	// clients with a JWT that it verifies. [The hosting guide] lists the claims.
	//
	// [The hosting guide]: https://github.com/tandem/tandem/blob/main/docs/hosting.md
	TokenSecret []byte
	TokenKey    ed25519.PublicKey

	// NATS is the URL of a NATS server with JetStream. All servers on it share their
	// rooms and queues. Empty keeps them in memory.
	NATS string
	// AwaitNATS lets [New] succeed while NATS cannot be reached. The server is ready once it can.
	AwaitNATS bool

	// Origins are the web pages that may connect, as patterns such as "*.example.com"
	// or "https://example.com". The server's own host always may. Nil adds pages on loopback.
	Origins []string
	// TrustedProxies are those whose X-Forwarded-For header is believed.
	TrustedProxies []netip.Prefix
	// RelayNetworks are those, besides loopback, from which a relay may offer itself for quick
	// matches. With tokens they do not count, and it needs the claim "relay".
	RelayNetworks []netip.Prefix

	// MaxClients bounds the open connections, and so the rooms. 0 means 10,000.
	MaxClients int
	// MaxClientsPerAddress bounds the connections of one IPv4 address or IPv6 /64, and
	// how many it may open at once; after that it may open two a second.
	// 0 means 128, and no bound for loopback.
	MaxClientsPerAddress int
	// MaxRoomsPerAddress bounds the rooms that one address is in. 0 means 32, and no
	// bound for loopback.
	MaxRoomsPerAddress int

	// RatingWindow is the difference in rating that a quick match accepts at once, and
	// RatingGrowth what each second of waiting adds. 0 means 100 and 25.
	RatingWindow, RatingGrowth int

	// KeepAlive is the time between pings, which keep proxies from closing a
	// waiting client's connection. It is also how long a client may take to
	// answer one or to name its room, and an instance may be silent. 0 means 15 s.
	KeepAlive time.Duration
	// IdleTimeout ends a wait in a room or queue in which nothing has changed for that
	// long. A room whose match has started gets 24 times as long. 0 means 30 minutes.
	IdleTimeout time.Duration

	// Logger is told of joins, departures and refusals. nil means silence.
	Logger *slog.Logger
}

// complete checks c and fills in its defaults, but for those that depend on an address.
func (c Config) complete() (Config, error) {
	switch {
	case min(c.MaxClients, c.MaxClientsPerAddress, c.MaxRoomsPerAddress, c.RatingWindow, c.RatingGrowth) < 0,
		min(c.KeepAlive, c.IdleTimeout, c.TURN.Lifetime) < 0:
		return c, errors.New("a limit or a duration is negative")
	case c.TokenSecret != nil && len(c.TokenSecret) < minTokenSecret:
		return c, fmt.Errorf("the token secret has %d bytes, and needs at least %d", len(c.TokenSecret), minTokenSecret)
	case c.TokenKey != nil && len(c.TokenKey) != ed25519.PublicKeySize:
		return c, errors.New("the token key is not an Ed25519 public key")
	}
	origins := c.Origins
	c.Origins = nil
	if origins == nil {
		origins = []string{"localhost", "localhost:*", "127.0.0.1", "127.0.0.1:*", `\[::1\]`, `\[::1\]:*`}
	}
	for _, origin := range origins {
		origin = strings.TrimSuffix(strings.TrimSpace(origin), "/")
		if _, err := path.Match(origin, ""); err != nil {
			return c, fmt.Errorf("origin %q: %w", origin, err)
		}
		c.Origins = append(c.Origins, origin)
	}
	c.TokenSecret, c.TokenKey, c.TrustedProxies = slices.Clone(c.TokenSecret), slices.Clone(c.TokenKey), slices.Clone(c.TrustedProxies)
	c.RelayNetworks = slices.Clone(c.RelayNetworks)
	c.MaxClients = cmp.Or(c.MaxClients, 10_000)
	c.RatingWindow, c.RatingGrowth = cmp.Or(c.RatingWindow, 100), cmp.Or(c.RatingGrowth, 25)
	c.KeepAlive, c.IdleTimeout = cmp.Or(c.KeepAlive, 15*time.Second), cmp.Or(c.IdleTimeout, 30*time.Minute)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	return c, nil
}
