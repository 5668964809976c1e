//go:build !js

package p2p

import (
	"encoding/binary"
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

var seeds = flag.Uint64("seeds", 1, "runs of each measurement of the data channel")

const frame = time.Second / 60

// stream is two peers that each send a numbered input every frame.
type stream struct {
	conns [2]*Conn
	size  int
	sent  []time.Time
	got   [2]map[int]time.Time // first arrival, by number
}

func newStream(a, b *Conn, size int) *stream {
	s := &stream{conns: [2]*Conn{a, b}, size: size, got: [2]map[int]time.Time{{}, {}}}
	s.run(time.Second)
	return s
}

// run returns the numbers that it sent, from first up to end.
func (s *stream) run(d time.Duration) (first, end int) {
	first = len(s.sent)
	for range d / frame {
		packet := make([]byte, s.size)
		binary.BigEndian.PutUint32(packet, uint32(len(s.sent)))
		s.sent = append(s.sent, time.Now())
		for i, c := range s.conns {
			_ = c.Send(s.conns[1-i].Local(), packet)
			time.Sleep(frame / 2)
			for p, ok := c.Recv(); ok; p, ok = c.Recv() {
				s.got[i][int(binary.BigEndian.Uint32(p.Data))] = p.At
			}
		}
	}
	return first, len(s.sent)
}

// freshAfter runs for d, and returns how long the slower peer waited for an input sent in that time.
func (s *stream) freshAfter(d time.Duration) (worst time.Duration) {
	first, end := s.run(d)
	for _, got := range s.got {
		wait := d
		for i := first; i < end; i++ {
			if at, ok := got[i]; ok {
				wait = min(wait, at.Sub(s.sent[first]))
			}
		}
		worst = max(worst, wait)
	}
	return worst
}

// quality runs for d. It returns the share of inputs lost, and the longest time for
// which a peer got none newer than those it had.
func (s *stream) quality(d time.Duration) (lost float64, gap time.Duration) {
	first, end := s.run(d)
	s.run(time.Second)
	for _, got := range s.got {
		newer := time.Now()
		for i := len(s.sent) - 1; i >= first; i-- {
			if at, ok := got[i]; ok && at.Before(newer) {
				gap, newer = max(gap, newer.Sub(at)), at
			} else if !ok && i < end {
				lost += 0.5 / float64(end-first)
			}
		}
		gap = max(gap, newer.Sub(s.sent[first]))
	}
	return lost, gap
}

// measure checks a figure of two open hosts against its limit, once for each seed.
func measure(t *testing.T, size int, limit float64, figure func(*internet, *host, *stream) float64) {
	var all []float64
	for seed := range *seeds {
		simulate(t, seed, func(n *internet) {
			sender := n.host(nil)
			a, b := n.join(sender, n.host(nil))
			all = append(all, figure(n, sender, newStream(a, b, size)))
			assert.LessOrEqual(n, all[seed], limit)
		})
	}
	slices.Sort(all)
	t.Logf("median %.1f, worst %.1f", all[len(all)/2], all[len(all)-1])
}

func TestChannelPacketsPerSecond(t *testing.T) {
	measure(t, 16, 100, func(_ *internet, h *host, s *stream) float64 {
		before := h.sent.Load()
		s.run(10 * time.Second)
		return float64(h.sent.Load()-before) / 10
	})
}

func TestChannelPercentLostToReordering(t *testing.T) {
	measure(t, 16, 0.99, func(n *internet, _ *host, s *stream) float64 {
		n.set(weather{delay: 20 * time.Millisecond, jitter: 60 * time.Millisecond})
		lost, _ := s.quality(20 * time.Second)
		return 100 * lost
	})
}

func TestChannelGapMillisecondsUnderLoss(t *testing.T) {
	for _, size := range []int{16, 1000} {
		t.Run(fmt.Sprint(size, " bytes"), func(t *testing.T) {
			measure(t, size, 250, func(n *internet, _ *host, s *stream) float64 {
				n.set(weather{delay: clean.delay, jitter: clean.jitter, loss: 0.2})
				_, gap := s.quality(20 * time.Second)
				return gap.Seconds() * 1000
			})
		})
	}
}

func TestChannelMillisecondsAfterAnOutage(t *testing.T) {
	for _, size := range []int{16, 1000} {
		for _, outage := range []time.Duration{time.Second / 2, 2 * time.Second, 3 * time.Second, 4 * time.Second} {
			t.Run(fmt.Sprintf("%d bytes %v", size, outage), func(t *testing.T) {
				measure(t, size, 200, func(n *internet, _ *host, s *stream) float64 {
					n.block(everything)
					s.run(outage)
					n.block(nil)
					wait := s.freshAfter(time.Second)
					_, gap := s.quality(time.Second)
					return max(wait, gap).Seconds() * 1000 // a relapse counts too
				})
			})
		}
	}
}
