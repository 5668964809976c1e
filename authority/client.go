package authority

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// ClientConfig works with only Match and Transport set.
type ClientConfig struct {
	// Match needs only Game and Version. The rest comes from the server.
	Match     tandem.Match
	Transport tandem.Transport
	// Server is the server's id, which is 0 on a transport made by Listen.
	Server tandem.PeerID
	// Input appends the player's held controls for frame f to dst, which is empty.
	// It is called at most once for each frame, in order, and not for frames that
	// the server has passed. Nil means no held input.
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
	// It is the place to copy remote objects into a [Buffer].
	OnSnapshot func(f tandem.Frame)
	// Interpolation is how far Viewed stays behind the snapshots that arrive, at
	// most 5 s. 0 adapts, and bridges the loss of one.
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
}

// Client plays one seat on a [Server].
type Client struct {
	endpoint
	cfg     ClientConfig
	newGame func(tandem.Match) (tandem.Game, error)
	signer  ed25519.PrivateKey
	server  connection
	seated  bool // a sealed packet has come, which the server sends only to a client with a seat
	leaving bool

	game     tandem.Game // nil until the welcome
	players  []tandem.Player
	received sceneStore
	timing
	prediction

	waiting      []submitted // commands that the server has not acknowledged
	waitingBytes int
	newsCount    uint64 // items of news received
	messages     [][]byte
}

// submitted is a command in the reliable stream.
type submitted struct {
	ticket uint64
	size   int
}

// NewClient asks for a seat, from its first Update on. Once the server has told it
// the match it calls newGame, and with the first snapshot comes a Started event.
// Until then there is nothing to draw.
func NewClient(newGame func(tandem.Match) (tandem.Game, error), cfg ClientConfig) (*Client, error) {
	timeouts, err := newTimeouts(cfg.InterruptAfter, cfg.DropAfter)
	if err = cmp.Or(err, cfg.Delay.Validate(),
		limit.Within("length of the game's name", len(cfg.Match.Game), 0, tandem.MaxName),
		limit.Within("length of the game's version", len(cfg.Match.Version), 0, tandem.MaxName),
		limit.Within("window", cfg.Window, 0, maxWindow)); err != nil {
		return nil, err
	}
	switch {
	case newGame == nil || cfg.Transport == nil:
		return nil, errors.New("a client needs newGame and a Transport")
	case cfg.Transport.Local() == cfg.Server:
		return nil, fmt.Errorf("the client and the server are both peer %d", cfg.Server)
	}
	if err := limit.Secret(cfg.Secret); err != nil {
		return nil, err
	}
	switch {
	case cfg.ConnectTimeout < 0:
		return nil, errors.New("ConnectTimeout must not be negative")
	case cfg.Interpolation < 0 || cfg.Interpolation > 5*time.Second:
		return nil, fmt.Errorf("an Interpolation of %v is outside the limits of 0 to 5s", cfg.Interpolation)
	}
	cfg.ConnectTimeout = cmp.Or(cfg.ConnectTimeout, 10*time.Second)
	c := &Client{endpoint: newEndpoint(cfg.Transport, timeouts), cfg: cfg, newGame: newGame}
	c.server.Address, c.server.owesAck = link.Unkeyed(cfg.Server, 0), true
	c.stats.Delay, _ = cfg.Delay.Bounds()
	c.signer = link.SeatKey("tandem server seat key", cfg.Secret)
	return c, nil
}

// Update reads packets, corrects the game by the newest snapshot, runs the frames
// that are due at now, and sends. It waits for nothing.
//
// An error is final: [tandem.ErrEnded] after Leave or a Finished or ShutDown event;
// [ErrFull], [tandem.ErrRefused] or a [*tandem.MismatchError] when it is not let in;
// [tandem.ErrDropped]; or [tandem.ErrTimeout] if the server is silent.
func (c *Client) Update(now time.Time) error {
	c.begin(now, c.cfg.Nonce)
	c.messages, c.correction, c.stats.RollbackDepth = nil, [3]float64{}, 0
	if c.err == nil {
		if err := c.update(); err != nil {
			c.end(err)
		}
	}
	c.returned = len(c.events)
	return c.err
}

func (c *Client) update() error {
	c.advanceClocks()
	c.receive(c.take)
	if !c.seated {
		return cmp.Or(c.err, c.requestSeat())
	}
	// The last state is loaded even if the end came with it.
	if err := cmp.Or(c.readStream(), c.reconcile(), c.err); err != nil {
		return err
	}
	if c.watchSilence(&c.server, c.frame) {
		if c.leaving {
			return tandem.ErrEnded
		}
		return fmt.Errorf("%w: the server was silent for %v", tandem.ErrTimeout, c.timeouts.drop)
	}
	sampled, err := c.sample()
	if err != nil {
		return err
	}
	c.predict()
	c.moveView()
	for len(c.waiting) > 0 && c.server.Delivered(c.waiting[0].ticket) {
		c.waitingBytes, c.waiting = c.waitingBytes-c.waiting[0].size, c.waiting[1:]
	}
	c.pump(&c.server)
	if sampled > 0 || c.server.due(c.now()) {
		c.sendInputs(sampled)
	}
	return nil
}

func (c *Client) end(err error) {
	c.err = err
	c.cancelEffects(c.frame + maxWindow)
	if c.server.Run() != 0 {
		c.send(c.server.Address, serverwire.KindGoodbye, &serverwire.Goodbye{})
	}
}

// Submit queues a copy of a one-shot command for this client's player, which it
// has from the Started event on. The command is not predicted. It reaches the
// server's Step once, after those submitted before it, or a CommandRefused event
// comes back. With too much waiting it returns [tandem.ErrBusy].
func (c *Client) Submit(p tandem.Player, command []byte) error {
	switch {
	case c.err != nil || c.leaving:
		return cmp.Or(c.err, tandem.ErrEnded)
	case !slices.Contains(c.players, p):
		return notLocal(p)
	}
	if err := checkSubmit(command, len(c.waiting), c.waitingBytes); err != nil {
		return err
	}
	ticket := c.server.Post([]byte{serverwire.TopicCommand}, slices.Clone(command))
	c.waiting, c.waitingBytes = append(c.waiting, submitted{ticket, len(command)}), c.waitingBytes+len(command)
	return nil
}

// Leave begins an orderly exit, which frees the seat. Commands that are waiting
// go first. Go on calling Update until it returns [tandem.ErrEnded].
func (c *Client) Leave() {
	if !c.leaving {
		c.leaving = true
		c.server.Post([]byte{serverwire.TopicLeave}, nil)
	}
}

// Close ends the client at once, with one goodbye, which may be lost. The seat is
// kept for its Secret. Close leaves the transport open, and may be called again.
func (c *Client) Close() error {
	if c.err == nil {
		c.end(tandem.ErrEnded)
	}
	return nil
}

// Frame is the number of frames that the predicted game has run, which is ahead
// of the server's. It is 0 before the start, and falls to the server's at the end.
func (c *Client) Frame() tandem.Frame { return c.frame }

// Confirmed is the number of frames in the newest snapshot. It is never more than Frame.
func (c *Client) Confirmed() tandem.Frame { return c.confirmed }

// Fraction is how far time has moved from the last frame towards the next, from 0 to 1.
func (c *Client) Fraction() float64 { return c.clock.Fraction(c.ticks) }

// Players returns this client's player, or none before it is given a seat.
func (c *Client) Players() []tandem.Player { return c.players }

// Events returns what happened during the last Update, valid until the next. A
// newcomer gets a Joined for each player who is there already.
func (c *Client) Events() []tandem.Event { return c.events }

// Effects returns what became of the game's effects during the last Update, valid
// until the next. Those of the server are all confirmed, in order. One that was
// predicted appears earlier, and is cancelled unless the server has it on that frame.
func (c *Client) Effects() []tandem.EffectEvent { return c.effects }

// Messages returns what came from [Server.Send] during the last Update. They are
// the caller's to keep.
func (c *Client) Messages() [][]byte { return c.messages }

// Correction is how far the last Update's snapshot moved the Config's Position.
// Package smooth hides it.
func (c *Client) Correction() [3]float64 { return c.correction }

// Stats returns the client's figures. Their Peers are valid until the next call.
func (c *Client) Stats() Stats {
	s := &c.stats
	c.net.CountTraffic(&s.Stats)
	s.Speed, s.WaitingCommands, s.WaitingBytes = 1, len(c.waiting), c.waitingBytes
	s.Peers = append(s.Peers[:0], c.server.Stats())
	return *s
}
