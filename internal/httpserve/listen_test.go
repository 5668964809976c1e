package httpserve

import (
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
)

type fakeConn struct {
	net.Conn
	from   string
	closed bool
}

func (c *fakeConn) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.from))
}
func (c *fakeConn) Close() error { c.closed = true; return nil }

func TestAnAddressHasOnlySoManyConnections(t *testing.T) {
	note := LimitPerAddress(1, []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")})
	open := func(from string) *fakeConn {
		c := &fakeConn{from: from}
		note(c, http.StateNew)
		note(c, http.StateIdle)
		if c.closed {
			note(c, http.StateClosed)
		}
		return c
	}
	first := open("[2001:db8::1]:1")
	assert.True(t, open("[2001:db8::2]:1").closed)
	for _, from := range []string{"192.0.2.1:1", "10.0.0.1:1", "10.0.0.1:2", "127.0.0.1:1", "127.0.0.1:2"} {
		assert.False(t, open(from).closed, from)
	}
	note(first, http.StateClosed)
	assert.False(t, open("[2001:db8::2]:1").closed)
}
