// Package udpsocket is a server's UDP socket that answers from the address at which it was asked.
//
// On a socket that listens everywhere, the system picks each reply's source by its routes.
// On a host with two addresses that may be the other one, and the client's socket, or its
// NAT, then drops the reply.
package udpsocket

import (
	"errors"
	"net"
	"net/netip"
	"syscall"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// Route is the two ends of a datagram. Local is zero where the system does not tell it.
type Route struct {
	Remote netip.AddrPort
	Local  netip.Addr
}

// Socket may be read by one goroutine, and written by any.
type Socket struct {
	*net.UDPConn
	control []byte
}

// Listen opens a socket, as [net.ListenPacket] does.
func Listen(network, address string) (*Socket, error) {
	conn, err := net.ListenPacket(network, address)
	if err != nil {
		return nil, err
	}
	s := &Socket{UDPConn: conn.(*net.UDPConn)}
	if s.LocalAddr().(*net.UDPAddr).IP.IsUnspecified() {
		// Each fails on a socket of the other family, and both do on Windows.
		_ = ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
		_ = ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)
		s.control = append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...)
	}
	return s, nil
}

// Receive reads the next datagram.
func (s *Socket) Receive(datagram []byte) (int, Route, error) {
	n, controlSize, _, remote, err := s.ReadMsgUDPAddrPort(datagram, s.control)
	if err != nil {
		return 0, Route{}, err
	}
	return n, Route{Remote: remote, Local: destination(s.control[:controlSize])}, nil
}

func destination(control []byte) netip.Addr {
	if len(control) == 0 {
		return netip.Addr{}
	}
	var v4 ipv4.ControlMessage
	var v6 ipv6.ControlMessage
	ip := net.IP(nil)
	if v4.Parse(control) == nil && v4.Dst != nil {
		ip = v4.Dst
	} else if v6.Parse(control) == nil {
		ip = v6.Dst
	}
	address, _ := netip.AddrFromSlice(ip)
	return address.Unmap()
}

// Send writes a datagram back along a route. If the system refuses the local address, as it
// does one that was a broadcast's or has been removed, it is left to choose.
func (s *Socket) Send(datagram []byte, route Route) (int, error) {
	if route.Local.IsValid() {
		if n, _, err := s.WriteMsgUDPAddrPort(datagram, source(route.Local), route.Remote); err == nil {
			return n, nil
		}
	}
	return s.WriteToUDPAddrPort(datagram, route.Remote)
}

func source(local netip.Addr) []byte {
	if local.Is4() {
		return (&ipv4.ControlMessage{Src: local.AsSlice()}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: local.AsSlice()}).Marshal()
}

// IsOversized reports whether a read failed only because the datagram was larger than the
// buffer. Windows says so, where other systems cut it short. The next read works.
func IsOversized(err error) bool {
	const wsaEMsgSize = syscall.Errno(10040)
	return errors.Is(err, wsaEMsgSize)
}
