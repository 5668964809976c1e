package authority

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/authority/internal/predict"
	"github.com/tandem/tandem/authority/internal/scene"
	"github.com/tandem/tandem/authority/internal/timing"
	"github.com/tandem/tandem/authority/internal/uplink"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// mirror is a client's picture of one match. Each welcome makes a new one.
type mirror struct {
	serverwire.Welcome
	standing serverwire.Standing
	deadline serverwire.Deadline // fresher than the standing's, which may have waited behind a snapshot
	world    tandem.Game
	loaded   bool
	window   tandem.Frame

	scenes  *scene.Store
	game    *predict.Game
	effects *predict.Effects
	server  *timing.Server
	pacer   *timing.Pacer
	viewed  *timing.View
	inputs  *uplink.Inputs

	reading   tandem.Frame // of the latest call of Input
	stalledAt tandem.Frame // so that a stalled frame counts once
	scratch   []byte
	played    map[tandem.Player]tandem.Frame // the turn for which orders are on their way
}

// predicts is false for those whose game only ever holds the server's states.
func (v *mirror) predicts() bool { return len(v.Players) > 0 && !v.Turns }

func (c *Client) takeWelcome(welcome serverwire.Welcome) error {
	v := &mirror{Welcome: welcome, played: map[tandem.Player]tandem.Frame{}}
	if old := c.view; old != nil {
		old.effects.CancelAll()
		if !c.dial.welcomed && old.Round == v.Round && sameMatch(&old.Match, &v.Match) { // back after a loss
			v.world = old.world
		}
	}
	if v.world == nil {
		game, err := c.newGame(v.Match.Clone())
		if err == nil && game == nil {
			err = errors.New("got neither a game nor an error")
		}
		if err != nil {
			return fmt.Errorf("making the game: %w", err)
		}
		v.world = game
	}
	rate, seats := pace.Rate(v.Match.Rate), 0
	if v.predicts() {
		seats = len(v.Players)
	}
	v.window = tandem.Frame(cmp.Or(c.cfg.Window, v.Match.Rate+v.SnapshotEvery))
	v.scenes, v.inputs, v.effects = scene.NewStore(len(v.Match.Seats)), uplink.New(rate, seats), predict.NewEffects(rate, c.effect)
	v.server = timing.NewServer(rate, v.Variable)
	v.pacer, v.viewed = timing.NewPacer(v.server, c.stats.Delay), timing.NewView(v.server, v.SnapshotEvery, c.cfg.Interpolation)
	v.game = predict.New(predict.Config{
		Game: v.world, Players: v.Players, SnapshotEvery: v.SnapshotEvery, Newest: &v.scenes.Newest, Inputs: v.inputs, Effects: v.effects,
		OnSnapshot: c.cfg.OnSnapshot, Position: c.cfg.Position,
	})
	c.view, c.dial.welcomed = v, true
	return nil
}

func sameMatch(a, b *tandem.Match) bool {
	return a.Seed == b.Seed && a.Rate == b.Rate && slices.Equal(a.Seats, b.Seats) && slices.Equal(a.Setup, b.Setup)
}

// reconcile gives the game the newest snapshot, once both are there.
func (c *Client) reconcile() error {
	v := c.view
	if !c.dial.welcomed {
		return nil
	}
	if v.loaded = v.loaded || c.cfg.Loaded == nil || c.cfg.Loaded(); !v.loaded || v.scenes.ID == 0 {
		return nil
	}
	starts := !v.game.Started()
	if starts && !c.server.Measured() && c.err == nil { // it could not yet get its input there in time
		return nil
	}
	depth, err := v.game.Reconcile(c.err != nil || c.dial.lost || !v.predicts() || c.Phase() != Playing)
	if err != nil {
		return err
	}
	if starts {
		c.emit(tandem.Started, v.game.Frame(), tandem.NoPeer)
		c.post(serverwire.Request{Wish: serverwire.Loaded})
	}
	if depth >= 0 {
		c.countRollback(depth)
	}
	v.effects.Settle(c.news, v.scenes.Frame, v.scenes.News)
	return nil
}

func (c *Client) countRollback(depth int) {
	s := &c.stats
	s.Rollbacks, s.RolledBackFrames = s.Rollbacks+1, s.RolledBackFrames+int64(depth)
	s.RollbackDepth, s.MaxRollbackDepth = depth, max(s.MaxRollbackDepth, depth)
	for _, move := range c.view.game.Moves() {
		if distance := math.Hypot(math.Hypot(move[0], move[1]), move[2]); distance > 0 {
			s.Corrections, s.TotalCorrection, s.MaxCorrection = s.Corrections+1, s.TotalCorrection+distance, max(s.MaxCorrection, distance)
		}
	}
}

func (c *Client) link() timing.Link {
	roundTrip, jitter := c.server.Present()
	return timing.Link{RoundTrip: roundTrip, Jitter: jitter, Lossy: c.server.Lossy()}
}

// play reads the inputs that are due, and runs their frames as far as the window allows.
func (c *Client) play() error {
	v, s := c.view, &c.view.standing
	if s.Phase != serverwire.Paused {
		s.Left = max(s.Left-c.net.Passed(), 0)
	}
	if s.Phase == v.deadline.Phase && s.Frame == v.server.Frame() {
		s.Left = min(s.Left, v.deadline.Left)
	}
	if !c.dial.welcomed || !v.game.Started() {
		return nil
	}
	defer v.viewed.Advance(c.server.Jitter())
	if !v.predicts() {
		return nil
	}
	granted := v.pacer.Advance(c.link())
	if err := c.sample(granted); err != nil || !v.server.Running() || c.Phase() != Playing {
		return err
	}
	end, windowEnd := v.pacer.Frames(), v.game.Confirmed()+v.window
	if end > windowEnd && end != v.stalledAt || v.pacer.Held() {
		c.stats.Stalls++
	}
	if v.stalledAt = end; v.Variable {
		v.game.Elapsed = v.server.Period()
	}
	v.game.RunTo(min(end, windowEnd))
	v.inputs.Trim(v.game.Confirmed())
	return nil
}

// sample reads the input that lies the delay ahead of the frames just granted. After a stop, some has been read already.
func (c *Client) sample(granted int) (err error) {
	v := c.view
	if granted == 0 {
		return nil
	}
	end := v.pacer.Frames() + tandem.Frame(c.stats.Delay)
	for v.inputs.SkipTo(end - tandem.Frame(granted)); v.inputs.Next() < end; {
		v.reading = v.inputs.Next()
		for seat, p := range v.Players {
			if v.scratch, err = readInput(c.cfg.Input, p, v.reading, v.scratch); err != nil {
				return err
			}
			v.inputs.Add(seat, v.scratch)
		}
	}
	return nil
}

// sendInputs sends a packet if there is fresh input, or a header is due.
func (c *Client) sendInputs() {
	v, p := c.view, &c.packet
	if fresh := c.dial.welcomed && v.inputs.Fresh(); !fresh && !c.server.Due(conn.KeepAlive) {
		return
	}
	p.Loss = uint8(c.server.Loss() * 100)
	send := func() {
		p.Header = c.server.Header()
		c.net.SendSealed(c.server.Address, serverwire.KindInputs, p)
	}
	if !c.dial.welcomed {
		p.Round, p.Scene, p.Runs = 0, 0, nil
		send()
		return
	}
	p.Round, p.Scene = v.Round, v.scenes.ID
	v.inputs.Send(p, int(v.pacer.Margin(c.link())/pace.One)+2, c.net.Now(), c.server, send)
}
