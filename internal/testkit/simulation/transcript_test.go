package simulation

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/relay"
)

// transcript hashes all that a story's machines let anyone see. A nil one takes no notice.
type transcript struct{ hash *xxh3.Hasher }

// statsEvery is the number of Updates between looks at the figures, which are slow to print.
const statsEvery = 16

func (t *transcript) printf(format string, args ...any) {
	if t != nil {
		fmt.Fprintf(t.hash, format+"\n", args...)
	}
}

func (t *transcript) bytes(data []byte, numbers ...int64) {
	if t == nil {
		return
	}
	head := binary.AppendVarint(nil, int64(len(data)))
	for _, n := range numbers {
		head = binary.AppendVarint(head, n)
	}
	_, _ = t.hash.Write(append(head, data...))
}

func (t *transcript) events(events []tandem.Event, effects []tandem.EffectEvent) {
	for _, e := range events {
		t.printf("%d %d %d %d %d %v", e.Kind, e.Frame, e.Peer, e.Player, e.Reason, e.Err)
		if e.Report != nil {
			t.printf("%#v", *e.Report)
		}
	}
	for _, e := range effects {
		t.printf("%#v", e)
	}
}

// tap returns a transport that also writes what it sends to the transcript.
func (t *transcript) tap(inner tandem.Transport) tandem.Transport {
	if t == nil {
		return inner
	}
	return tapped{inner, t}
}

type tapped struct {
	tandem.Transport
	transcript *transcript
}

func (t tapped) Send(to tandem.PeerID, packet []byte) error {
	t.transcript.bytes(packet, int64(t.Local()), int64(to))
	return t.Transport.Send(to, packet)
}

// afterUpdate calls look after each of p's Updates.
func (t *transcript) afterUpdate(p *rig.Peer, look func(withStats bool)) {
	if t == nil {
		return
	}
	update, calls := p.Update, 0
	p.Update = func(now time.Time) error {
		err := update(now)
		if err != nil {
			t.printf("%v", err)
		}
		calls++
		look(calls%statsEvery == 0)
		return err
	}
}

func (t *transcript) watchSession(p *rig.Peer) {
	t.afterUpdate(p, func(withStats bool) {
		t.bytes(nil, int64(p.ID), int64(p.Frame()), int64(p.Confirmed()), int64(p.Recording.Len()))
		t.events(p.Events(), p.Effects())
		if withStats {
			t.printf("%v %v %v %v %v", p.Stats(), p.Players(), p.WaitingFor(), p.Paused(), p.Fraction())
		}
	})
}

func (t *transcript) watchRelay(p *rig.Peer, hub *relay.Relay) {
	t.afterUpdate(p, func(withStats bool) {
		t.bytes(nil, int64(hub.Frame()))
		t.events(hub.Events(), nil)
		if withStats {
			t.printf("%v", hub.Stats())
		}
	})
}
