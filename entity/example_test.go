package entity_test

import (
	"fmt"

	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
)

type herd struct {
	IDs      entity.Pool
	Pos, Vel entity.Store[fixed.Vec2] // get the same calls, so their rows line up

	grid    entity.Grid           `state:"-"`
	workers entity.Workers[*herd] `state:"-"`
}

func (h *herd) move(lo, hi int) {
	pos, vel := h.Pos.Values(), h.Vel.Values()
	for row := lo; row < hi; row++ {
		pos[row] = pos[row].Add(vel[row])
	}
}

func Example() {
	var h herd
	for x := range 1000 {
		id := h.IDs.Create()
		h.Pos.Set(id, fixed.Vec2{X: fixed.FromInt(x)})
		h.Vel.Set(id, fixed.Vec2{Y: fixed.One})
	}
	h.workers.Run(h.Pos.Len(), 256, &h, (*herd).move)

	h.grid.Build(h.Pos.Values())
	wolf := fixed.Vec2{X: 7 * fixed.One}
	fmt.Println("in sight:", h.grid.AppendWithin(nil, wolf, 2*fixed.One))
	if row, ok := h.grid.Nearest(wolf, fixed.Max, nil); ok {
		prey := h.Pos.IDs()[row]
		h.Pos.Remove(prey)
		h.Vel.Remove(prey)
		h.IDs.Destroy(prey)
		fmt.Println("eaten:", prey, "born:", h.IDs.Create())
	}
	// Output:
	// in sight: [6 7 8]
	// eaten: 7v1 born: 7v2
}
