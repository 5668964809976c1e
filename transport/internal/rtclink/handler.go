//go:build !js

package rtclink

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

const readTimeout = 5 * time.Second // for a request's body

// ServeHTTP answers an offer.
func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Any page may read a refusal, or its error could not name the cause.
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Cache-Control", "no-store")
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout)) // a wrapper may hide it
	status, text := l.respond(w, r)
	if status != http.StatusOK {
		http.Error(w, text, status)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, text) // the client asks again
}

func (l *Listener) respond(w http.ResponseWriter, r *http.Request) (status int, text string) {
	switch {
	case !l.origins.allow(r):
		return http.StatusForbidden, fmt.Sprintf("pages from %.100s may not connect: the server's Origins do not list them", r.Header.Get("Origin"))
	case r.Method == http.MethodOptions:
		w.Header().Set("Access-Control-Allow-Methods", http.MethodPost)
		w.Header().Set("Access-Control-Allow-Headers", "Content-Type")
		return http.StatusOK, ""
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", "POST, OPTIONS")
		return http.StatusMethodNotAllowed, "this is where a game's client POSTs its WebRTC offer"
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("an offer may have at most %d bytes", maxBody)
	} else if err != nil {
		return http.StatusRequestTimeout, fmt.Sprintf("the offer did not arrive whole within %v", readTimeout)
	}
	proof, offer, ok := split(string(body), sha256.Size)
	if !ok {
		return http.StatusBadRequest, "the body must be a line that proves the key, and then an offer, as rtc.Dial sends them"
	}
	if !hmac.Equal(proof, offerProof(l.keys, offer)) {
		return http.StatusForbidden, wrongKey
	}
	plain, err := plainOffer(offer)
	if err != nil {
		return http.StatusBadRequest, err.Error()
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr) // those without one count as one host
	answer, err := l.await(r.Context(), &answering{
		link: link{events: newEvents(), host: host}, port: l.port, offer: offer, plain: plain, answer: make(chan string, 1),
	})
	if err != nil {
		return http.StatusServiceUnavailable, err.Error()
	}
	return http.StatusOK, join(answerProof(l.keys, offer, answer), answer)
}

// await hands a link to the hub, which ends it if its handshake takes too long.
func (l *Listener) await(ctx context.Context, a *answering) (string, error) {
	select {
	case l.offered <- a:
	case <-l.closed.Done():
		return "", errors.New("the server has closed")
	case <-ctx.Done():
		return "", ctx.Err()
	}
	select {
	case answer := <-a.answer:
		return answer, nil
	case <-a.ended.Done():
		if err := context.Cause(a.ended); !errors.Is(err, net.ErrClosed) {
			return "", fmt.Errorf("making an answer: %w", err)
		}
		return "", errors.New("the server is closing, or has too many handshakes under way")
	}
}

// origins are patterns of the pages that may connect, in lower case.
type origins []string

func parseOrigins(patterns []string) (parsed origins, err error) {
	for _, typed := range patterns {
		pattern := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(typed), "/"))
		_, host, _ := strings.Cut(pattern, "://")
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" || strings.Contains(cmp.Or(host, pattern), "/") {
			return nil, fmt.Errorf(`the origin %q is not a pattern such as "https://example.com" or "*.example.com", without a path`, typed)
		}
		parsed = append(parsed, pattern)
	}
	return parsed, nil
}

// allow lets in programs, which name no origin, and the server's own pages. A proxy may
// have changed the Host, in which case only the browser knows those.
func (o origins) allow(r *http.Request) bool {
	origin := strings.ToLower(r.Header.Get("Origin"))
	if origin == "" || r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return true
	}
	page, err := url.Parse(origin)
	if err != nil {
		return false
	}
	return page.Host != "" && strings.EqualFold(page.Host, r.Host) || slices.ContainsFunc(o, func(pattern string) bool {
		target := page.Host
		if strings.Contains(pattern, "://") {
			target = origin
		}
		matched, _ := path.Match(pattern, target) // parseOrigins has checked it
		return matched
	})
}
