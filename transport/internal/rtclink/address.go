package rtclink

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Address implements hub.Dialer. It returns the handler's URL.
func (Dialer) Address(text string) (string, error) {
	address := strings.TrimSpace(text)
	if strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//") {
		address = pageOrigin() + address
	}
	if !strings.Contains(address, "://") {
		if port, _, _ := strings.Cut(address, "/"); isPort(port) {
			address = ":" + address
		}
		address = "//" + strings.TrimPrefix(address, "//")
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || !isPort(cmp.Or(u.Port(), "0")) || u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https" {
		return "", fmt.Errorf("the address %q is not a URL such as https://HOST:PORT/PATH, with a port up to 65535", text)
	}
	u.Host = strings.ToLower(u.Host)
	// What a server prints when it listens everywhere means this machine.
	if host := u.Hostname(); host == "" || net.ParseIP(host).IsUnspecified() {
		u.Host = strings.TrimSuffix("127.0.0.1:"+u.Port(), ":")
	}
	if u.Scheme == "" {
		u.Scheme = "https"
		if host := u.Hostname(); host == "localhost" || net.ParseIP(host).IsLoopback() {
			u.Scheme = "http"
		}
	}
	return u.String(), nil
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}
