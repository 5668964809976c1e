package command_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/command"
	"github.com/tandem/tandem/state"
)

func TestACommandMayHoldAMap(t *testing.T) {
	type trade struct {
		Slots state.Map[int8, int8]
		Goods state.Map[string, struct{ Count int8 }]
	}
	registry := command.NewRegistry[*[]trade]()
	kind := command.Register(registry, 1, "trade", func(seen *[]trade, _ tandem.Player, c *trade) { *seen = append(*seen, *c) })
	var sent trade
	sent.Slots.Set(0, 5)
	sent.Slots.Set(3, 6)
	sent.Goods.At("ore")
	sent.Goods.At("wood").Count = 40
	encoded, err := kind.Encode(sent)
	require.NoError(t, err)
	assert.Equal(t, `trade keys(Slots)[0]=0 Slots[0]=5 keys(Slots)[1]=3 Slots[3]=6 `+
		`keys(Goods)[0]="ore" Goods["ore"].Count=0 keys(Goods)[1]="wood" Goods["wood"].Count=40`, registry.Format(encoded))

	var seen []trade
	registry.Dispatch(&seen, &tandem.Tick{Inputs: []tandem.Input{{Present: true, Commands: [][]byte{encoded}}}})
	assert.Equal(t, []trade{sent}, seen)
}
