//go:build js && wasm

package main

import (
	"context"
	"encoding/json"
	"net/url"
	"syscall/js"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/p2p"
)

// page is the object that static/main.js shares with this program.
type page struct {
	host  js.Value
	ticks chan struct{}
}

func openPage() *page {
	p := &page{host: js.Global().Get("duel"), ticks: make(chan struct{}, 1)}
	// Go runs the goroutine that this wakes before it returns to the browser, so
	// the scene is ready when tick returns.
	p.on("tick", func() {
		select {
		case p.ticks <- struct{}{}:
		default:
		}
	})
	return p
}

// on lets the page call handle, which must not block.
func (p *page) on(name string, handle func()) {
	p.host.Set(name, js.FuncOf(func(js.Value, []js.Value) any {
		handle()
		return nil
	}))
}

// untilMoved returns a context that ends with [p2p.ErrReplaced] when a duplicate of this
// tab calls claimSeat. To a session, that would only look as if the rival had gone silent.
func (p *page) untilMoved() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	p.on("moved", func() { cancel(p2p.ErrReplaced) })
	return ctx
}

func (p *page) claimSeat() { p.host.Call("claimSeat") }

func (p *page) setting(name string) string { return p.host.Get(name).String() }

func (p *page) query() url.Values {
	query, _ := url.ParseQuery(p.setting("query")) // the browser has encoded it
	return query
}

func (p *page) input(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
	return rules.Buttons(p.host.Call("takeButtons").Int()).Append(dst)
}

// order is "pause", "leave" or empty.
func (p *page) order() string { return p.host.Call("takeOrder").String() }

func (p *page) invite(relayed bool) { p.host.Call("invite", relayed) }

func (p *page) notify(text string) { p.host.Call("notify", text) }

func (p *page) report(s status) { p.send("report", s) }

func (p *page) show(s scene) { p.send("show", s) }

// send hands over a value as one string, since every call into JavaScript is costly.
func (p *page) send(name string, value any) {
	text, err := json.Marshal(value)
	if err != nil {
		p.notify(err.Error())
		return
	}
	p.host.Call(name, string(text))
}
