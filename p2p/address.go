package p2p

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// serverURLs parses a list of addresses, and reports whether all are on loopback.
func serverURLs(typed string) (urls []*url.URL, loopback bool, err error) {
	loopback = true
	for address := range strings.SplitSeq(strings.Trim(typed, ", \t\r\n"), ",") {
		u, err := serverURL(address)
		if err != nil {
			return nil, false, err
		}
		urls, loopback = append(urls, u), loopback && isLoopback(u.Hostname())
	}
	return urls, loopback, nil
}

// serverURL turns an address as people type it into a websocket URL.
func serverURL(typed string) (*url.URL, error) {
	address := strings.TrimSpace(typed)
	if address == "" {
		return nil, errors.New("the server's address is empty")
	}
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("the server's address %q: %w", typed, errors.Unwrap(err))
	}
	if u.Host == "" {
		return nil, fmt.Errorf("the server's address %q has no host", typed)
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16); err != nil || strings.ContainsAny(u.Host, ";") {
		return nil, fmt.Errorf("the server's address %q has no valid host and port", typed)
	}
	u.Host = strings.ToLower(u.Host)
	// What a server prints when it listens everywhere means this machine.
	if host := u.Hostname(); host == "" || net.ParseIP(host).IsUnspecified() {
		u.Host = strings.TrimSuffix("127.0.0.1:"+u.Port(), ":")
	}
	switch u.Scheme {
	case "ws", "http":
		u.Scheme = "ws"
	case "wss", "https":
		u.Scheme = "wss"
	case "":
		u.Scheme = "ws"
		if u.Port() == "443" || u.Port() == "" && !isLoopback(u.Hostname()) {
			u.Scheme = "wss"
		}
	default:
		return nil, fmt.Errorf("the server's address %q must start with ws, wss, http, https or its host", typed)
	}
	return u, nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(strings.TrimSuffix(host, "."), "localhost") || net.ParseIP(host).IsLoopback()
}

// usableICEServers leaves out URLs that do not parse, and on loopback those of other machines.
func usableICEServers(offered []rendezvous.ICEServer, loopback bool) (usable []webrtc.ICEServer) {
	for _, server := range offered {
		for _, address := range server.URLs {
			if uri, err := stun.ParseURI(address); err == nil && (!loopback || isLoopback(uri.Host)) {
				usable = append(usable, webrtc.ICEServer{
					URLs: []string{address}, Username: server.Username, Credential: server.Credential,
				})
			}
		}
	}
	return usable
}
