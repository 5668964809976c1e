//go:build !js

package p2p

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"

	"github.com/coder/websocket"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// maxDials is how many dials may be under way together.
const maxDials = 4

// signalTransport keeps a failed dial from leaving an idle connection behind.
var signalTransport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}

func dialSocket(ctx context.Context, server *url.URL) (socket, error) {
	conn, response, err := websocket.Dial(ctx, server.String(), &websocket.DialOptions{HTTPClient: &http.Client{Transport: signalTransport}})
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return rendezvous.NewSocket(conn), nil
	case response != nil:
		return nil, dialError{err, response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusTooManyRequests}
	case untrusted || errors.Is(err, http.ErrSchemeMismatch):
		return nil, dialError{error: err}
	}
	return nil, err
}
