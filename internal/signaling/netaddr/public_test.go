package netaddr

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "1.2.3.4 100.128.0.1 172.32.0.1 223.255.255.254 2600::1 2001:200::1",
		false: `0.0.0.0 0.1.2.3 127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1
			192.0.0.1 192.0.2.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fec0::1 fd00::1
			ff02::1 2600::1%eth0 ::10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::1 2001::1 2001:db8::1`,
	} {
		for text := range strings.FieldsSeq(addresses) {
			address := netip.MustParseAddr(text)
			assert.Equal(t, want, IsPublic(address), text)
			if address.Is4() {
				assert.Equal(t, want, IsPublic(netip.AddrFrom16(address.As16())), "mapped %s", text)
			}
		}
	}
	assert.False(t, IsPublic(netip.Addr{}))
}
