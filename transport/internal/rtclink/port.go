//go:build !js

package rtclink

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/pion/ice/v4"

	"github.com/tandem/tandem/internal/udpsocket"
)

const maxAnnounced = 8

// port is the one UDP socket that all of a server's connections share.
type port struct {
	*ice.UDPMuxDefault
	bound  netip.AddrPort
	public netip.Addr // zero if there is none
}

func openPort(address *net.UDPAddr, publicIP string) (*port, error) {
	public, err := parsePublic(publicIP)
	if err != nil {
		return nil, err
	}
	if err := checkReachable(address.AddrPort().Addr().Unmap(), public); err != nil {
		return nil, err
	}
	conn, err := net.ListenUDP("udp", address)
	if err != nil {
		return nil, fmt.Errorf("the port for WebRTC, which must be one of its own: %w", err)
	}
	_ = conn.SetReadBuffer(1 << 20) // for many clients at once; the system may grant less
	bound := conn.LocalAddr().(*net.UDPAddr).AddrPort()
	return &port{
		UDPMuxDefault: ice.NewUDPMuxDefault(ice.UDPMuxParams{UDPConn: socket{conn}, Logger: silent.NewLogger("")}),
		bound:         netip.AddrPortFrom(bound.Addr().Unmap(), bound.Port()), public: public,
	}, nil
}

func parsePublic(text string) (netip.Addr, error) {
	if strings.TrimSpace(text) == "" {
		return netip.Addr{}, nil
	}
	public, err := netip.ParseAddr(strings.Trim(strings.TrimSpace(text), "[]"))
	if err != nil || public.Zone() != "" || !public.IsGlobalUnicast() && !public.IsLoopback() {
		return public, fmt.Errorf("the public IP %q is not the IP address of a host, without a port", text)
	}
	return public.Unmap(), nil
}

func checkReachable(bound, public netip.Addr) error {
	switch {
	case bound == netip.IPv6Loopback() || public == netip.IPv6Loopback():
		return errors.New("WebRTC's clients cannot reach ::1: use 127.0.0.1")
	case !public.IsValid() || bound.IsUnspecified():
	case bound.IsLoopback() && !public.IsLoopback():
		return fmt.Errorf("the public IP %v cannot reach a server that listens on loopback: listen at 0.0.0.0", public)
	case bound.Is4() != public.Is4():
		return fmt.Errorf("the public IP %v and the server's address %v are not both IPv4 or both IPv6", public, bound)
	}
	return nil
}

// GetListenAddresses implements ice.UDPMux. The mux has one queue for each IP version, so
// ICE needs one candidate for each. Clients never see those, but what announced returns.
func (p *port) GetListenAddresses() []net.Addr {
	if !p.bound.Addr().IsUnspecified() {
		return []net.Addr{p.LocalAddr()}
	}
	number := int(p.bound.Port())
	return []net.Addr{&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: number}, &net.UDPAddr{IP: net.IPv6loopback, Port: number}}
}

// announced lists the addresses at which clients are to look for the port.
func (p *port) announced() (addresses []netip.AddrPort) {
	if p.public.IsValid() {
		return []netip.AddrPort{netip.AddrPortFrom(p.public, p.bound.Port())}
	}
	if !p.bound.Addr().IsUnspecified() {
		return []netip.AddrPort{netip.AddrPortFrom(p.bound.Addr().WithZone(""), p.bound.Port())}
	}
	own, _ := net.InterfaceAddrs() // without them, loopback is all that is known
	for _, address := range own {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() && len(addresses) < maxAnnounced {
			addresses = append(addresses, netip.AddrPortFrom(prefix.Addr(), p.bound.Port()))
		}
	}
	if len(addresses) == 0 {
		addresses = append(addresses, netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), p.bound.Port()))
	}
	return addresses
}

// socket hides failed reads from the mux, which closes for good on the first. On Windows
// anyone could cause one, with a large datagram.
type socket struct{ *net.UDPConn }

// ReadFromAddrPort implements ice.AddrPortReaderWriter.
func (s socket) ReadFromAddrPort(datagram []byte) (int, netip.AddrPort, error) {
	for {
		n, from, err := s.ReadFromUDPAddrPort(datagram)
		if err == nil || errors.Is(err, net.ErrClosed) {
			return n, from, err
		}
		if !udpsocket.IsOversized(err) {
			time.Sleep(time.Millisecond) // in case it lasts
		}
	}
}

// WriteToAddrPort implements ice.AddrPortReaderWriter.
func (s socket) WriteToAddrPort(datagram []byte, to netip.AddrPort) (int, error) {
	return s.WriteToUDPAddrPort(datagram, to)
}
