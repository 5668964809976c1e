//go:build js && wasm

package main

import (
	"context"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/advice"
	"github.com/tandem/tandem/examples/duel/internal/commentary"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/session"
)

// loop is the main loop of a match or a warm-up.
type loop struct {
	page        *page
	session     *session.Session
	world       *rules.World
	commentator *commentary.Commentator
	warmUp      bool

	left   bool // the player has asked to
	desync error
}

func newLoop(page *page, s *session.Session, game tandem.Game, options tandem.Options) *loop {
	world, _ := tandem.As[*rules.World](game)
	return &loop{page: page, session: s, world: world, commentator: commentary.New(world, options)}
}

// run returns the error with which the session or ctx ends. It waits for the page's
// ticks, because a browser slows Go's own timers in a hidden tab.
func (l *loop) run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-l.page.ticks:
		}
		l.steer(l.page.order())
		now := time.Now()
		err := l.session.Update(now)
		l.commentator.Track(l.session, now)
		if !l.warmUp {
			l.announceEvents()
		}
		l.page.show(sceneOf(l.session, l.world, l.banner()))
		if err != nil {
			return err
		}
	}
}

func (l *loop) steer(order string) {
	var err error
	switch {
	case order == "leave":
		l.left = true
		l.session.Leave()
	case order == "pause" && l.session.Paused():
		err = l.session.Resume()
	case order == "pause":
		err = l.session.Pause()
	}
	if err != nil {
		l.page.notify("The match cannot be paused or resumed just now.")
	}
}

func (l *loop) announceEvents() {
	for _, event := range l.session.Events() {
		if notice := commentary.Notice(event); notice != "" {
			l.page.notify(notice)
		}
		if event.Kind == tandem.Desync {
			l.desync = fmt.Errorf("%w: %v", advice.ErrDesync, event)
		}
	}
}

func (l *loop) banner() commentary.Banner {
	if l.warmUp && l.world.Phase == rules.Ready && !l.session.Paused() {
		return commentary.Banner{Title: "WARM-UP"}
	}
	return l.commentator.Banner()
}
