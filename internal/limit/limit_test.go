package limit

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
)

func TestWithinIncludesBothEnds(t *testing.T) {
	assert.NoError(t, Within("size", 2, 2, 5))
	assert.NoError(t, Within("size", 5, 2, 5))
	for _, got := range []int{1, 6} {
		assert.Equal(t, &tandem.LimitError{What: "size", Got: got, Min: 2, Max: 5}, Within("size", got, 2, 5))
	}
}

func TestASecretIsAbsentOrLongEnough(t *testing.T) {
	assert.NoError(t, Secret(nil))
	assert.NoError(t, Secret(make([]byte, 16)))
	assert.EqualError(t, Secret(make([]byte, 15)), "the secret has 15 bytes, and needs at least 16")
}
