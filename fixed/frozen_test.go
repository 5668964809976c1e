package fixed_test

import (
	"encoding/binary"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// Where a function is not correctly rounded, a bound does not fix its bits, and
// these digests do. A change that alters one breaks recorded replays.
func TestResultsAreFrozen(t *testing.T) {
	results := map[string][]byte{}
	record := func(name string, values ...fixed.Num) {
		for _, value := range values {
			results[name] = binary.LittleEndian.AppendUint32(results[name], uint32(value))
		}
	}
	r := rng.New(10)
	for range 50_000 {
		for _, u := range unary {
			record(u.name, u.f(draw(&r)), u.f(r.FixedRange(u.lo, u.hi)))
		}
		v, w, a := drawVec3(&r), drawVec3(&r), draw(&r)
		record("Atan2", fixed.Atan2(v.Y, v.X))
		record("Pow", fixed.Pow(v.X, a), fixed.Pow(r.FixedRange(0, 8*fixed.One), r.FixedRange(0, 8*fixed.One)))
		direction, turned, flat := v.Normalize(), v.Rotate(w, a), fixed.Vec2{X: v.X, Y: v.Y}.Rotate(a)
		record("Normalize", direction.X, direction.Y, direction.Z)
		record("Rotate", turned.X, turned.Y, turned.Z, flat.X, flat.Y)
	}
	digests := map[string]uint64{}
	for name, bytes := range results {
		digests[name] = xxh3.Hash(bytes)
	}
	assert.Equal(t, map[string]uint64{
		"Acos":      0x601c1da819862389,
		"Asin":      0xc204b4e8ca1f69a4,
		"Atan2":     0x9a6f332af6fc9e32,
		"Cos":       0x895b2abd2f01c2c4,
		"Exp":       0xcf3d8f779a1fc95d,
		"Log":       0x51529c3f8730a28d,
		"Normalize": 0xcc8d1be74e485340,
		"Pow":       0x883c9b41f1ef3179,
		"Rotate":    0x391c50917a5a8bfc,
		"Sin":       0x00e89e247e57cbe3,
		"Sqrt":      0xaf9faba5328014ee,
		"Tan":       0xe01d98c879ec2d9e,
	}, digests)
}

func TestHotFunctionsInline(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("inlining costs differ between architectures")
	}
	out, err := exec.Command("go", "build", "-gcflags=-m", ".").CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, name := range []string{"Num.Add", "Num.Sub", "Num.Mul", "Num.Div", "Sqrt", "Sin", "Cos"} {
		assert.Contains(t, string(out), "can inline "+name+"\n")
	}
}
