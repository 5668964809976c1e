// Package rtc is a client that reaches a server of package multi over WebRTC, with no
// signal server between them. It is how a browser joins a dedicated server: built with
// GOOS=js GOARCH=wasm it uses the page's own WebRTC, and links neither pion nor net/http.
// It also runs natively, on pion.
package rtc

import (
	"context"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/rtclink"
)

// Dial connects to the server whose handler is at url, and returns once it has an id. It
// tries until ctx ends, or for 10 s if that has no deadline. After that ctx does not matter.
//
// A url without a scheme means https, or on loopback http. In a browser it may be only a
// path, on the page's own origin. There, call Dial and Close from a goroutine: both
// block, which a js.FuncOf callback must not.
func Dial(ctx context.Context, url string, cfg transport.ClientConfig) (transport.Conn, error) {
	return hub.Dial(ctx, rtclink.Dialer{}, url, cfg)
}
