//go:build js && wasm

package main

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/advice"
	"github.com/tandem/tandem/examples/duel/internal/commentary"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/session"
)

// bout is a match or a warm-up: a [p2p.Session] that also shows itself on the page.
type bout struct {
	page        *page
	session     *session.Session
	world       *rules.World
	commentator *commentary.Commentator
	seats       []tandem.PeerID // at the first frame
	bot         *tandem.Player  // in a warm-up

	leftRival bool // the player has left, and the rival had not
	closed    bool
	desync    error
}

func newBout(page *page, s *session.Session, game tandem.Game, match tandem.Match, options tandem.Options) *bout {
	world, _ := tandem.As[*rules.World](game)
	return &bout{page: page, session: s, world: world, commentator: commentary.New(world, options), seats: match.Seats}
}

func (b *bout) Update(now time.Time) error {
	err := b.session.Update(now)
	b.commentator.Track(b.session, now)
	scene := sceneOf(b.session, b.world, b.commentator.Banner())
	if b.bot == nil {
		b.announceEvents()
	} else {
		scene.Fighters[*b.bot].Name, scene.Local = "WARM-UP BOT", []tandem.Player{1 - *b.bot}
		if b.world.Phase == rules.Ready && !b.session.Paused() {
			scene.Banner = commentary.Banner{Title: "WARM-UP"}
		}
	}
	b.page.show(scene)
	return err
}

func (b *bout) Close() error {
	b.closed = true
	return b.session.Close()
}

// steer does nothing to a bout that is nil or over.
func (b *bout) steer(order order) {
	var err error
	switch {
	case b == nil || b.closed:
	case order.Kind == "leave":
		b.leftRival = !slices.Contains(b.session.Seats(), tandem.NoPeer)
		b.session.Leave()
	case order.Kind == "pause" && b.session.Paused():
		err = b.session.Resume()
	case order.Kind == "pause":
		err = b.session.Pause()
	}
	if errors.Is(err, tandem.ErrNotAllowed) {
		b.page.notify("You have no pauses left in this match.")
	} else if err != nil {
		b.page.notify("The match cannot be paused or resumed just now.")
	}
}

func (b *bout) announceEvents() {
	for _, event := range b.session.Events() {
		if notice := commentary.Notice(event); notice != "" {
			b.page.notify(notice)
		}
		if event.Kind == tandem.Desync {
			b.desync = fmt.Errorf("%w: %v", advice.ErrDesync, event)
		}
	}
}
