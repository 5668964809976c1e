package simulation

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
)

const halfSecond = 30 // ticks

var calmLink = netsim.Link{Delay: 30 * time.Millisecond, Jitter: 3 * time.Millisecond}

// play is six seconds of anything at all, and then holds whoever has come through that to the three rules.
func (h *hosted) play() {
	h.arrive(0)
	h.run(360, h.act, func() {
		if h.dice.IntN(30) == 0 {
			h.mishap()
		}
		h.nextIfOver()
	})
	h.calm()
	h.controlComesBack()
	h.pressesCountOnce()
	h.statesStayFresh()
	h.allArrives()
	h.checkEveryone()
}

func (h *hosted) mishap() {
	person := h.dice.IntN(len(h.people))
	v, kind := h.people[person], h.dice.IntN(15)
	if v == nil || kind == 0 {
		h.arrive(person)
		return
	}
	h.say("mishap %d for peer %d", kind, v.peer)
	switch kind {
	case 1:
		v.thawAt = h.ticks + h.dice.IntN(250)
	case 2:
		h.Net.Cut(v.peer, 0)
	case 3:
		h.Net.Cut(0, v.peer)
	case 4:
		v.Leave()
		v.gone = true
	case 5:
		v.gone = v.Close() == nil
	case 6:
		_ = h.Expel(v.peer) // it may not be in
	case 7:
		if v.World != nil {
			v.World.Drift = 1
		}
	case 8:
		h.thawAt = h.ticks + h.dice.IntN(250)
	case 9:
		v.Skew += time.Duration(h.dice.IntN(40_000)-20_000) * time.Millisecond
	case 10:
		_ = choose(h, h.Pause, h.Resume)() // the match may be over
	case 11:
		if h.Phase() != authority.Over && h.ticks >= h.thawAt {
			for h.run(1); h.Frozen; { // a finish may be due
				h.run(1)
			}
			h.nextIfOver()
			h.Restart(h.Snapshot())
			h.holding = [tandem.MaxPlayers]int32{}
		}
	case 12:
		if h.cfg.Phases != nil && h.ticks >= h.thawAt {
			_ = h.Finish()
		}
	default:
		h.Net.Heal()
		h.Net.SetAll(h.weather())
	}
}

func (h *hosted) nextIfOver() {
	if h.Phase() == authority.Over {
		_, err := replay.Verify(bytes.NewReader(h.Replay.Bytes()), shootout.New)
		h.require(err == nil, "a finished match's replay: %v", err)
		h.Again()
		h.noteState(0)
	}
}

func (h *hosted) seated() []*visit { return h.people[:h.players] }

// calm brings everyone in, and to play.
func (h *hosted) calm() {
	h.say("calm")
	h.Net.Heal()
	h.Net.SetAll(calmLink)
	h.thawAt, h.uneven = 0, false
	for _, v := range h.visits {
		v.thawAt = 0
	}
	h.run(7*60, h.nextIfOver, func() {
		_ = h.Resume() // a finish may be due
		for person, v := range h.people {
			if v == nil || v.Err != nil || v.gone && v.Frozen {
				h.arrive(person)
			}
		}
	})
	for _, v := range h.people {
		h.require(v.Phase() == authority.Playing && !v.gone, "peer %d is %v: %v", v.peer, v.Phase(), v.Err)
		v.World.Drift = 0
	}
}

// trouble disturbs the first player, or the server, for so many ticks.
func (h *hosted) trouble(ticks int, each func()) {
	v, kind := h.people[0], h.dice.IntN(6)
	h.say("trouble %d for %d ticks", kind, ticks)
	switch kind {
	case 0:
		h.thawAt = h.ticks + ticks
	case 1:
		v.thawAt = h.ticks + ticks
	case 2:
		v.Skew += time.Duration(ticks*choose(h, 1, -1, 30)) * time.Second / 60
	case 3:
		h.Net.Cut(0, v.peer)
	case 4:
		h.Net.Cut(v.peer, 0)
	case 5:
		h.Net.Partition(v.peer)
	}
	h.run(ticks, each)
	h.Net.Heal()
}

func (h *hosted) tapAll() {
	for _, v := range h.seated() {
		h.tap(v)
	}
}

// controlComesBack is the first half of rule 1.
func (h *hosted) controlComesBack() {
	h.trouble(h.dice.IntN(150), h.tapAll)
	h.run(halfSecond)
	for _, v := range h.seated() {
		v.press = nil
		h.tap(v)
		v.press.until += h.frameTicks // the client may still be slowing down a little
	}
	h.run(halfSecond/2 + 3*h.frameTicks)
	for _, v := range h.seated() {
		h.require(v.press.played == 1, "half a second after the trouble, peer %d's press was %+v", v.peer, *v.press)
	}
}

func (h *hosted) countShots(effects []tandem.EffectEvent, p tandem.Player, status tandem.EffectStatus) (count int) {
	for _, e := range effects {
		if e.Kind != shootout.Obeyed && e.ID == int32(p) && e.Status == status {
			count++
		}
	}
	return count
}

// pressesCountOnce is the other half: through hiccups, each reaches Step, and none sounds twice.
func (h *hosted) pressesCountOnce() {
	h.run(2 * halfSecond)
	v, firstPress := h.people[0], len(h.presses)
	p, told, shot := v.Players()[0], len(v.Log.Effects), len(h.Log.Effects)
	for range 2 {
		h.trouble(h.dice.IntN(10), h.tapAll)
		h.run(45, h.tapAll)
	}
	h.run(2 * halfSecond)
	for _, press := range h.presses {
		h.require(int(press.number) < firstPress || press.readAt == 0 || press.played == 1, "a press in a hiccup was %+v", *press)
	}
	// The trigger fires on each frame that it is held, so a shot that the server lacks is rightly cancelled.
	count := func(status tandem.EffectStatus) int { return h.countShots(v.Log.Effects[told:], p, status) }
	fired := h.countShots(h.Log.Effects[shot:], p, tandem.EffectConfirmed)
	h.require(count(tandem.EffectConfirmed) == fired && count(tandem.EffectAppeared) == fired+count(tandem.EffectCancelled),
		"of %d shots, peer %d had %d confirmed and %d appear", fired, v.peer, count(tandem.EffectConfirmed), count(tandem.EffectAppeared))
}

// statesStayFresh is rule 2, on a link that may be too thin for every snapshot.
func (h *hosted) statesStayFresh() {
	link := calmLink
	link.Bandwidth = choose(h, 2500, 5000, 20_000)
	h.say("%d bytes a second", link.Bandwidth)
	for _, v := range h.people {
		h.Net.SetLink(0, v.peer, link)
		h.Net.SetLink(v.peer, 0, netsim.Link{Delay: link.Delay, Bandwidth: choose(h, 0, 8000)})
	}
	h.run(2*60, h.tapAll, func() {
		for _, v := range h.people {
			h.require(v.Err == nil && h.ticks-v.seenAt < 2*halfSecond, "peer %d has had no state since tick %d: %v", v.peer, v.seenAt, v.Err)
		}
	})
	h.Net.SetAll(calmLink)
	h.run(3 * 60) // the wider link is found step by step
	for _, v := range h.seated() {
		h.require(h.Frame()-v.Confirmed() <= 12, "peer %d is still on frame %d", v.peer, v.Confirmed())
	}
}

// allArrives is rule 3, for an end that comes with much still to send.
func (h *hosted) allArrives() {
	link := calmLink
	link.Loss, link.Bandwidth = choose(h, 0, 0.1), choose(h, 0, 30_000)
	h.Net.SetAll(link)
	type tally struct{ heard, sent, submitted, settled int }
	settled := func(v *visit) int { return v.ran + v.Count(tandem.CommandRefused) }
	before := map[*visit]tally{}
	for _, v := range h.people {
		before[v] = tally{len(v.Said), len(v.sent), v.submitted, settled(v)}
	}
	h.run(20, h.act)
	for _, v := range h.people {
		if h.send(v, choose(h, 0, 60_000)); len(v.Players()) > 0 {
			h.submit(v)
		}
	}
	first, parting, finishes := h.people[0], h.dice.IntN(4), h.dice.IntN(3) > 0
	h.say("parting %d, finishing %t, on %+v", parting, finishes, link)
	switch parting {
	case 0:
		h.require(h.Expel(first.peer) == nil, "peer %d cannot be kicked", first.peer)
		h.run(h.dice.IntN(20))
	case 1:
		first.Leave()
		h.run(h.dice.IntN(20))
	}
	end := tandem.ShutDown
	if finishes {
		end = tandem.Finished
		h.require(h.Finish() == nil, "the server ended early: %v", h.Err)
	} else {
		h.Leave()
	}
	ends := map[*visit]int{}
	for _, v := range h.people {
		ends[v] = v.Count(end)
	}
	for limit := h.ticks + 60*60; h.Err == nil; h.run(1) {
		h.require(h.ticks < limit, "the server does not end")
	}
	for _, v := range h.people {
		was, stayed := before[v], v != first || parting > 1
		h.require(errors.Is(v.Err, tandem.ErrEnded) || !stayed && errors.Is(v.Err, tandem.ErrDropped), "peer %d ends with %v", v.peer, v.Err)
		h.require(slices.EqualFunc(v.Said[was.heard:], v.sent[was.sent:], bytes.Equal), "peer %d missed a message", v.peer)
		h.require(v.submitted-was.submitted == settled(v)-was.settled, "peer %d's commands neither ran nor were refused, once each", v.peer)
		if cutShort := len(v.Players()) == 0 && !finishes; stayed {
			h.require(v.Count(end) == ends[v]+1, "peer %d missed the end", v.peer)
			h.require(cutShort || v.Frame() == h.Frame() && h.holdsTrueState(v, h.Frame()), "peer %d ends on another state", v.peer)
		}
	}
}

func (h *hosted) checkEveryone() {
	h.require(errors.Is(h.Err, tandem.ErrEnded), "the server ends with %v", h.Err)
	h.require(h.Stats().RefusedInputs == 0, "an honest client's input was refused")
	h.Verify()
	for _, v := range h.visits {
		var panicked *gamecall.PanicError
		h.require(!errors.As(v.Err, &panicked), "peer %d: %v", v.peer, v.Err)
		h.require(v.Err == nil || errors.Is(v.Err, tandem.ErrEnded) || errors.Is(v.Err, tandem.ErrDropped) ||
			errors.Is(v.Err, tandem.ErrTimeout) || errors.Is(v.Err, tandem.ErrRefused), "peer %d ends with %v", v.peer, v.Err)
		heard := 0
		for _, message := range v.sent { // a link that broke loses some
			if heard < len(v.Said) && bytes.Equal(v.Said[heard], message) {
				heard++
			}
		}
		h.require(heard == len(v.Said), "peer %d got a message twice, or out of order", v.peer)
	}
	for _, v := range h.people {
		open := map[[3]int32]int{}
		for _, effect := range v.Log.Effects {
			key := [3]int32{effect.Kind, effect.ID, int32(effect.Frame)}
			if open[key]--; effect.Status == tandem.EffectAppeared {
				open[key] += 2
			}
			h.require(open[key] >= 0, "peer %d settles %+v, which has not appeared", v.peer, effect)
		}
		for key, count := range open {
			h.require(count == 0, "peer %d neither confirmed nor cancelled the effect %v", v.peer, key)
		}
	}
}
