package p2p

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/limit"
)

// A probe is this letter and a random word. Its echo repeats the word, and adds viaTURN if that end uses it.
const (
	probe, echo = "p", "q"
	viaTURN     = "t"
	probeWord   = 8
)

const (
	gaugeInterval = time.Second
	// A round trip is the median of the last gaugeSamples, which at first follow each other at once.
	gaugeSamples = 5
	maxProbes    = 8 // that await their echo
)

// gauge measures a link while no session does.
type gauge struct {
	mu      sync.Mutex
	probes  []sentProbe
	sentAt  time.Time
	samples []time.Duration
	turn    bool
}

type sentProbe struct {
	word string
	at   time.Time
}

// read returns a round trip of 0 until there are enough samples, and for no link.
func (l *link) read() (roundTrip time.Duration, turn bool) {
	if l == nil {
		return 0, false
	}
	g := &l.gauge
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.samples) < gaugeSamples {
		return 0, g.turn
	}
	return slices.Sorted(slices.Values(g.samples))[gaugeSamples/2], g.turn
}

// measure sends a probe, if one is due.
func (l *link) measure() {
	g, active := &l.gauge, l.active.Load()
	g.mu.Lock()
	since := time.Since(g.sentAt)
	due := active != nil && (since >= gaugeInterval || len(g.samples) < gaugeSamples && (len(g.probes) == 0 || since >= tickInterval/2))
	word := ""
	if due {
		word, g.sentAt = rand.Text()[:probeWord], time.Now()
		g.probes = limit.KeepLast(g.probes, sentProbe{word, g.sentAt}, maxProbes)
	}
	g.mu.Unlock()
	if due {
		active.say(probe + word)
	}
}

// hearGauge answers a probe, or takes an echo.
func (p *path) hearGauge(text string) {
	if word, isProbe := strings.CutPrefix(text, probe); isProbe && len(word) == probeWord {
		if p.usesTURN() {
			word += viaTURN
		}
		p.say(echo + word)
	} else if word, isEcho := strings.CutPrefix(text, echo); isEcho && len(word) >= probeWord {
		p.link.gauge.take(word[:probeWord], word[probeWord:] == viaTURN || p.usesTURN())
		p.link.owner.wake()
	}
}

func (g *gauge) take(word string, turn bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if i := slices.IndexFunc(g.probes, func(sent sentProbe) bool { return sent.word == word }); i >= 0 {
		sample := max(time.Since(g.probes[i].at), time.Microsecond) // a page's clock is coarse
		g.samples = limit.KeepLast(g.samples, sample, gaugeSamples)
		g.probes, g.turn = g.probes[i+1:], turn
	}
}

func (p *path) usesTURN() bool { return p.hidden() || p.stack.chosenTURN() }
