//go:build !js

package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/testkit/stopwatch"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
	"github.com/tandem/tandem/signal"
)

var profiles = flag.String("profiles", "", "BenchmarkCapacity writes the relay's CPU profiles into this `folder`")

const (
	benchPlayers, padRate = 4, 60
	// phases spreads the players over a frame. If all sent at once, the relay would wake less often than it does in life.
	phases = 16
)

// BenchmarkCapacity measures the command, in a process of its own with GOMAXPROCS=1. This
// process is the signal server and the players: rollback with a delay of 2, and recorded pads.
// One op is a second.
//
//	go test ./cmd/relay -run '^$' -bench Capacity -benchtime 10x -profiles /tmp
//
// matches/core is the seconds of play that all four players confirmed, for each second of the
// relay's processor time. It holds only if %speed is near 100 and no player is dropped. The
// players need more than the relay does, so on a small machine their matches run slowly. The lower rates are for that.
func BenchmarkCapacity(b *testing.B) {
	for _, size := range []struct{ matches, rate int }{{10, 60}, {50, 60}, {100, 60}, {100, 30}, {100, 20}} {
		b.Run(fmt.Sprintf("%d_at_%dHz", size.matches, size.rate), func(b *testing.B) { benchmarkCapacity(b, size.matches, size.rate) })
	}
}

func benchmarkCapacity(b *testing.B, matches, rate int) {
	server, _ := serveRooms(b, signal.Config{})
	args := []string{server}
	for i := range matches {
		args = append(args, fmt.Sprint("room", i))
	}
	relay := launch(b, args...)
	// The players' time is not measured, but is scarce, and they must leave the relay its core.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(1, runtime.NumCPU()-1)))
	players := gather(b, server, args[1:], rate)
	players.play(5 * time.Second) // to settle

	profile := ""
	if *profiles != "" {
		profile = filepath.Join(*profiles, fmt.Sprintf("relay-%d-%dHz.pprof", matches, rate))
	}
	before, began := players.count(), time.Now()
	fmt.Fprintln(relay.stdin, profile)
	for b.Loop() {
		players.play(time.Second)
	}
	fmt.Fprintln(relay.stdin)
	after, elapsed := players.count(), time.Since(began)

	var cpu time.Duration
	var allocations float64
	_, err := fmt.Sscanf(relay.await("metered").said("metered")[0], "metered %d %g", &cpu, &allocations)
	require.NoError(b, err)
	played := float64(after.frames-before.frames) / float64(rate) // seconds, of all matches
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(played/cpu.Seconds(), "matches/core")
	b.ReportMetric(100*cpu.Seconds()/elapsed.Seconds(), "%cpu")
	b.ReportMetric(100*played/float64(matches)/elapsed.Seconds(), "%speed")
	b.ReportMetric(float64(len(players.dropped)), "dropped")
	b.ReportMetric(float64(after.frames-before.frames), "frames")
	b.ReportMetric(float64(after.packets-before.packets)/played, "packets/match-s")
	b.ReportMetric(allocations/played, "allocs/match-s")
}

// meter runs in the relay's process. It measures from one line of input, which may name a
// file for a profile, to the next.
func meter(in io.Reader, out io.Writer) {
	for lines := bufio.NewScanner(in); lines.Scan(); {
		if name := strings.TrimSpace(lines.Text()); name != "" {
			file, err := os.Create(name)
			if err == nil {
				err = pprof.StartCPUProfile(file)
			}
			if err != nil {
				fmt.Fprintln(out, "metered nothing:", err)
			}
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		cpu := stopwatch.CPUTime(func() { lines.Scan() })
		runtime.ReadMemStats(&after)
		pprof.StopCPUProfile()
		fmt.Fprintln(out, "metered", int64(cpu), after.Mallocs-before.Mallocs)
	}
}

// crowd is the players of many matches, each match's side by side.
type crowd struct {
	sessions []*session.Session
	dropped  map[*session.Session]bool
	rate     int
	tick     int
}

// gather fills the rooms one by one, and keeps those that have begun alive meanwhile.
func gather(b *testing.B, server string, rooms []string, rate int) *crowd {
	pads, err := traces.Pads("doubles")
	require.NoError(b, err)
	c := &crowd{rate: rate, dropped: map[*session.Session]bool{}}
	var conns []*p2p.Conn
	b.Cleanup(func() {
		var closing sync.WaitGroup
		for _, conn := range conns {
			closing.Go(func() { _ = conn.Close() })
		}
		closing.Wait()
	})
	for i, room := range rooms {
		var joining [benchPlayers]*p2p.Pending
		for seat := range joining {
			joining[seat] = p2p.Begin(context.Background(), p2p.Config{Server: server, Room: room, Rate: rate, Players: benchPlayers, Relayed: true})
		}
		for _, pending := range joining {
			conn, err := pending.Poll()
			for ; conn == nil && err == nil; conn, err = pending.Poll() {
				c.idle()
			}
			require.NoError(b, err)
			s, err := rollback.New(new(rig.Game), rollback.Config{
				Match: conn.Match(), Transport: conn, Options: conn.Options(), Delay: inputbuf.Fixed(2),
				Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
					return append(dst, pads.Digital(int(p)%pads.Players(), int(f)*padRate/rate+97*i)...)
				},
			})
			require.NoError(b, err)
			conns, c.sessions = append(conns, conn), append(c.sessions, s)
		}
	}
	return c
}

// idle updates a few sessions, and so each about ten times a second. That leaves the machine to the handshakes.
func (c *crowd) idle() {
	c.updatePhase()
	time.Sleep(100 * time.Millisecond / phases)
}

// play updates each session once a frame.
func (c *crowd) play(d time.Duration) {
	step := time.Second / time.Duration(c.rate*phases)
	for began, ticks := time.Now(), 1; time.Since(began) < d; ticks++ {
		c.updatePhase()
		time.Sleep(time.Until(began.Add(time.Duration(ticks) * step)))
	}
}

func (c *crowd) updatePhase() {
	for i, s := range c.sessions {
		if (i*7+i/phases)%phases == c.tick%phases {
			if s.Update(time.Now()) != nil {
				c.dropped[s] = true // and its match's frames count no further
			}
		}
	}
	c.tick++
}

type tally struct{ frames, packets int64 }

// count returns the frames that every player of a match has confirmed, and the packets that all have sent and received.
func (c *crowd) count() (sum tally) {
	for i := 0; i < len(c.sessions); i += benchPlayers {
		confirmed := c.sessions[i].Confirmed()
		for _, s := range c.sessions[i : i+benchPlayers] {
			stats := s.Stats()
			confirmed, sum.packets = min(confirmed, s.Confirmed()), sum.packets+stats.PacketsSent+stats.PacketsReceived
		}
		sum.frames += int64(confirmed)
	}
	return sum
}
