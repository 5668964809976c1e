package authority

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// Client plays one or more seats on a [Server], or watches.
type Client struct {
	report
	cfg      ClientConfig
	timeouts timeouts
	newGame  func(tandem.Match) (tandem.Game, error)
	net      *conn.Endpoint

	dial     dial
	server   *conn.Conn
	requests requests
	news     uint64 // items received on this link
	leaving  bool

	view     *mirror // nil until the first welcome
	messages [][]byte
	status   serverwire.Status
	packet   serverwire.Inputs
}

// NewClient asks for a seat, from its first Update on. Once the server has told it
// a match it calls newGame, and with the first snapshot comes a Started event.
// Until then there is nothing to draw. Both happen again for each next match.
func NewClient(newGame func(tandem.Match) (tandem.Game, error), cfg ClientConfig) (*Client, error) {
	timeouts, err := newTimeouts(cfg.InterruptAfter, cfg.DropAfter)
	if err != nil {
		return nil, err
	}
	if cfg, err = cfg.complete(); err != nil {
		return nil, err
	}
	if newGame == nil {
		return nil, errNeedsMore
	}
	c := &Client{cfg: cfg, timeouts: timeouts, newGame: newGame, net: conn.NewEndpoint(cfg.Transport)}
	c.dial = dial{signer: link.SeatKey("tandem server seat key", cfg.Secret), left: cfg.ConnectTimeout}
	c.server = c.net.Open(link.Unkeyed(cfg.Server, 0))
	c.stats.Delay, _ = cfg.Delay.Bounds()
	return c, nil
}

// Update reads packets, corrects the game by the newest snapshot, runs the frames
// that are due at now, and sends. It waits for nothing.
//
// An error is final: [tandem.ErrEnded] after Leave, or when the server ends;
// [ErrFull], [tandem.ErrRefused] or a [*tandem.MismatchError] when it is not let in;
// [tandem.ErrDropped]; or [tandem.ErrTimeout] if the server is silent. The game is given
// whatever the server sends, so its panic is an error too.
func (c *Client) Update(now time.Time) error {
	c.begin()
	c.messages, c.stats.RollbackDepth = nil, 0
	if c.err == nil {
		c.net.Begin(now, c.cfg.Nonce)
		if err := gamecall.Guard(c.update); err != nil {
			c.refuseUnread(0, errLinkBroke)
			c.fail(err)
		}
	}
	return c.end()
}

func (c *Client) update() error {
	c.server.Tick()
	if v := c.view; v != nil {
		v.server.Advance(c.net.Elapsed(), c.net.Hitched())
		clear(v.game.Moves())
	}
	for p := (link.Packet{}); c.err == nil && c.net.Receive(&p); {
		if !c.take(p.From, p.Data, p.At) {
			c.net.Reject()
		}
	}
	if !c.dial.in {
		return cmp.Or(c.err, c.knock())
	}
	before := c.view
	// The last state is loaded even if the end came with it.
	if err := cmp.Or(c.readStream(), c.reconcile(), c.err); err != nil {
		return err
	}
	if c.dial.lost {
		return c.redial()
	}
	if c.view != before { // newGame may have taken long, and the time would be wrong in a packet
		return nil
	}
	if err := c.watchServer(); err != nil {
		return err
	}
	if c.view != nil {
		if err := c.play(); err != nil {
			return err
		}
	}
	c.requests.forget(c.server)
	c.server.Pump()
	c.sendInputs()
	return nil
}

func (c *Client) watchServer() error {
	c.watch(c.server, c.timeouts.interrupt, max(c.Frame(), c.standing().Frame))
	patience := c.timeouts.drop
	if !c.leaving {
		patience = max(patience, c.cfg.Reconnect)
		c.probe()
	}
	switch {
	case c.server.Silent() < patience:
		return nil
	case c.leaving:
		return tandem.ErrEnded
	}
	return fmt.Errorf("%w: the server was silent for %v", tandem.ErrTimeout, patience)
}

func (c *Client) fail(err error) {
	c.err = err
	if c.view != nil {
		c.view.effects.CancelAll()
	}
	c.sayGoodbye()
}

// Close ends the client at once, with one goodbye, which may be lost. The seat is kept
// for its Secret or its ticket. Close leaves the transport open, and may be called again.
func (c *Client) Close() error {
	if c.err == nil {
		c.fail(tandem.ErrEnded)
	}
	return nil
}

// Frame is the number of frames that the predicted game has run, which is ahead of the
// server's. It is 0 before the start, and falls to the server's whenever the match stops.
// A spectator predicts nothing, nor does a player of turns.
func (c *Client) Frame() tandem.Frame {
	if c.view == nil {
		return 0
	}
	return c.view.game.Frame()
}

// Confirmed is the number of frames in the newest snapshot. It is never more than Frame.
func (c *Client) Confirmed() tandem.Frame {
	if c.view == nil {
		return 0
	}
	return c.view.game.Confirmed()
}

// Fraction is how far time has moved from the last frame towards the next, from 0 to 1.
func (c *Client) Fraction() float64 {
	if c.view == nil {
		return 0
	}
	return c.view.pacer.Fraction()
}

// Viewed is the time, in frames run, at which to draw remote objects; see [Buffer.At]. It goes
// back only with a Started event. During Update it is still that of the last drawing.
func (c *Client) Viewed() float64 {
	if c.view == nil {
		return 0
	}
	return float64(c.view.viewed.Position()) / float64(pace.One)
}

// Lag is for Input to put into the controls: how far Viewed lies behind the frame
// that is being read.
func (c *Client) Lag() Lag {
	const unit = pace.One / lagPerFrame
	if c.view == nil {
		return 0
	}
	return Lag(min(max((pace.At(c.view.reading)-c.view.viewed.Position()+unit/2)/unit, 0), math.MaxUint16))
}

// Players returns this client's players: none before it is given its seats, or if it watches.
func (c *Client) Players() []tandem.Player {
	if c.view == nil {
		return nil
	}
	return c.view.Players
}

// Admin reports whether the server takes this client's Pause, Resume, Kick and Configure.
func (c *Client) Admin() bool { return c.view != nil && c.view.Admin }

func (c *Client) standing() *serverwire.Standing {
	if c.view == nil {
		return &serverwire.Standing{}
	}
	return &c.view.standing
}

// Phase is the match's, as far as this client has heard. It is Connecting while it reconnects,
// which is at the latest after a silence of DropAfter.
func (c *Client) Phase() Phase {
	if !c.dial.welcomed || c.cfg.Reconnect > 0 && c.server.Silent() >= c.timeouts.drop {
		return Connecting
	}
	return Phase(c.standing().Phase)
}

// Seats says who has each seat, as far as this client has heard.
func (c *Client) Seats() []Seat { return publicSeats(c.standing().Seats) }

// Ranks is the server's [Server.Ranks], once the match is Over.
func (c *Client) Ranks() []int { return slices.Clone(c.standing().Ranks) }

// TimeLeft is the server's [Server.TimeLeft], less a round trip: orders that are given in it arrive in time.
func (c *Client) TimeLeft() (left time.Duration, limited bool) {
	s := c.standing()
	if !s.Limited {
		return 0, false
	}
	return max(s.Left-c.server.RoundTrip(), 0), true
}

// Events returns what happened during the last Update, valid until the next. A
// newcomer gets a Joined for each player who is there already.
func (c *Client) Events() []tandem.Event { return c.events }

// Effects returns what became of the game's effects during the last Update, valid until the
// next. Those of the server are all confirmed, in order. One that was predicted appears earlier,
// and is cancelled unless the server has it within 100 ms of that frame, or as much later as this
// client's input came. It keeps the frame with which it appeared.
func (c *Client) Effects() []tandem.EffectEvent { return c.effects }

// Messages returns what came from [Server.Send] during the last Update. They are
// the caller's to keep.
func (c *Client) Messages() [][]byte { return c.messages }

// Correction is how far the last Update's snapshot moved the Config's Position of the first
// local player. Package smooth hides it.
func (c *Client) Correction() (move [3]float64) {
	if players := c.Players(); len(players) > 0 {
		move = c.CorrectionOf(players[0])
	}
	return move
}

// CorrectionOf is Correction for any local player.
func (c *Client) CorrectionOf(p tandem.Player) (move [3]float64) {
	if i := slices.Index(c.Players(), p); i >= 0 && c.err == nil {
		move = c.view.game.Moves()[i]
	}
	return move
}

// Stats returns the client's figures. Their Peers are valid until the next call.
func (c *Client) Stats() Stats {
	s := &c.stats
	c.net.CountTraffic(&s.Stats)
	s.Speed, s.WaitingCommands, s.WaitingBytes = 1, len(c.requests.waiting), c.requests.size
	if c.view != nil {
		s.Speed = c.view.server.Speed()
	}
	s.Peers = append(s.Peers[:0], c.server.Stats())
	return *s
}
