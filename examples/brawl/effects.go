package main

import (
	"math"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/brawl/rules"
)

const (
	burstTime  = 400 * time.Millisecond
	bannerTime = time.Second
	shakeTime  = 300 * time.Millisecond
)

// effects shows what Step has emitted. A burst starts on a guess, since it can be taken back.
// The banner and the shake of a knockout cannot, and wait until it is confirmed.
type effects struct {
	bursts     []burst
	fallen     int32 // the player on the banner
	bannerLeft time.Duration
}

type burst struct {
	tandem.EffectEvent
	age time.Duration
}

func (e *effects) update(elapsed time.Duration, events []tandem.EffectEvent) {
	e.bannerLeft = max(e.bannerLeft-elapsed, 0)
	for i := range e.bursts {
		e.bursts[i].age += elapsed
	}
	e.bursts = slices.DeleteFunc(e.bursts, func(b burst) bool { return b.age >= burstTime })

	for _, event := range events {
		switch event.Status {
		case tandem.EffectAppeared:
			e.bursts = append(e.bursts, burst{EffectEvent: event})
		case tandem.EffectCancelled:
			e.bursts = slices.DeleteFunc(e.bursts, func(b burst) bool {
				return b.Frame == event.Frame && b.Kind == event.Kind && b.ID == event.ID
			})
		case tandem.EffectConfirmed:
			if event.Kind == rules.KnockedOut {
				e.fallen, e.bannerLeft = event.ID, bannerTime
			}
		}
	}
}

func (e *effects) shake() point {
	left := max(e.bannerLeft-(bannerTime-shakeTime), 0).Seconds()
	return point{}.toward(left*90, left*25)
}

func (e *effects) draw(c *canvas, looks []look) {
	for _, b := range e.bursts {
		if int(b.ID) >= len(looks) { // only a forged state has such a fighter
			continue
		}
		centre, ink, reach := point{float64(b.Args[0]), float64(b.Args[1])}, looks[b.ID].ink, 16.0
		switch b.Kind {
		case rules.Jumped:
			ink = grey
		case rules.Hit:
			ink, reach = white, 30+3*float64(b.Args[2])
		case rules.KnockedOut:
			reach = 320
		}
		progress := b.age.Seconds() / burstTime.Seconds()
		spread := reach * math.Sqrt(progress)
		for ray := range 10 {
			angle := float64(ray)*math.Pi/5 + float64(b.Frame)
			c.fill(faded(ink, 1-progress), 1+reach/50, centre.toward(angle, 0.6*spread), centre.toward(angle, spread+1))
		}
	}
	if e.bannerLeft > 0 && int(e.fallen) < len(looks) {
		c.centred(looks[e.fallen].ink, 26, point{0, 52}, "K.O. "+looks[e.fallen].name)
	}
}
