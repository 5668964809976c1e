//go:build js && wasm

// Command web is duel in a browser. It joins the room and runs the session; the
// scripts under static draw it, read the keyboard and keep time.
package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

func main() {
	page := openPage()
	if ending, err := play(page); err != nil {
		page.report("failed", err.Error())
	} else {
		page.report("ended", ending)
	}
	select {} // the page goes on calling tick
}

// play returns how the match ended, in the words of the terminal's duel.
func play(page *page) (string, error) {
	lag, err := page.lag()
	if err != nil {
		return "", err
	}
	relayed, err := page.relayed()
	if err != nil {
		return "", err
	}
	conn, err := join(page, relayed)
	if err != nil {
		return "", err
	}
	defer conn.Close()

	match := conn.Match()
	game, err := rules.New(match)
	if err != nil {
		return "", err
	}
	var transport tandem.Transport = conn
	if lag > 0 {
		if transport, err = netsim.Wrap(conn, match.Seed, netsim.Link{Delay: lag}); err != nil {
			return "", err
		}
	}
	s, err := rollback.New(game, rollback.Config{Match: match, Transport: transport, Options: conn.Options(), Input: page.input})
	if err != nil {
		return "", err
	}
	defer s.Close()

	page.report("playing", "connected")
	if err := run(context.Background(), page, s, game); !errors.Is(err, tandem.ErrEnded) {
		return "", err
	}
	return fmt.Sprintf("last frame %d, hash %016x", s.Confirmed()-1, s.Hash()), nil
}

// join lets the player spar with a bot until the room is full.
func join(page *page, relayed bool) (conn *p2p.Conn, err error) {
	joining, done := context.WithCancel(context.Background())
	go func() {
		defer done()
		conn, err = p2p.Join(joining, p2p.Config{
			Server: page.setting("server"), Room: page.setting("room"), Secret: []byte(page.setting("secret")),
			Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Players: rules.Players, Relayed: relayed,
			OnProgress: func(progress p2p.Progress) {
				switch {
				case progress.Stage != p2p.StageWait:
					page.report("joining", progress.Stage.String())
				case relayed && !slices.ContainsFunc(progress.Members, isRelay):
					page.report("waiting", fmt.Sprintf("%d of %d players, and no relay yet", progress.Taken, rules.Players))
				default:
					page.report("waiting", fmt.Sprintf("%d of %d players", progress.Taken, rules.Players))
				}
			},
		})
	}()
	for joining.Err() == nil {
		// Leaving the warm-up only starts it again.
		if err := warmUp(joining, page); err != nil && !errors.Is(err, tandem.ErrEnded) {
			page.notify(err.Error())
			break
		}
	}
	<-joining.Done()
	return conn, err
}

func isRelay(member p2p.Member) bool { return member.Role == p2p.Relaying }

func warmUp(ctx context.Context, page *page) error {
	match := tandem.Match{
		Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Setup: []byte(rules.Endless),
		Seed: uint64(time.Now().UnixNano()), Seats: []tandem.PeerID{0, 0},
	}
	game, err := rules.New(match)
	if err != nil {
		return err
	}
	world, _ := tandem.As[*rules.World](game)
	bot := rules.NewBot(1, match.Seed)
	s, err := rollback.New(game, rollback.Config{
		Match: match,
		Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			if p == 0 {
				return page.input(p, f, dst)
			}
			return bot.Buttons(world).Append(dst)
		},
	})
	if err != nil {
		return err
	}
	defer s.Close()
	return run(ctx, page, s, game)
}

// run is the main loop, until the session or ctx ends. It waits for the page's
// ticks, because a browser slows Go's own timers in a hidden tab.
func run(ctx context.Context, page *page, s *session.Session, game tandem.Game) error {
	world, _ := tandem.As[*rules.World](game)
	var desync error
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-page.ticks:
		}
		if err := steer(s, page.order()); err != nil {
			page.notify(err.Error())
		}
		err := s.Update(time.Now())
		for _, event := range s.Events() {
			if event.Kind != tandem.Started {
				page.notify(event.String())
			}
			if event.Kind == tandem.Desync {
				desync = errors.New(event.String())
			}
		}
		page.show(sceneOf(s, world))
		if err != nil && desync != nil {
			return desync
		} else if err != nil {
			return err
		}
	}
}

func steer(s *session.Session, order string) error {
	switch {
	case order == "leave":
		s.Leave()
	case order == "pause" && s.Paused():
		return s.Resume()
	case order == "pause":
		return s.Pause()
	}
	return nil
}
