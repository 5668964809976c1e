package authority_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
)

// One of two runners respawns, and the other is drawn as smoothly as ever.
func ExampleBuffer_Fraction() {
	type runner struct {
		X       float64
		Spawned tandem.Frame // Step sets it to Tick.Frame+1
	}
	var runners authority.Buffer[[2]runner]
	runners.Put(3, [2]runner{{X: 30}, {X: 900}}) // in ClientConfig.OnSnapshot
	runners.Put(9, [2]runner{{X: 90}, {X: 10, Spawned: 6}})

	for _, viewed := range []float64{5, 7} {
		from, to, _ := runners.At(viewed)
		for i := range to {
			fraction := runners.Fraction(viewed, to[i].Spawned)
			fmt.Printf("at frame %v, runner %d is at %.0f\n", viewed, i, from[i].X+(to[i].X-from[i].X)*fraction)
		}
	}
	// Output:
	// at frame 5, runner 0 is at 50
	// at frame 5, runner 1 is at 900
	// at frame 7, runner 0 is at 70
	// at frame 7, runner 1 is at 10
}

func drawnFrom(b *authority.Buffer[float64], viewed float64) float64 {
	from, to, fraction := b.At(viewed)
	return from + (to-from)*fraction
}

func TestBufferJumpsOnTheFrameOfATeleport(t *testing.T) {
	b := &authority.Buffer[float64]{Extrapolate: 4}
	b.Add(4, 4)
	b.Add(8, 8)
	b.Teleport(11)
	assert.Equal(t, 10.0, drawnFrom(b, 12), "extrapolation stops short of it")
	b.Add(16, 1016)
	for viewed, want := range map[float64]float64{6: 6, 8: 8, 10.9: 8, 11: 1016, 16: 1016, 19: 1016} {
		assert.Equal(t, want, drawnFrom(b, viewed), "at %v", viewed)
	}
	b.Add(20, 1020)
	b.Teleport(11)
	assert.Equal(t, 1018.0, drawnFrom(b, 18))
	assert.Equal(t, 1022.0, drawnFrom(b, 22))
	assert.Equal(t, 1.25, b.Fraction(24, 22), "one object's extrapolation stops short too")
}

// The object is at 1e6 times its count of teleports, plus the frame.
func TestBufferNeverDrawsBetweenTwoLives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type object struct {
			x          float64
			teleported tandem.Frame
		}
		whole, part := &authority.Buffer[float64]{Extrapolate: 6}, &authority.Buffer[object]{Extrapolate: 6}
		var now object
		tellFirst := rapid.Bool().Draw(t, "tell first")
		for f := tandem.Frame(1); f < 400; f++ {
			now.x++
			if rapid.IntRange(0, 9).Draw(t, "teleport") == 5 {
				now = object{now.x + 1e6, f}
			}
			if f > 1 && rapid.Bool().Draw(t, "lost") {
				continue
			}
			if tellFirst {
				whole.Teleport(now.teleported)
			}
			whole.Put(f, now.x)
			whole.Teleport(now.teleported)
			part.Put(f, now)

			viewed := float64(f) + float64(rapid.IntRange(-80, 40).Draw(t, "quarters"))/4
			x := drawnFrom(whole, viewed)
			require.Less(t, x-float64(int(x/1e6))*1e6, 410.0)
			from, to, _ := part.At(viewed)
			require.InDelta(t, x, from.x+(to.x-from.x)*part.Fraction(viewed, to.teleported), 1e-6)
		}
	})
}

func TestBufferFollowsARestartOnlyThroughPut(t *testing.T) {
	b := new(authority.Buffer[float64])
	for f := range tandem.Frame(300) {
		b.Put(f, float64(f))
	}
	assert.Equal(t, 172.0, drawnFrom(b, 0), "the oldest of 128")
	assert.Equal(t, 255.5, drawnFrom(b, 255.5))
	b.Add(299, -1)
	b.Add(2, -1)
	assert.Equal(t, 299.0, drawnFrom(b, 299))
	b.Put(299, 300)
	assert.Equal(t, 299.0, drawnFrom(b, 298.5), "the same frame replaces")

	b.Teleport(350)
	b.Put(0, 1000)
	b.Put(400, 1400)
	assert.Equal(t, 1200.0, drawnFrom(b, 200), "nothing is left of the last match")
	b.Reset()
	assert.Zero(t, drawnFrom(b, 200))
	assert.Zero(t, b.Fraction(200, 0))
}

func TestAFullBufferDoesNotAllocate(t *testing.T) {
	var b authority.Buffer[[4]float64]
	var f tandem.Frame
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 1000 {
			f++
			b.Teleport(f)
			b.Add(f, [4]float64{})
			b.At(float64(f - 2))
		}
	}))
}
