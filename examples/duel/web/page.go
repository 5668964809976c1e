//go:build js && wasm

package main

import (
	"cmp"
	"encoding/json"
	"net/url"
	"reflect"
	"syscall/js"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
)

// page is the object that static/main.js shares with this program.
type page struct {
	host js.Value
	// ticks paces every loop, because a browser slows Go's own timers in a hidden tab.
	ticks    chan struct{}
	reported status
}

// order is something that the player has asked for.
type order struct {
	Kind string // pause, leave, ready, withdraw, decline, say or close
	Text string // to say
}

func openPage() *page {
	p := &page{host: js.Global().Get("duel"), ticks: make(chan struct{}, 1)}
	// Go runs the goroutine that this wakes before it returns to the browser, so
	// the scene is ready when tick returns.
	p.host.Set("tick", js.FuncOf(func(js.Value, []js.Value) any {
		select {
		case p.ticks <- struct{}{}:
		default:
		}
		return nil
	}))
	return p
}

func (p *page) setting(name string) string { return p.host.Get(name).String() }

func (p *page) query() url.Values {
	query, _ := url.ParseQuery(p.setting("query")) // the browser has encoded it
	return query
}

func (p *page) input(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
	return rules.Buttons(p.host.Call("takeButtons").Int()).Append(dst)
}

// orders returns those given since the last call.
func (p *page) orders() []order {
	given := p.host.Call("takeOrders")
	orders := make([]order, given.Length())
	for i := range orders {
		orders[i] = order{Kind: given.Index(i).Get("kind").String(), Text: given.Index(i).Get("text").String()}
	}
	return orders
}

func (p *page) invite(relayed bool) { p.host.Call("invite", relayed) }

func (p *page) notify(text string) { p.host.Call("notify", text) }

func (p *page) hear(from member, text string) {
	p.host.Call("hear", from.Fighter, cmp.Or(from.Name, from.Fighter), text)
}

// giveBack returns a line that could not be sent to the chat's field.
func (p *page) giveBack(text, why string) { p.host.Call("giveBack", text, why) }

// report may be called on every tick, and passes on only a change.
func (p *page) report(s status) {
	if !reflect.DeepEqual(s, p.reported) {
		p.reported = s
		p.send("report", s)
	}
}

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
