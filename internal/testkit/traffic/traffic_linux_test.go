package traffic

import (
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/netlab"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
	"github.com/tandem/tandem/signal"
)

const (
	rate, players = 60, 2
	warmUpFrames  = 600
	// A namespace is made for a whole process, so the benchmark passes its case to one in this.
	caseVariable = "TANDEM_WIRE_CASE"
)

var (
	countedFrames = flag.Int("frames", 9000, "how many frames BenchmarkWire counts, from 60 to 20000")
	figuresLine   = regexp.MustCompile(`figures: (\{.*\})`)
)

// BenchmarkWire reports what one of two peers sends: half of all that crosses loopback, with the
// IP headers, SCTP's acknowledgements, ICE's checks and the signal server's pings.
func BenchmarkWire(b *testing.B) {
	// The upper limit keeps within the time that netlab gives a namespace.
	if *countedFrames < rate || *countedFrames > 20000 {
		b.Fatalf("-frames is %d, want 60 to 20000", *countedFrames)
	}
	self, err := os.Executable()
	require.NoError(b, err)
	for _, mode := range []string{"rollback", "lockstep"} {
		b.Run(mode, func(b *testing.B) {
			var figures map[string]float64
			for b.Loop() {
				child := exec.CommandContext(b.Context(), self, "-test.v", "-test.run=^TestTheKernelCounts$")
				child.Env = append(os.Environ(), fmt.Sprint(caseVariable, "=", mode, " ", *countedFrames))
				out, err := child.CombinedOutput()
				require.NoError(b, err, "%s", out)
				if strings.Contains(string(out), "--- SKIP") {
					b.Skipf("%s", out)
				}
				found := figuresLine.FindSubmatch(out)
				require.NotNil(b, found, "%s", out)
				require.NoError(b, json.Unmarshal(found[1], &figures))
			}
			b.ReportMetric(0, "ns/op")
			for unit, figure := range figures {
				b.ReportMetric(figure, unit)
			}
			if !traces.Real() {
				b.Log("the pads are made up: set TANDEM_TRACES for real ones")
			}
		})
	}
}

// TestTheKernelCounts checks the meter: a datagram counts once, with its IP and UDP headers and
// no others. For the benchmark it then measures a match.
func TestTheKernelCounts(t *testing.T) {
	netlab.Confine(t, func(t *testing.T) {
		socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
		require.NoError(t, err)
		defer socket.Close()
		before := loopback(t)
		_, err = socket.WriteTo(make([]byte, 100), socket.LocalAddr())
		require.NoError(t, err)
		require.Equal(t, count{bytes: 128, packets: 1}, loopback(t).since(before))

		if asked := os.Getenv(caseVariable); asked != "" {
			var mode string
			var frames tandem.Frame
			_, err := fmt.Sscan(asked, &mode, &frames)
			require.NoError(t, err, caseVariable)
			figures, err := json.Marshal(measure(t, mode, frames))
			require.NoError(t, err)
			t.Logf("figures: %s", figures)
		}
	})
}

type count struct{ bytes, packets int64 }

func (c count) since(old count) count { return count{c.bytes - old.bytes, c.packets - old.packets} }

// loopback is all that has been sent in this namespace.
func loopback(t *testing.T) count {
	table, err := os.ReadFile("/proc/net/dev")
	require.NoError(t, err)
	_, row, found := strings.Cut(string(table), " lo:")
	require.True(t, found, "%s", table)
	sent := strings.Fields(row)[8:] // after the columns of what was received
	var c count
	c.bytes, err = strconv.ParseInt(sent[0], 10, 64)
	require.NoError(t, err)
	c.packets, err = strconv.ParseInt(sent[1], 10, 64)
	require.NoError(t, err)
	return c
}

// measure returns a peer's figures by their units.
func measure(t *testing.T, mode string, frames tandem.Frame) map[string]float64 {
	var sessions []*session.Session
	for _, conn := range connect(t) {
		sessions = append(sessions, start(t, mode, conn))
	}
	ticker := time.NewTicker(time.Second / rate)
	defer ticker.Stop()
	playTo := func(frame tandem.Frame) (payload count, stalls int64) {
		for sessions[0].Frame() < frame {
			<-ticker.C
			for _, s := range sessions {
				require.NoError(t, s.Update(time.Now()))
				for _, event := range s.Events() {
					require.NotContains(t, []tandem.EventKind{tandem.Left, tandem.Desync}, event.Kind, "%v", event)
				}
			}
		}
		for _, s := range sessions {
			stats := s.Stats()
			payload, stalls = count{payload.bytes + stats.BytesSent, payload.packets + stats.PacketsSent}, stalls+stats.Stalls
		}
		return payload, stalls
	}

	payloadBefore, stallsBefore := playTo(warmUpFrames)
	wireBefore, began := loopback(t), time.Now()
	payload, stalls := playTo(warmUpFrames + frames)
	wire, seconds := loopback(t).since(wireBefore), time.Since(began).Seconds()
	payload = payload.since(payloadBefore)
	require.Greater(t, wire.bytes, payload.bytes, "the match did not cross loopback")

	each := func(total int64) float64 { return float64(total) / players / seconds }
	return map[string]float64{
		"wire-B/s": each(wire.bytes), "wire-packets/s": each(wire.packets),
		"payload-B/s": each(payload.bytes), "payload-packets/s": each(payload.packets),
		// These two show a machine too busy for its figures to be trusted.
		"frames/s": float64(frames) / seconds, "stalls": float64(stalls-stallsBefore) / players,
	}
}

func connect(t *testing.T) []*p2p.Conn {
	rooms, err := signal.New(signal.Config{})
	require.NoError(t, err)
	server := httptest.NewServer(rooms)
	t.Cleanup(func() { _ = rooms.Close(); server.Close() })
	conns, errs := make([]*p2p.Conn, players), make([]error, players)
	var joining sync.WaitGroup
	for i := range conns {
		joining.Go(func() {
			conns[i], errs[i] = p2p.Join(t.Context(), p2p.Config{
				Server: server.URL, Room: "wire", Game: "wire", Version: "1", Rate: rate, Players: players,
			})
		})
	}
	joining.Wait()
	for i, conn := range conns {
		require.NoError(t, errs[i])
		t.Cleanup(func() { _ = conn.Close() })
	}
	return conns
}

func start(t *testing.T, mode string, conn *p2p.Conn) (s *session.Session) {
	pads, err := traces.Pads("duel-a")
	require.NoError(t, err)
	input := func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
		return append(dst, pads.Digital(int(p), int(f))...)
	}
	if mode == "lockstep" {
		s, err = lockstep.New(new(sums), lockstep.Config{
			Match: conn.Match(), Transport: conn, Options: conn.Options(), Input: input, Delay: inputbuf.Fixed(2),
		})
	} else {
		s, err = rollback.New(new(sums), rollback.Config{
			Match: conn.Match(), Transport: conn, Options: conn.Options(), Input: input, Delay: inputbuf.Fixed(2), Window: 8,
		})
	}
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// sums is a game with a state of 64 bytes, which every input changes.
type sums [64]byte

func (g *sums) Step(t *tandem.Tick) {
	for _, in := range t.Inputs {
		for _, b := range in.Data {
			g[t.Frame&63] += b
		}
	}
}

func (g *sums) AppendState(dst []byte) []byte { return append(dst, g[:]...) }
func (g *sums) LoadState(src []byte) error    { copy(g[:], src); return nil }
