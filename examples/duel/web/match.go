//go:build js && wasm

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
)

// playMatch plays conn's present match, and returns how it ended. conn stays open.
func playMatch(ctx context.Context, page *page, conn *p2p.Conn, link netsim.Link) (status, error) {
	match, options := conn.Match(), conn.Options()
	game, err := rules.New(match)
	if err != nil {
		return status{}, err
	}
	var transport tandem.Transport = conn
	if link.Delay > 0 || link.Loss > 0 {
		if transport, err = netsim.Wrap(conn, match.Seed, link); err != nil {
			return status{}, err
		}
	}
	s, err := rollback.New(game, rollback.Config{Match: match, Transport: transport, Options: options, Input: page.input})
	if err != nil {
		return status{}, err
	}
	defer s.Close()

	page.report(status{Stage: "playing", Title: "The match is on", Advice: fmt.Sprintf("Win %d rounds.", rules.WinsNeeded)})
	l := newLoop(page, s, game, options)
	if err := l.run(ctx); l.desync != nil || !errors.Is(err, tandem.ErrEnded) {
		return status{}, cmp.Or(l.desync, err)
	}
	return ending(l), nil
}
