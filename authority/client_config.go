package authority

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/limit"
)

const maxWindow = 2 * tandem.MaxRate

// ClientConfig works with only Match and Transport set.
type ClientConfig struct {
	// Match needs only Game and Version. The rest comes from the server.
	Match     tandem.Match
	Transport tandem.Transport
	// Server is the server's id, which is 0 on a transport made by Listen.
	Server tandem.PeerID
	// Input appends a local player's held controls for frame f to dst, which is empty.
	// From one Started event to the next it is called at most once for each player and frame,
	// in order, and not for frames that the server has passed. Nil means no held input.
	// One Update may call it twice, or not at all: read short taps through an inputbuf.Latch.
	Input func(p tandem.Player, f tandem.Frame, dst []byte) []byte
	// Delay trades a prompt response for shorter predictions. It does not adapt:
	// its lower bound is used, so the zero value is no delay.
	Delay inputbuf.Delay
	// Window is the most frames run past the last snapshot, up to 480. 0 means
	// a second's worth and the gap between snapshots.
	Window int
	// Secret lets a restarted process take its seat back. It needs at least 16
	// random bytes, and never leaves this machine.
	Secret []byte

	// OnSnapshot is called while the game holds the server's state after f frames.
	// It is the place to copy remote objects into a Buffer. f may repeat if the state changes
	// between frames, and fall with a Started event, so use [Buffer.Put].
	OnSnapshot func(f tandem.Frame)
	// Interpolation is how far Viewed stays behind the snapshots that arrive, at
	// most 5 s. 0 adapts to the link, and bridges the loss of one.
	Interpolation time.Duration
	// Position reads from the game where p is, for Correction and the Stats.
	Position func(p tandem.Player) [3]float64

	// InterruptAfter is the silence after which the server is Interrupted. 0 means 500 ms.
	InterruptAfter time.Duration
	// DropAfter is the silence after which the client gives up. 0 means 5 s.
	DropAfter time.Duration
	// ConnectTimeout is how long to wait to be let in. 0 means 10 s.
	ConnectTimeout time.Duration
	// Nonce is as in [tandem.Options].
	Nonce uint64

	// Ticket is for a server that asks for one. It says which seats the client gets.
	Ticket string
	// LocalPlayers is how many seats to ask for. 0 means 1.
	LocalPlayers int
	// Watch asks for none.
	Watch bool
	// Loaded reports whether the level of the last call of newGame is ready. Until it is, the game
	// is left alone. Nil means that it is when newGame returns. Only a server with [Phases] waits for either.
	Loaded func() bool
	// Reconnect is how long to try to get back in, when the server has gone silent, has dropped this
	// client for its silence, or has been suspended. A player needs a Secret or a Ticket for it.
	// 0 means not at all.
	Reconnect time.Duration
}

// complete checks the settings, and returns a copy with the defaults filled in.
func (cfg ClientConfig) complete() (ClientConfig, error) {
	cfg.Ticket = strings.TrimSpace(strings.TrimPrefix(cfg.Ticket, "\ufeff"))
	// Beside these, a hello has under 130 bytes.
	ticketRoom := min(MaxTicket, tandem.MaxPacket-130-len(cfg.Match.Game)-len(cfg.Match.Version))
	if err := cmp.Or(cfg.Delay.Validate(),
		limit.Within("length of the game's name", len(cfg.Match.Game), 0, tandem.MaxName),
		limit.Within("length of the game's version", len(cfg.Match.Version), 0, tandem.MaxName),
		limit.Within("length of the ticket", len(cfg.Ticket), 0, ticketRoom),
		limit.Within("LocalPlayers", cfg.LocalPlayers, 0, tandem.MaxPlayers),
		limit.Within("window", cfg.Window, 0, maxWindow)); err != nil {
		return cfg, err
	}
	switch {
	case cfg.Transport == nil:
		return cfg, errNeedsMore
	case cfg.Transport.Local() == cfg.Server:
		return cfg, fmt.Errorf("the client and the server are both peer %d", cfg.Server)
	case cfg.ConnectTimeout < 0 || cfg.Reconnect < 0:
		return cfg, errors.New("ConnectTimeout and Reconnect must not be negative")
	case cfg.Interpolation < 0 || cfg.Interpolation > 5*time.Second:
		return cfg, fmt.Errorf("an Interpolation of %v is outside the limits of 0 to 5s", cfg.Interpolation)
	case cfg.Watch && cfg.LocalPlayers > 0:
		return cfg, errors.New("a client that is to Watch has no LocalPlayers")
	case cfg.Reconnect > 0 && !cfg.Watch && len(cfg.Secret) == 0 && cfg.Ticket == "":
		return cfg, errors.New("to Reconnect, a player needs a Secret or a Ticket by which the server knows it again")
	}
	if cfg.ConnectTimeout = cmp.Or(cfg.ConnectTimeout, 10*time.Second); !cfg.Watch {
		cfg.LocalPlayers = max(cfg.LocalPlayers, 1)
	}
	return cfg, limit.Secret(cfg.Secret)
}

var errNeedsMore = errors.New("a client needs newGame and a Transport")
