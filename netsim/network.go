// Package netsim is a seeded network on a virtual clock: delay, jitter, loss,
// duplicates, reordering, bandwidth, partitions and recorded traces. The same
// seed and the same calls give the same packets at the same times on every
// platform, so a test of netcode neither sleeps nor flakes.
//
// Give each session an [Endpoint] as its transport, then call
// [Network.Advance] and each session's Update with [Network.Now] in a loop.
// [Wrap] puts the same faults on a real transport.
package netsim

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
)

// Network joins any number of endpoints, each pair by a [Link] in each
// direction. It and its endpoints belong to one goroutine at a time.
type Network struct {
	seed       uint64
	link       Link // for paths not used yet
	start      time.Time
	elapsed    time.Duration
	endpoints  map[tandem.PeerID]*Endpoint
	paths      []*path
	partitions [][]tandem.PeerID
}

// New returns a network on which every direction starts as link. Its clock
// starts at midnight UTC on 1 January 2000.
func New(seed uint64, link Link) *Network {
	link.mustBeValid()
	return &Network{
		seed:      seed,
		link:      link,
		start:     time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC),
		endpoints: map[tandem.PeerID]*Endpoint{},
	}
}

// Endpoint returns the transport of peer id, the same one each time. Packets
// sent to id before the first call are waiting in it.
func (n *Network) Endpoint(id tandem.PeerID) *Endpoint {
	e := n.endpoints[id]
	if e == nil {
		e = &Endpoint{network: n, id: id, paths: map[tandem.PeerID]*path{}}
		n.endpoints[id] = e
	}
	return e
}

// Now is the virtual time.
func (n *Network) Now() time.Time { return n.start.Add(n.elapsed) }

// Advance moves the clock forward. It panics if d is negative.
func (n *Network) Advance(d time.Duration) {
	if d < 0 {
		panic(fmt.Sprintf("netsim: cannot advance the clock by %v", d))
	}
	n.elapsed += d
}

// SetLink changes one direction, for packets sent from now on.
func (n *Network) SetLink(from, to tandem.PeerID, link Link) {
	link.mustBeValid()
	n.Endpoint(from).pathTo(to).Link = link
}

// SetAll changes every direction, those given to SetLink and those of future
// endpoints included. Cuts stay.
func (n *Network) SetAll(link Link) {
	link.mustBeValid()
	n.link = link
	for _, p := range n.paths {
		p.Link = link
	}
}

// Cut loses all that is sent in one direction until Heal. Packets already on
// their way still arrive.
func (n *Network) Cut(from, to tandem.PeerID) {
	n.Endpoint(from).pathTo(to).cut = true
}

// Partition cuts both directions between the peers of side and all others,
// future endpoints included. It adds to earlier cuts.
func (n *Network) Partition(side ...tandem.PeerID) {
	n.partitions = append(n.partitions, slices.Clone(side))
	for _, p := range n.paths {
		p.cut = p.cut || p.crosses(side)
	}
}

// Heal undoes every Cut and Partition.
func (n *Network) Heal() {
	n.partitions = nil
	for _, p := range n.paths {
		p.cut = false
	}
}

func (n *Network) newPath(from, to *Endpoint) *path {
	p := &path{Link: n.link, from: from, to: to}
	// The odd multiplier keeps neighbouring ids and seeds from starting alike.
	const scatter = 0x9E3779B97F4A7C15
	p.random.Seed(n.seed, (n.seed^uint64(from.id)<<48^uint64(to.id)<<32)*scatter+uint64(from.id)<<16+uint64(to.id))
	p.cut = slices.ContainsFunc(n.partitions, p.crosses)
	n.paths = append(n.paths, p)
	return p
}

func (p *path) crosses(side []tandem.PeerID) bool {
	return slices.Contains(side, p.from.id) != slices.Contains(side, p.to.id)
}
