//go:build js && wasm

package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"syscall/js"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
)

const maxLagMilliseconds = 2000

// page is the object that static/main.js shares with this program.
type page struct {
	host  js.Value
	ticks chan struct{}
}

func openPage() *page {
	p := &page{host: js.Global().Get("duel"), ticks: make(chan struct{}, 1)}
	// A callback must not block. Go runs the goroutine that this one wakes before
	// it returns to the browser, so the scene is ready when tick returns.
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

func (p *page) lag() (time.Duration, error) {
	typed := p.setting("lag")
	n, err := strconv.Atoi(typed)
	if err != nil || n < 0 || n > maxLagMilliseconds {
		return 0, fmt.Errorf("the link's lag is %.32q, not a number of milliseconds from 0 to %d", typed, maxLagMilliseconds)
	}
	return time.Duration(n) * time.Millisecond, nil
}

func (p *page) relayed() (bool, error) {
	typed := p.setting("relayed")
	if typed != "0" && typed != "1" {
		return false, fmt.Errorf("the link's relayed is %.32q, not 0 or 1", typed)
	}
	return typed == "1", nil
}

func (p *page) input(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
	return rules.Buttons(p.host.Call("takeButtons").Int()).Append(dst)
}

// order is "pause", "leave" or empty.
func (p *page) order() string { return p.host.Call("takeOrder").String() }

func (p *page) report(stage, detail string) { p.host.Call("report", stage, detail) }

func (p *page) notify(text string) { p.host.Call("notify", text) }

// show hands over the scene as one string, since every call into JavaScript is costly.
func (p *page) show(s scene) {
	text, err := json.Marshal(s)
	if err != nil {
		p.notify(err.Error())
		return
	}
	p.host.Call("show", string(text))
}
