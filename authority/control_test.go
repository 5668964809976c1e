package authority_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/netsim"
)

var clean = netsim.Link{Delay: 50 * ms}

func TestControlIsBackWithinHalfASecond(t *testing.T) {
	troubles := map[string]func(d *duet, span time.Duration){
		"the server freezes":            func(d *duet, span time.Duration) { d.hosting.next += span; d.run(span) },
		"the client freezes":            func(d *duet, span time.Duration) { d.guest.next += span; d.run(span) },
		"both freeze":                   func(d *duet, span time.Duration) { d.hosting.next += span; d.guest.next += span; d.run(span) },
		"the client's clock jumps on":   func(d *duet, span time.Duration) { d.guest.skew += span },
		"the client's clock jumps back": func(d *duet, span time.Duration) { d.guest.skew -= span },
		"the server's clock jumps on":   func(d *duet, span time.Duration) { d.hosting.skew += span },
		"the server's clock jumps back": func(d *duet, span time.Duration) { d.hosting.skew -= span },
		"nothing goes up":               func(d *duet, span time.Duration) { d.net.Cut(1, 0); d.run(span); d.net.Heal() },
		"nothing goes down":             func(d *duet, span time.Duration) { d.net.Cut(0, 1); d.run(span); d.net.Heal() },
	}
	for name, trouble := range troubles {
		for _, variable := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/variable=", variable), func(t *testing.T) {
				for _, span := range []time.Duration{80 * ms, 150 * ms, 400 * ms, 900 * ms, 4500 * ms, 12 * time.Second, time.Minute} {
					// Each input is the time at which it was read, in tenths of a second.
					var d *duet
					d = newDuet(t, clean, 60, serverConfig{DropAfter: time.Hour, Variable: variable}, clientConfig{
						DropAfter: time.Hour,
						Input: func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
							return binary.AppendVarint(dst, int64(d.now/(100*ms)))
						},
					})
					d.run(3 * time.Second)
					trouble(d, span)
					over, worst, lastBad := d.now, time.Duration(0), d.now
					d.game.onStep = func(tick *tandem.Tick) {
						tenths, _ := binary.Varint(tick.Inputs[0].Data)
						read := time.Duration(tenths+1) * 100 * ms
						if worst = max(worst, d.now-max(read, over)); d.now-read > 200*ms {
							lastBad = d.now
						}
					}
					d.run(4 * time.Second)
					assert.LessOrEqual(t, worst, 500*ms, "the oldest input that was played after %v", span)
					assert.LessOrEqual(t, lastBad-over, 800*ms, "until input was as prompt as before, after %v", span)
					assert.InDelta(t, 6, int(d.client.Frame()-d.server.Frame()), 3, "the lead after %v", span)
					assert.InDelta(t, 10, float64(d.server.Frame())-d.client.Viewed(), 5, "the view's lag after %v", span)
					assert.Zero(t, d.server.Stats().RefusedInputs)
				}
			})
		}
	}
}

func TestAServersFreezeMakesNoInputLate(t *testing.T) {
	for _, rate := range []int{20, 60, 240} {
		for _, span := range []time.Duration{400 * ms, 1117 * ms, 4500 * ms} {
			d := newDuet(t, clean, rate, serverConfig{}, clientConfig{Input: func(_ tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, byte(f)) }})
			d.run(3 * time.Second)
			d.hosting.next += span
			d.game.onStep = func(tick *tandem.Tick) {
				require.Equal(t, []byte{byte(tick.Frame)}, tick.Inputs[0].Data, "at %d Hz, after %v", rate, span)
			}
			d.run(span + 4*time.Second)
		}
	}
}

func TestAClientThatHasWaitedForASilentServerRegainsItsLeadAtOnce(t *testing.T) {
	for _, rate := range []int{60, 128, 240} {
		for _, outage := range []time.Duration{1100 * ms, 1150 * ms, 1200 * ms} {
			d := newDuet(t, clean, rate, serverConfig{}, clientConfig{})
			d.run(5 * time.Second)
			lead := d.client.Frame() - d.server.Frame()
			d.net.Partition(1)
			d.run(outage)
			d.net.Heal()
			d.run(200 * ms)
			assert.InDelta(t, int(lead), int(d.client.Frame()-d.server.Frame()), float64(1+rate/60), "at %d Hz, after %v", rate, outage)
		}
	}
}

func TestEachTapCountsAndSoundsOnce(t *testing.T) {
	const hiccup = 150 * ms
	hold := func(d *duet, from, to tandem.PeerID, left time.Duration) {
		d.net.SetLink(from, to, netsim.Link{Delay: clean.Delay + left})
	}
	troubles := map[string]func(d *duet, left time.Duration){
		"the way up holds packets":   func(d *duet, left time.Duration) { hold(d, 1, 0, left) },
		"the way down holds packets": func(d *duet, left time.Duration) { hold(d, 0, 1, left) },
		"both do":                    func(d *duet, left time.Duration) { hold(d, 1, 0, left); hold(d, 0, 1, left) },
		"both lose them": func(d *duet, left time.Duration) {
			if d.net.Heal(); left > 0 {
				d.net.Partition(1)
			}
		},
		"the server freezes": func(d *duet, left time.Duration) { d.hosting.next = max(d.hosting.next, d.now+left) },
	}
	for name, trouble := range troubles {
		for _, input := range []struct {
			size  int
			mouse bool
		}{{1, false}, {1, true}, {tandem.MaxInput, false}} {
			t.Run(fmt.Sprint(name, "/", input), func(t *testing.T) {
				const first, every, taps = 3 * time.Second, 230 * ms, 100
				var d *duet
				d = newDuet(t, clean, 60, serverConfig{}, clientConfig{Input: func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
					button := byte(0)
					if since := d.now - first; since >= 0 && since < taps*every && since%every < 50*ms {
						button = 1
					}
					if dst = append(dst, bytes.Repeat([]byte{button}, input.size)...); input.mouse {
						return binary.LittleEndian.AppendUint16(dst, uint16(11*f))
					}
					return dst
				}})
				d.run(2 * time.Second)
				d.guest.after = func() { trouble(d, max(hiccup-d.now%time.Second, 0)) }
				d.run(first + taps*every)
				assert.Equal(t, taps, d.shots)
				assert.Equal(t, map[tandem.EffectStatus]int{tandem.EffectAppeared: taps, tandem.EffectConfirmed: taps}, d.effects)
			})
		}
	}
}

func TestAButtonLetGoInAFreezeIsNotPressedAgain(t *testing.T) {
	for _, span := range []time.Duration{200 * ms, 700 * ms, 3 * time.Second} {
		held := byte(0)
		d := newDuet(t, clean, 60, serverConfig{}, clientConfig{Input: func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, held) }})
		d.run(2 * time.Second)
		held = 1
		d.run(100 * ms)
		held, d.guest.next = 0, d.guest.next+span
		d.run(span + time.Second)
		assert.Equal(t, 1, d.shots, "in %v", span)
	}
}

func TestAHeldButtonOutlastsAnOutageShorterThanInterruptAfter(t *testing.T) {
	for _, c := range []struct {
		cfg    serverConfig
		loop   int
		outage time.Duration
	}{{serverConfig{}, 60, 350 * ms}, {serverConfig{Variable: true}, 240, 350 * ms}, {serverConfig{InterruptAfter: 2 * time.Second}, 60, 1500 * ms}} {
		d := newDuet(t, clean, 60, c.cfg, clientConfig{Input: func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, 1) }})
		d.hosting.period = hertz(c.loop)
		d.run(3 * time.Second)
		before := d.shots
		d.net.Cut(1, 0)
		d.run(c.outage)
		d.net.Heal()
		d.run(2 * time.Second)
		assert.Equal(t, before, d.shots, "at %d Hz, through %v", c.loop, c.outage)
		assert.EqualValues(t, 1, d.game.held)
	}
}

func TestCopiesOfInputDoNotKeepAThinUplinkFull(t *testing.T) {
	for _, c := range []struct {
		kbits, size int
		loss        float64
	}{{64, 8, 0}, {64, 32, 0}, {128, 64, 0}, {256, 128, 0}, {256, 256, 0}, {64, 32, 0.05}, {128, 64, 0.05}, {256, 256, 0.05}} {
		var d *duet
		d = newDuet(t, netsim.Link{Delay: clean.Delay, Loss: c.loss}, 60, serverConfig{}, clientConfig{Input: func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
			return append(binary.LittleEndian.AppendUint32(dst, uint32(d.now/ms)), make([]byte, c.size-4)...)
		}})
		for _, share := range []int{1, 4, 1} { // a dip
			d.net.SetLink(1, 0, netsim.Link{Delay: clean.Delay, Bandwidth: c.kbits * 125 / share, Loss: c.loss})
			d.run(4 * time.Second / time.Duration(share))
		}
		var read, age time.Duration
		d.game.onStep = func(tick *tandem.Tick) {
			if data := tick.Inputs[0].Data; len(data) > 0 {
				read = time.Duration(binary.LittleEndian.Uint32(data)) * ms
			}
			age += (d.now - read) / (20 * 60)
		}
		d.run(20 * time.Second)
		assert.Less(t, age, 160*ms+time.Duration(c.loss*4000)*ms, "the mean, at %+v", c)
	}
}

func TestEveryInputReachesItsFrame(t *testing.T) {
	for _, c := range []struct {
		rate, fps, size int
		drift           float64
	}{
		{240, 60, 256, 0}, {240, 30, 128, 0}, {60, 15, 256, 0}, {20, 144, 8, 0},
		{60, 60, 2, -0.05}, {60, 60, 2, 0.05}, {240, 60, 256, -0.05}, {60, 144, 2, -0.1}, {30, 60, 2, 0.1},
	} {
		noise := func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
			dst = append(dst, make([]byte, c.size)...)
			_, _ = rand.NewChaCha8([32]byte{byte(f), byte(f >> 8)}).Read(dst)
			return dst
		}
		d := newDuet(t, clean, c.rate, serverConfig{}, clientConfig{Input: noise})
		d.guest.period, d.guest.drift = hertz(c.fps), c.drift
		d.run(5 * time.Second)
		wrong, before := 0, d.client.Stats().BytesSent
		d.game.onStep = func(tick *tandem.Tick) {
			if !bytes.Equal(tick.Inputs[0].Data, noise(0, tick.Frame, nil)) {
				wrong++
			}
		}
		d.run(20 * time.Second)
		assert.Zero(t, wrong, "%+v", c)
		assert.Less(t, d.client.Stats().BytesSent-before, int64(20*c.rate*(3*c.size+100)), "%+v", c)
	}
}

func TestClientsFollowAServerThatCannotKeepUp(t *testing.T) {
	d := newDuet(t, clean, 60, serverConfig{}, clientConfig{Input: func(_ tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, byte(f)) }})
	d.game.onStep = func(*tandem.Tick) { d.hosting.next += 25 * ms }
	d.hosting.period = hertz(1000)
	d.run(10 * time.Second)
	before := d.server.Stats()
	require.Less(t, before.Speed, 0.8)
	d.run(10 * time.Second)
	assert.Less(t, d.server.Stats().LateInputs-before.LateInputs, int64(8))
	assert.Less(t, d.client.Frame()-d.server.Frame(), tandem.Frame(12))
}

func TestAVariableServerRunsOneFrameAnUpdate(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for name, period := range map[string]func() time.Duration{
		"slow": hertz(25), "fast": hertz(144), "uneven": func() time.Duration { return time.Duration(5+dice.IntN(30)) * ms },
	} {
		var d *duet
		d = newDuet(t, clean, 60, serverConfig{Variable: true}, clientConfig{Input: func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
			return append(dst, byte(d.now/(200*ms)%2))
		}})
		d.hosting.period = period
		d.run(4 * time.Second)
		var stepped, predicted time.Duration
		var updates, predictions int
		from, first, shots := d.hosting.next, d.server.Frame(), d.shots
		d.run(from - d.now)
		d.game.onStep = func(tick *tandem.Tick) { stepped += tick.Elapsed }
		d.mirror.onStep = func(tick *tandem.Tick) { predicted, predictions = predicted+tick.Elapsed, predictions+1 }
		last := from
		d.hosting.after = func() { updates, last = updates+1, d.now }
		d.run(20 * time.Second)
		assert.EqualValues(t, updates+1, d.server.Frame()-first, name)
		assert.Equal(t, last-from, stepped, name)
		assert.InEpsilon(t, stepped/time.Duration(updates), predicted/time.Duration(predictions), 0.05, name)
		assert.InDelta(t, 50, d.shots-shots, 1, name)
		assert.Zero(t, d.effects[tandem.EffectCancelled], name)
	}
}

func TestAnOverloadedServerSlowsDownAndStaysHeard(t *testing.T) {
	for _, c := range []struct {
		rate int
		cost time.Duration
	}{{60, 50 * ms}, {60, 90 * ms}, {240, 20 * ms}} {
		d := newDuet(t, clean, c.rate, serverConfig{}, clientConfig{})
		d.run(2 * time.Second)
		var spent, longest time.Duration
		d.game.onStep = func(*tandem.Tick) { spent += c.cost }
		d.hosting.after = func() { d.hosting.next, longest, spent = max(d.hosting.next, d.now+spent), max(longest, spent), 0 }
		d.run(5 * time.Second)
		longest = 0
		d.run(30 * time.Second)
		assert.Less(t, longest, 200*ms, "%+v", c)
		assert.InEpsilon(t, float64(time.Second/time.Duration(c.rate))/float64(c.cost), d.client.Stats().Speed, 0.1, "%+v", c)
		d.game.onStep = nil
		d.run(10 * time.Second)
		assert.Equal(t, 1.0, d.server.Stats().Speed, "%+v", c)
	}
}
