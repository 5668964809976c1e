package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/smooth"
)

// rollbackWindow is longer than the default, since a Step is cheap and a stall stops four people.
const rollbackWindow = 15

// match is a session, with all that the front end keeps about it. None of that reaches the rules.
type match struct {
	*rollback.Session
	world     *rules.World
	looks     []look // by seat
	latch     inputbuf.Latch[rules.Buttons]
	scene     smooth.Scene[int]
	effects   effects
	overlay   overlay
	recording io.WriteCloser // or nil
	updatedAt time.Time
}

// startMatch completes a config that says where the match is played.
func (a *app) startMatch(config rollback.Config, profiles []p2p.Profile) (p2p.Session, error) {
	game, err := rules.New(config.Match)
	if err != nil {
		return nil, err
	}
	m := &match{looks: looksOf(profiles)}
	m.world, _ = tandem.As[*rules.World](game)
	m.scene = smooth.Scene[int]{Places: m.places, Snap: 150}

	var bots [rules.MaxPlayers]*rules.Bot
	for p := range bots {
		if a.settings.bot || config.Transport == nil && p > 0 {
			bots[p] = rules.NewBot(config.Match.Seed, tandem.Player(p))
		}
	}
	config.Input = func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
		if bots[p] != nil {
			return append(dst, byte(bots[p].Play(m.world)))
		}
		return append(dst, byte(m.latch.Read()))
	}
	config.BeforeRollback, config.AfterRollback = m.scene.BeforeRollback, m.scene.AfterRollback
	config.Window = rollbackWindow
	config.Delay = inputbuf.Adaptive(0, 6)   // with more, a fighter feels heavy
	config.EffectTolerance = 3               // a hit that a rollback moves a little is still the same spark
	config.ConnectTimeout = 30 * time.Second // a busy browser can be slow to answer
	config.Conduct = tandem.Conduct{Kick: tandem.Nobody, Pause: tandem.Nobody, Finish: tandem.Nobody}
	if a.settings.record != "" {
		if m.recording, err = createRecording(a.settings.record); err != nil {
			a.cannotRecord = true
			return nil, fmt.Errorf("-record: %w", err)
		}
		config.Record = m.recording
	}
	if m.Session, err = rollback.New(game, config); err != nil {
		return nil, errors.Join(err, m.closeRecording())
	}
	a.match = m
	return m, nil
}

// hold passes buttons on to the frames. A key that is tapped before each of two Updates is down
// in both, so a fresh press needs a release before it.
func (m *match) hold(down, fresh rules.Buttons) {
	m.latch.Hold(down &^ fresh)
	m.latch.Hold(down)
}

// Update takes in what the session reports, which lasts only until its next Update. Draw could miss it.
func (m *match) Update(now time.Time) error {
	err := m.Session.Update(now)
	elapsed := now.Sub(m.updatedAt)
	m.updatedAt = now
	m.scene.Advance(elapsed)
	m.effects.update(elapsed, m.Effects())
	m.overlay.update(now, m.Session)
	for _, event := range m.Events() {
		log.Print(event)
	}
	for _, effect := range m.Effects() {
		if effect.Kind == rules.KnockedOut && effect.Status == tandem.EffectConfirmed {
			log.Printf("frame %d: knocked out: player %d", effect.Frame, effect.ID)
		}
	}
	return err
}

// Close is called by the room, however the match has ended.
func (m *match) Close() error {
	err := errors.Join(m.Session.Close(), m.closeRecording())
	ending, stats := m.Ending(), m.Stats()
	log.Printf("match %s: %d frames, hash %016x; %d rollbacks, at most %d deep; %d stalls",
		ending.Kind, ending.Frames, ending.Hash, stats.Rollbacks, stats.MaxRollbackDepth, stats.Stalls)
	return err
}

func (m *match) closeRecording() error {
	if m.recording == nil {
		return nil
	}
	return m.recording.Close()
}

// places tells the scene what a rollback may move.
func (m *match) places(yield func(int, [3]float64) bool) {
	for p, f := range m.world.Fighters {
		if f.OnStage() && !yield(p, [3]float64{f.Pos.X.Float64(), f.Pos.Y.Float64()}) {
			return
		}
	}
}
