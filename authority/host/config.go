//go:build !js

package host

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/textfile"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
)

const defaultListen = "127.0.0.1:7777"

// Config needs New, Server.Match and Key. Its functions, and those of Server, are called one at a
// time by Listen and Run. The match waits for them.
type Config struct {
	// New makes the game of each match in its starting state. The functions of Server
	// are always about the last game that it made.
	New func(tandem.Match) (tandem.Game, error)
	// Server has the first match and the game's settings. Its Record and From are the host's to set.
	// With a Transport, which stays the caller's to close, the host opens no port for players.
	Server authority.ServerConfig
	// AfterUpdate follows each Update, the last one too. It may call any of the server's
	// methods but Update, Close and Next.
	AfterUpdate func(*authority.Server)
	// Over gets each finished match, and after a crash it may get one again. Clients hear nothing
	// until it returns, so give a slow report a goroutine, and wait for that after Run.
	Over func(Result)
	// Next is asked for another match when the time for results runs out, unless the host is
	// draining. It needs Server.Phases or Server.Turns. Nil, or false, ends Run.
	Next func(last Result) (next tandem.Match, wanted bool)
	// Page serves all paths of WebListen but /rtc.
	Page http.Handler
	// OnDemand leaves the host idle, and its matches to [Host.Play]. Package ladder/pool uses it.
	OnDemand bool

	// The rest is the operator's, and has flags. An address is HOST:PORT, or only a port, which
	// means loopback. Port 0 picks a free one.

	// Listen is the address for UDP and TCP. Empty means 127.0.0.1:7777.
	Listen string
	// Key is the match key. Give clients its ForClients.
	Key transport.Key
	// WebListen, if set, lets browsers in. It is the HTTP address of Page, and of /rtc for their offers.
	WebListen string
	// WebRTC goes with WebListen.
	WebRTC multi.WebRTC
	// MetricsListen, if set, is the HTTP address of /healthz, /readyz and /metrics. It may be WebListen.
	MetricsListen string
	// TicketKeys names a file of public keys in PEM form. Every client then needs a ticket for MatchID.
	TicketKeys string
	// MatchID is the backend's name for the match, and for any next ones. A save is resumed only under its own.
	MatchID string
	// Record names the file for a match's replay. If match.rep exists, match-2.rep is next.
	Record string
	// Save names the file in which an unfinished match is kept, and from which it is resumed.
	Save string
	// Drain is the longest that a drain waits for the match to end. 0 means not at all.
	Drain time.Duration
	// Agones tells the sidecar at $AGONES_SDK_HTTP_PORT when the server is ready, healthy and done.
	// The match begins only once the server has been allocated.
	Agones bool
	// Logger gets the events. The match never waits for it. Nil logs nothing.
	Logger *slog.Logger
}

// Result is how a match ended.
type Result struct {
	Match  tandem.Match
	Frames tandem.Frame
	Ranks  []int // see [authority.Server.Ranks]
	Seats  []authority.Seat
	Replay string // its file, if any, which is complete once Run has returned
}

// complete checks the settings, and returns a copy with the defaults and the ticket keys filled in.
func (c Config) complete() (Config, error) {
	for _, text := range []*string{&c.Listen, &c.WebListen, &c.MetricsListen, &c.MatchID} {
		*text = strings.TrimSpace(*text)
	}
	c.Listen, c.Logger = cmp.Or(c.Listen, defaultListen), cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	if err := cmp.Or(c.checkGame(), c.checkSettings()); err != nil || c.TicketKeys == "" {
		return c, err
	}
	checker, err := readChecker(c.TicketKeys, c.MatchID)
	if err != nil {
		return c, fmt.Errorf("the ticket keys: %w", err)
	}
	c.Server.Tickets = checker.Check
	return c, nil
}

func (c *Config) checkGame() error {
	switch s := &c.Server; {
	case c.New == nil:
		return errors.New("a host needs New, to make the game")
	case s.Record != nil || s.From != nil:
		return errors.New("a host sets its server's Record and From; name files in its own Record and Save")
	case c.Next != nil && s.Phases == nil && s.Turns == nil:
		return errors.New("a Next match needs the server's Phases")
	}
	return c.Server.Match.Validate()
}

func (c *Config) checkSettings() error {
	switch ownTransport := c.Server.Transport != nil; {
	case c.Key == "" && !ownTransport:
		return errNoKey
	case c.WebListen != "" && ownTransport:
		return errors.New("browsers (--web-listen) cannot join a server that has a transport of its own")
	case c.WebListen == "" && (c.WebRTC.Port != 0 || c.WebRTC.PublicIP != "" || len(c.WebRTC.Origins) > 0):
		return errors.New("the settings of WebRTC need an address for its offers (--web-listen)")
	case c.TicketKeys != "" && c.MatchID == "":
		return errors.New("tickets need the match's id (--match)")
	case c.TicketKeys != "" && c.Server.Tickets != nil:
		return errors.New("this game checks tickets itself, and takes no keys for them (--ticket-keys)")
	case c.Save != "" && c.Record != "" && absolute(c.Save) == absolute(c.Record):
		return fmt.Errorf("%s cannot be both the save and the recording", c.Save)
	case c.OnDemand && (c.Save != "" || c.TicketKeys != "" || c.MatchID != "" || c.Next != nil):
		return errors.New("a server that is given its matches has no --save, --ticket-keys, --match or Next")
	case c.Drain < 0:
		return fmt.Errorf("the drain is %v, and must not be negative", c.Drain)
	}
	return nil
}

var errNoKey = errors.New("a server needs a key (--key-file or --key); `openssl rand -hex 32` makes one")

func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

func readChecker(file, match string) (*ticket.Checker, error) {
	text, err := textfile.Read(file)
	if err != nil {
		return nil, err
	}
	keys, err := ticket.ParsePublicKeys(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return ticket.NewChecker(match, keys...)
}
