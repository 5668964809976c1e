package rollback_test

import (
	"testing"

	"github.com/tandem/tandem/internal/testkit/pace"
)

func TestMain(m *testing.M) {
	pace.CollectRarely()
	m.Run()
}
