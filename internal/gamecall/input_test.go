package gamecall

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
)

func TestWhatIsEmptyInAnInputIsNil(t *testing.T) {
	assert.Equal(t, tandem.Input{Present: true}, Input(true, []byte{}, [][]byte{}))
	assert.Equal(t, tandem.Input{}, Input(false, []byte{1}, [][]byte{{}}))
}

func TestAnInputHasNoSpareCapacityAndNoNilCommand(t *testing.T) {
	in := Input(true, make([]byte, 1, 8), append(make([][]byte, 0, 8), nil, make([]byte, 2, 8)))
	assert.Equal(t, [][]byte{{}, {0, 0}}, in.Commands)
	assert.Equal(t, []int{1, 2, 0, 2}, []int{cap(in.Data), cap(in.Commands), cap(in.Commands[0]), cap(in.Commands[1])})
}

func TestClonedInputsAreEqualAndShareNothing(t *testing.T) {
	sample := func() []tandem.Input {
		return []tandem.Input{{Present: true, Data: []byte{1}, Commands: [][]byte{{2}, {}}}, {}, {Present: true}}
	}
	inputs := sample()
	clones := CloneInputs(inputs)
	assert.Equal(t, sample(), clones)
	assert.Equal(t, 1, cap(clones[0].Data))

	clones[0].Data[0], clones[0].Commands[0][0], clones[0].Commands[1], clones[1].Present = 9, 9, nil, true
	assert.Equal(t, sample(), inputs)
}
