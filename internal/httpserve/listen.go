package httpserve

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"

	"github.com/tandem/tandem/internal/textfile"
)

// Listen takes the values of --listen, --tls-cert and --tls-key. Without the files it is plain TCP.
func Listen(address, certFile, keyFile string) (net.Listener, error) {
	if (certFile == "") != (keyFile == "") {
		return nil, errors.New("--tls-cert and --tls-key go together")
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --listen)", err)
	}
	if certFile == "" {
		return listener, nil
	}
	certificate, err := ReadCertificate(certFile, keyFile)
	if err != nil {
		_ = listener.Close()
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), nil
}

// ReadCertificate reads a PEM chain and its private key.
func ReadCertificate(certFile, keyFile string) (tls.Certificate, error) {
	chain, chainErr := textfile.Read(certFile)
	key, keyErr := textfile.Read(keyFile)
	if err := cmp.Or(chainErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(chain, key)
}

// Logger takes the values of --log-level and --log-json.
func Logger(to io.Writer, level slog.Level, asJSON bool) *slog.Logger {
	handling := &slog.HandlerOptions{Level: level}
	if asJSON {
		return slog.New(slog.NewJSONHandler(to, handling))
	}
	return slog.New(slog.NewTextHandler(to, handling))
}

// LimitPerAddress is an http.Server's ConnState, which closes an address's connections beyond so many.
// Loopback and the proxies have no limit.
func LimitPerAddress(most int, proxies []netip.Prefix) func(net.Conn, http.ConnState) {
	var mu sync.Mutex
	open := map[netip.Prefix]int{}
	return func(conn net.Conn, state http.ConnState) {
		if state == http.StateActive || state == http.StateIdle {
			return
		}
		address := parseHop(conn.RemoteAddr().String())
		if address.IsLoopback() || Contains(proxies, address) {
			return
		}
		mu.Lock()
		defer mu.Unlock()
		switch home := Home(address); {
		case state == http.StateNew:
			if open[home]++; open[home] > most {
				_ = conn.Close() // the server then reports it as closed
			}
		case open[home] > 1:
			open[home]--
		default:
			delete(open, home)
		}
	}
}
