package netsim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/conformance"
	"github.com/tandem/tandem/netsim"
)

var faulty = netsim.Link{Delay: 20 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.3, Burst: 3, Duplicate: 0.2, Reorder: 0.2}

func mesh(link netsim.Link) conformance.Mesh {
	network := netsim.New(1, link)
	return conformance.Mesh{Clock: network, Transports: []tandem.Transport{network.Endpoint(0), network.Endpoint(7), network.Endpoint(300)}}
}

func TestEndpointsConform(t *testing.T) {
	for name, link := range map[string]netsim.Link{"perfect": {}, "faulty": faulty, "narrow": {Bandwidth: 50_000}} {
		t.Run(name, func(t *testing.T) {
			conformance.CheckTransport(t, func(*testing.T) conformance.Mesh { return mesh(link) })
		})
	}
}

func TestWrappedTransportsConform(t *testing.T) {
	conformance.CheckTransport(t, func(t *testing.T) conformance.Mesh {
		wrapped := mesh(netsim.Link{}).Transports
		for i, inner := range wrapped {
			var err error
			wrapped[i], err = netsim.Wrap(inner, uint64(i), faulty)
			require.NoError(t, err)
		}
		return conformance.Mesh{Transports: wrapped}
	})
}
