package inputbuf_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem/inputbuf"
)

func TestALatchShowsEachPressOnce(t *testing.T) {
	const jump, fire = 1, 1 << 15
	for name, c := range map[string]struct{ holds, want []uint16 }{
		"held":               {[]uint16{jump}, []uint16{jump, jump, jump}},
		"between two frames": {[]uint16{fire, 0}, []uint16{fire, 0, 0}},
		"twice, and held":    {[]uint16{jump, 0, jump | fire, jump}, []uint16{jump | fire, 0, jump, jump}},
		"mashed in a stall":  {[]uint16{1, 0, 1, 0, 1, 0, 1, 0, 1, 0}, []uint16{1, 0, 1, 0, 1, 0, 0, 0}},
	} {
		var latch inputbuf.Latch[uint16]
		for _, down := range c.holds {
			latch.Hold(down)
		}
		var got []uint16
		for range c.want {
			got = append(got, latch.Read())
		}
		assert.Equal(t, c.want, got, name)
	}
}
