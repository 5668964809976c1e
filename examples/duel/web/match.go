//go:build js && wasm

package main

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/examples/internal/strangers"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
)

// startMatch makes the session of conn's present match.
func startMatch(page *page, conn *p2p.Conn, link netsim.Link) (*bout, error) {
	match, options := conn.Match(), conn.Options()
	options.Conduct = strangers.Conduct
	game, err := rules.New(match)
	if err != nil {
		return nil, err
	}
	var transport tandem.Transport = conn
	if link.Delay > 0 || link.Loss > 0 {
		if transport, err = netsim.Wrap(conn, match.Seed, link); err != nil {
			return nil, err
		}
	}
	s, err := rollback.New(game, rollback.Config{Match: match, Transport: transport, Options: options, Input: page.input})
	if err != nil {
		return nil, err
	}
	return newBout(page, s, game, match, options), nil
}
