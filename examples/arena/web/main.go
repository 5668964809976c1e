//go:build js && wasm

// Command web is arena in a browser. It runs the client; the scripts under static draw it,
// read the keyboard and keep time.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"syscall/js"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/rtc"
)

// page is the object that static/main.js shares with this program.
type page struct{ js.Value }

func main() {
	p := page{js.Global().Get("arena")}
	err := p.play()
	switch {
	case errors.Is(err, tandem.ErrEnded):
		p.Call("end", "The match has ended for you", "")
	case errors.Is(err, authority.ErrTicket):
		p.Call("end", "This server wants a valid ticket", err.Error())
	default:
		p.Call("end", "You are not in the match", err.Error())
	}
	select {} // the page goes on calling tick
}

func (p page) play() error {
	secret := []byte(p.Get("secret").String())
	conn, err := rtc.Dial(context.Background(), p.Get("server").String(), transport.ClientConfig{Key: transport.Key(p.Get("key").String()), Secret: secret})
	if err != nil {
		return err
	}
	defer conn.Close()
	g, err := guest.New(authority.ClientConfig{
		Transport: conn, Secret: secret, Ticket: p.Get("ticket").String(), Watch: p.Get("watch").Bool(), Reconnect: guest.Patience,
	}, p)
	if err != nil {
		return err
	}
	p.send("begin", walls())
	// The page paces the loop, because a browser slows Go's own timers in a hidden tab.
	ticks := make(chan struct{}, 1)
	p.Set("tick", js.FuncOf(func(js.Value, []js.Value) any {
		select {
		case ticks <- struct{}{}:
		default:
		}
		return nil
	}))
	for last := time.Now(); ; <-ticks {
		if p.Get("leaving").Bool() {
			g.Leave()
		}
		now := time.Now()
		if err := g.Update(now); err != nil {
			return err
		}
		p.send("show", newPicture(g.Scene(now.Sub(last))))
		last = now
	}
}

// Controls reads the keyboard and the mouse. An aim that is no number asks for the nearest fighter.
func (p page) Controls(fighters []rules.Fighter, me tandem.Player) rules.Controls {
	held := p.Call("takeControls")
	controls := rules.Controls{Buttons: rules.Buttons(held.Get("buttons").Int())}
	if aim := held.Get("aim").Float(); !math.IsNaN(aim) {
		controls.Aim = fixed.FromFloat(aim)
	} else if way, found := rules.Nearest(fighters, me); found {
		controls.Aim = way.Angle()
	}
	return controls
}

// send hands over a value as one string, since every call into JavaScript is costly.
func (p page) send(name string, value any) {
	text, _ := json.Marshal(value) // it has only text and finite numbers
	p.Call(name, string(text))
}
