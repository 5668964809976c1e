package authority_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
)

// spool stands between a server and the simulated network, so that neither the time nor the
// allocations of that count as the server's.
type spool struct {
	tandem.Transport
	in, out []tandem.Packet
	arena   []byte
	read    int
}

func (s *spool) keep(list []tandem.Packet, p tandem.Packet) []tandem.Packet {
	s.arena = append(s.arena, p.Data...)
	p.Data = s.arena[len(s.arena)-len(p.Data):]
	return append(list, p)
}

func (s *spool) Send(to tandem.PeerID, data []byte) error {
	s.out = s.keep(s.out, tandem.Packet{From: to, Data: data})
	return nil
}

func (s *spool) Recv() (tandem.Packet, bool) {
	if s.read == len(s.in) {
		return tandem.Packet{}, false
	}
	s.read++
	return s.in[s.read-1], true
}

func (s *spool) around(update func()) {
	s.in, s.out, s.arena, s.read = s.in[:0], s.out[:0], s.arena[:0], 0
	for p, ok := s.Transport.Recv(); ok; p, ok = s.Transport.Recv() {
		s.in = s.keep(s.in, p)
	}
	update()
	for _, p := range s.out {
		_ = s.Transport.Send(p.From, p.Data) // the server keeps to the size
	}
}

// crowd is a table in full play, on a link with jitter but no loss.
type crowd struct {
	*shootout.Table
	spool spool
	ticks int
}

func newCrowd(t testing.TB, clients, entities int, view bool) *crowd {
	c := &crowd{spool: spool{arena: make([]byte, 0, 8<<20), in: make([]tandem.Packet, 0, 1024), out: make([]tandem.Packet, 0, 1024)}}
	c.Table = shootout.NewTable(t, netsim.New(1, netsim.Link{Delay: poor.Delay, Jitter: poor.Jitter}), shootout.Match(clients, entities), func(cfg *serverConfig, w *world) {
		c.spool.Transport, cfg.Transport, cfg.Record = cfg.Transport, &c.spool, nil
		if view {
			cfg.View = w.View
		}
	})
	for peer := range clients {
		c.Join(tandem.PeerID(peer+1), func(cfg *clientConfig, _ *guest) { cfg.Window = 1 })
	}
	for range 6 * second {
		c.frame(func(update func()) { update() })
	}
	require.Len(t, c.Stats().Peers, clients)
	return c
}

// frame plays one, and gives the server's part to measure.
func (c *crowd) frame(measure func(update func())) {
	c.ticks++
	c.Guests[c.ticks%len(c.Guests)].Controls.Move = int8(c.ticks%7 - 3)
	c.Net.Advance(time.Second / 60)
	update := func() { c.Err = c.Update(c.Net.Now()) }
	c.spool.around(func() { measure(update) })
	c.UpdateGuests()
}

func mallocs() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Mallocs
}

// allocating counts the frames on which the server allocates.
func (c *crowd) allocating(frames int) (count int) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for range frames {
		c.frame(func(update func()) {
			before := mallocs()
			if update(); mallocs() != before {
				count++
			}
		})
	}
	return count
}

func TestASteadyFrameAllocatesNothing(t *testing.T) {
	for _, view := range []bool{false, true} {
		// A buffer still grows now and then, and the compressor's pool is emptied by a collection.
		assert.LessOrEqual(t, newCrowd(t, 8, 5000, view).allocating(600), 6, "of 600 frames, with a View: %t", view)
	}
}

// BenchmarkServer runs both sizes in turns, so that their ratio is of one run.
func BenchmarkServer(b *testing.B) {
	const clients = 64
	for _, view := range []bool{false, true} {
		b.Run(fmt.Sprint("view=", view), func(b *testing.B) {
			names, crowds := []string{"1k", "10k"}, []*crowd{newCrowd(b, clients, 1000, view), newCrowd(b, clients, 10_000, view)}
			var spent [2]time.Duration
			before := []tandem.Stats{crowds[0].Stats().Stats, crowds[1].Stats().Stats}
			for b.Loop() {
				for i, c := range crowds {
					c.frame(func(update func()) {
						start := time.Now()
						update()
						spent[i] += time.Since(start)
					})
				}
			}
			b.ReportMetric(0, "ns/op") // it would include the clients
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
			for i, c := range crowds {
				require.NoError(b, c.Err)
				after, perSecond := c.Stats(), 60/float64(b.N*clients)
				b.ReportMetric(float64(spent[i].Microseconds())/float64(b.N), names[i]+"-µs/frame")
				b.ReportMetric(float64(after.BytesSent-before[i].BytesSent)*perSecond, names[i]+"-down-B/s")
				b.ReportMetric(float64(after.BytesReceived-before[i].BytesReceived)*perSecond, names[i]+"-up-B/s")
				b.ReportMetric(float64(c.allocating(300))/3, names[i]+"-%allocating")
			}
		})
	}
}
