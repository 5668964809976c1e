// Package netaddr tells addresses on the open internet from all others.
package netaddr

import (
	"net/netip"
	"slices"
)

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3") // leaves out NAT64 and the other forms that embed IPv4

	reserved = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),       // this network
		netip.MustParsePrefix("100.64.0.0/10"),   // carrier NAT, and some clouds' own services
		netip.MustParsePrefix("192.0.0.0/24"),    // protocol assignments
		netip.MustParsePrefix("192.0.2.0/24"),    // documentation
		netip.MustParsePrefix("192.88.99.0/24"),  // 6to4 relays
		netip.MustParsePrefix("198.18.0.0/15"),   // benchmarks
		netip.MustParsePrefix("198.51.100.0/24"), // documentation
		netip.MustParsePrefix("203.0.113.0/24"),  // documentation
		netip.MustParsePrefix("240.0.0.0/4"),     // unassigned
		netip.MustParsePrefix("2001::/23"),       // protocol assignments, Teredo among them
		netip.MustParsePrefix("2001:db8::/32"),   // documentation
		netip.MustParsePrefix("2002::/16"),       // 6to4, which embeds any IPv4 address
		netip.MustParsePrefix("3fff::/20"),       // documentation
	}
)

// IsPublic reports whether address is one host on the open internet. A TURN server that
// sent to any other would let strangers into the network that the server stands in.
func IsPublic(address netip.Addr) bool {
	address = address.Unmap()
	specialIPv6 := address.Is6() && !globalIPv6.Contains(address)
	if !address.IsGlobalUnicast() || address.IsPrivate() || specialIPv6 {
		return false
	}
	return !slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(address) })
}
