//go:build !js

package p2p

import (
	"testing"

	"github.com/tandem/tandem/conformance"
	"github.com/tandem/tandem/signal"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	conformance.CheckTransport(t, func(t *testing.T) (mesh conformance.Mesh) {
		config, _ := serve(t, signal.Config{})
		config.Players = 3
		for _, conn := range joinAll(t, config, config, config) {
			mesh.Transports = append(mesh.Transports, conn)
		}
		return mesh
	})
}
