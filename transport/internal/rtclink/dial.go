package rtclink

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
	"github.com/tandem/tandem/transport/internal/keyring"
)

const repostEvery = 400 * time.Millisecond

// Package net/http has these too, but would add megabytes to a browser's program.
const (
	statusOK              = 200
	statusForbidden       = 403
	statusRequestTimeout  = 408
	statusTooManyRequests = 429
	statusServerError     = 500
)

// Dialer is a [hub.Dialer].
type Dialer struct{}

// Dial returns a link whose channel is open.
func (Dialer) Dial(ctx context.Context, url string, keys keyring.Ring) (hub.Link, error) {
	l := &link{events: newEvents()}
	var err error
	if l.connection, err = newClient(l.events); err != nil {
		return nil, fmt.Errorf("starting WebRTC: %w", err)
	}
	if err := l.negotiate(ctx, url, keys); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// negotiate sends no candidates: the server learns the client's address from its checks.
func (l *link) negotiate(ctx context.Context, url string, keys keyring.Ring) error {
	offer, err := l.connection.offer(ctx)
	if err != nil {
		return fmt.Errorf("making an offer: %w", err)
	}
	body, err := ask(ctx, url, join(offerProof(keys, offer), offer))
	if err != nil {
		return err
	}
	proof, answer, ok := split(body, ed25519.SignatureSize)
	if !ok {
		return fmt.Errorf("%w: the reply is not a game server's answer; check the URL's path", tandem.ErrRefused)
	}
	if !ed25519.Verify(keys.HostPublic, answerClaim(offer, answer), proof) {
		return transport.ErrWrongKey
	}
	if err := l.connection.accept(ctx, offer, answer); err != nil {
		return fmt.Errorf("reading the answer: %w", err)
	}
	l.binding = bindingOf(offer, answer)
	return l.awaitOpen(ctx)
}

// ask repeats one offer while the server is away, as a browser allows a page only so many
// peer connections.
func ask(ctx context.Context, url, request string) (string, error) {
	var cause error
	for {
		status, body, err := post(ctx, url, request)
		switch text := strings.TrimSpace(body); {
		case err != nil:
		case status == statusOK:
			return body, nil
		case status == statusForbidden && text == wrongKey:
			return "", transport.ErrWrongKey
		case status >= statusServerError || status == statusRequestTimeout || status == statusTooManyRequests:
			err = fmt.Errorf("HTTP status %d: %.200q", status, text)
		default:
			return "", fmt.Errorf("%w: HTTP status %d: %.200q", tandem.ErrRefused, status, text)
		}
		if cause == nil || ctx.Err() == nil {
			cause = err
		}
		if !wait.Sleep(ctx, repostEvery) {
			return "", cause
		}
	}
}
