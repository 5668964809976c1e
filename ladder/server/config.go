package server

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/netip"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/store"
)

const minKey = 24 // characters

// Config sets up a Server. Its zero value works.
type Config struct {
	// Database is a postgres:// URL, which any number of instances may share, or the name of an
	// SQLite file. Empty means ladder.db.
	Database string
	// Modes is the text of a modes file, whose paths count from Folder. Nil means [DefaultModes].
	// All instances need the same.
	Modes  []byte
	Folder string
	// NewGame re-simulates the matches of a ranked mode on a relay that names no wasm file. It runs in
	// this process, on inputs that players chose, and with no limit on its time or memory.
	NewGame func(tandem.Match) (tandem.Game, error)

	// Keys replace those that the ladder makes and keeps in its database. Each may be left out.
	Keys Keys
	// SignIn lists the ways that players have: "password", "device" and "steam". Nil means all.
	SignIn []string
	// Steam, if its AppID is set, lets players sign in with a Steam ticket.
	Steam Steam

	// TrustedProxies are those whose X-Forwarded-For header is believed.
	TrustedProxies []netip.Prefix
	// RateScale multiplies every limit on requests, but for that on wrong passwords. 0 means 1.
	RateScale float64
	// KeepReplays is the age at which recordings are deleted. 0 means never.
	KeepReplays time.Duration
	// PrivateMetrics leaves /metrics to [Server.Metrics] alone.
	PrivateMetrics bool
	// Logger is told of servers, results, bans and failures. Nil means silence.
	Logger *slog.Logger
}

// Keys are a ladder's secrets.
type Keys struct {
	// Server lets a game server or a relay register, and Operator opens the routes under /operator.
	// Each has at least 24 characters.
	Server, Operator string
	// Signing signs rosters, seat tickets and join tokens. A signal server needs its public half.
	Signing ed25519.PrivateKey
}

// PublicPEM is the public half of Signing, as /keys.pem serves it.
func (k Keys) PublicPEM() []byte {
	der, _ := x509.MarshalPKIXPublicKey(k.Signing.Public()) // which knows Ed25519
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
}

// Steam is a game there.
type Steam struct {
	AppID uint32
	// Key is the publisher's Web API key, and Identity what the game gives GetAuthTicketForWebApi.
	Key, Identity string
	// URL replaces Valve's, https://partner.steam-api.com.
	URL string
}

// DefaultModes returns a modes file for any game server, whose comments explain every setting.
func DefaultModes() []byte { return append([]byte(nil), modes.Default...) }

func (c Config) complete() (Config, error) {
	c.Database, c.RateScale = cmp.Or(strings.TrimSpace(c.Database), "ladder.db"), cmp.Or(c.RateScale, 1)
	c.Keys.Server, c.Keys.Operator = strings.TrimSpace(c.Keys.Server), strings.TrimSpace(c.Keys.Operator)
	c.Steam.Key, c.Steam.Identity, c.Steam.URL = strings.TrimSpace(c.Steam.Key), strings.TrimSpace(c.Steam.Identity), strings.TrimSpace(c.Steam.URL)
	c.SignIn = strings.Fields(strings.ToLower(strings.Join(c.SignIn, " ")))
	for _, way := range c.SignIn {
		if way != store.ByPassword && way != store.ByDevice && (way != store.BySteam || c.Steam.AppID == 0) {
			return c, fmt.Errorf("the ways to sign in are password, device and, with its settings, steam; and not %.20q", way)
		}
	}
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	if c.Modes == nil {
		c.Modes = modes.Default
	}
	unusable := func(key string) bool {
		return key != "" && (len(key) < minKey || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }))
	}
	switch k := c.Keys; {
	case unusable(k.Server) || unusable(k.Operator):
		return c, fmt.Errorf("the server key and the operator key each need at least %d characters of ASCII, without spaces; `openssl rand -hex 32` makes one", minKey)
	case k.Server != "" && k.Server == k.Operator:
		return c, errors.New("the server key and the operator key must differ")
	case k.Signing != nil && len(k.Signing) != ed25519.PrivateKeySize:
		return c, errors.New("the signing key is not an Ed25519 private key")
	case c.Steam != Steam{} && (c.Steam.AppID == 0 || c.Steam.Key == "" || c.Steam.Identity == ""):
		return c, errors.New("signing in with Steam needs the app's id, the publisher's key and an identity")
	case c.Steam.URL != "" && !modes.IsURL(c.Steam.URL, "http", "https"):
		return c, errors.New("the address of Steam is no http or https URL")
	case math.IsNaN(c.RateScale) || c.RateScale < 0.001 || c.RateScale > 1e6:
		return c, fmt.Errorf("the rate scale is %v, and must be from 0.001 to 1,000,000", c.RateScale)
	case c.KeepReplays < 0:
		return c, errors.New("the time to keep replays is negative")
	}
	return c, nil
}

// ReadKeys returns the keys that a Server with this Config has. One must have been started on
// the database, and may be serving it meanwhile.
func ReadKeys(ctx context.Context, cfg Config) (keys Keys, err error) {
	err = visit(ctx, cfg, func(cfg Config, db *store.Store) error {
		keys, err = completeKeys(ctx, db, cfg.Keys)
		return err
	})
	return keys, err
}

// Backup copies the Config's SQLite database to a new file. A ladder may be serving it meanwhile.
func Backup(ctx context.Context, cfg Config, file string) error {
	return visit(ctx, cfg, func(_ Config, db *store.Store) error { return db.Backup(ctx, file) })
}

func visit(ctx context.Context, cfg Config, work func(Config, *store.Store) error) error {
	cfg, err := cfg.complete()
	if err != nil {
		return err
	}
	db, err := store.Visit(ctx, cfg.Database)
	if err != nil {
		return err
	}
	return errors.Join(work(cfg, db), db.Close())
}

func completeKeys(ctx context.Context, db *store.Store, keys Keys) (_ Keys, err error) {
	for name, key := range map[string]*string{"server": &keys.Server, "operator": &keys.Operator} {
		if *key == "" && err == nil {
			*key, err = db.Secret(ctx, name, identity.NewToken())
		}
	}
	if err != nil || keys.Signing != nil {
		return keys, err
	}
	_, fresh, _ := ed25519.GenerateKey(nil)      // never fails
	der, _ := x509.MarshalPKCS8PrivateKey(fresh) // which knows Ed25519
	text, err := db.Secret(ctx, "signing", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	if err == nil {
		keys.Signing, err = ticket.ParsePrivateKey([]byte(text))
	}
	return keys, err
}
