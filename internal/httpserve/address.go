// Package httpserve is what the signal server and the ladder both need to face the internet:
// a client's true address, a listener with TLS, and a log.
package httpserve

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// ClientAddress returns the nearest hop that is not a trusted proxy. What lies
// beyond that one in X-Forwarded-For is the client's own claim.
func ClientAddress(r *http.Request, proxies []netip.Prefix) netip.Addr {
	address := parseHop(r.RemoteAddr)
	if !address.IsValid() {
		address = netip.IPv6Loopback() // a Unix socket
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		next := parseHop(strings.TrimSpace(hop))
		if !Contains(proxies, address) || !next.IsValid() {
			break
		}
		address = next
	}
	return address
}

func parseHop(text string) netip.Addr {
	withPort, _ := netip.ParseAddrPort(text)
	bare, _ := netip.ParseAddr(text)
	return cmp.Or(withPort.Addr(), bare).Unmap().WithZone("")
}

// Home is what a limit counts as one address: in IPv6 a whole /64.
func Home(address netip.Addr) netip.Prefix {
	return netip.PrefixFrom(address, min(address.BitLen(), 64)).Masked()
}

// Contains reports whether one of the networks has the address.
func Contains(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(address.Unmap()) })
}

// ParseNetworks reads a flag's addresses and networks.
func ParseNetworks(list []string) (all []netip.Prefix, err error) {
	for text := range strings.FieldsSeq(strings.Join(list, " ")) {
		if address, err := netip.ParseAddr(text); err == nil {
			text = fmt.Sprintf("%v/%d", address, address.BitLen())
		}
		network, err := netip.ParsePrefix(text)
		if err != nil {
			return nil, fmt.Errorf("%q is neither an address nor a network such as 10.0.0.0/8", text)
		}
		all = append(all, network)
	}
	return all, nil
}
