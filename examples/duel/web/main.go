//go:build js && wasm

// Command web is duel in a browser. It joins the room and runs the session; the
// scripts under static draw it, read the keyboard and keep time.
package main

import (
	"context"

	"github.com/tandem/tandem/examples/duel/internal/address"
)

func main() {
	page := openPage()
	ctx := page.untilMoved()
	ended, err := visit(ctx, page)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		page.report(failure(err))
	} else {
		page.report(ended)
	}
	select {} // the page goes on calling tick
}

// visit is a stay in the room: joining it, one match, and leaving it.
func visit(ctx context.Context, page *page) (status, error) {
	settings, err := address.Parse(page.query())
	if err != nil {
		return status{}, err
	}
	page.invite(settings.Relayed)
	conn, err := join(ctx, page, settings.Relayed)
	if err != nil {
		return status{}, err
	}
	defer conn.Close()
	return playMatch(ctx, page, conn, settings.Link)
}
