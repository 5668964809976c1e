package seating

import (
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

func TestAPersonDecidesWhereBothHaveOne(t *testing.T) {
	one, two, none := wire.PublicKey{1}, wire.PublicKey{2}, wire.PublicKey{}
	owners := [][]byte{Owner(one, ""), Owner(one, "ada"), Owner(two, "bo"), Owner(none, "cy"), nil, []byte("of a later version")}
	assert.EqualValues(t, 0b0011, Owned(owners, Owner(one, "")))
	assert.EqualValues(t, 0b0101, Owned(owners, Owner(one, "bo")))
	assert.EqualValues(t, 0b1000, Owned(owners, Owner(none, "cy")))
	assert.Zero(t, Owned(owners, Owner(none, "di")))
	assert.Zero(t, Owned(owners, Owner(none, "")))
}

func TestEveryoneGetsAsManyOfItsOwnSeatsAsItCameFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		peers := rapid.SampledFrom([]tandem.PeerID{0, 1, 2, 3, tandem.NoPeer})
		saved := rapid.SliceOfN(peers, 1, 8).Draw(t, "saved")
		arrived := rapid.SliceOfN(peers, len(saved), len(saved)).Draw(t, "arrived")
		seatsOf := func(seats []tandem.PeerID, peer tandem.PeerID) (mask uint64) {
			for seat, holder := range seats {
				if holder == peer {
					mask |= 1 << seat
				}
			}
			return mask
		}
		seats := Arrange(arrived, func(peer tandem.PeerID) uint64 { return seatsOf(saved, peer) })
		require.True(t, Valid(arrived, seats))
		for peer := range tandem.PeerID(4) {
			want := min(bits.OnesCount64(seatsOf(saved, peer)), bits.OnesCount64(seatsOf(arrived, peer)))
			require.Equal(t, want, bits.OnesCount64(seatsOf(saved, peer)&seatsOf(seats, peer)))
		}
		require.True(t, slices.Equal(arrived, Arrange(arrived, func(tandem.PeerID) uint64 { return 0 })))
		require.True(t, Valid(arrived, Arrange(arrived, func(tandem.PeerID) uint64 { return ^uint64(0) })), "whatever they claim")
	})
}
