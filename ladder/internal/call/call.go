// Package call makes requests of a ladder, for players and for the pool: to whichever instance
// answers, and again while none does.
package call

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	// MaxRecording is the most bytes of a replay that a ladder takes, and so of any reply.
	MaxRecording = 32 << 20
	attemptTime  = 8 * time.Second
	transferTime = 2 * time.Minute
)

// Refusal is a ladder's error.
type Refusal = problem.Error

// Caller is safe for concurrent use.
type Caller struct {
	HTTP     *http.Client
	servers  []string
	patience time.Duration
	current  atomic.Uint32 // the instance that last answered
}

// New takes URLs with commas between them.
func New(servers string, client *http.Client, patience time.Duration) (*Caller, error) {
	c := &Caller{HTTP: cmp.Or(client, http.DefaultClient), patience: patience}
	for typed := range strings.FieldsSeq(strings.ReplaceAll(servers, ",", " ")) {
		server, err := baseURL(typed)
		if err != nil {
			return nil, err
		}
		c.servers = append(c.servers, server)
	}
	if len(c.servers) == 0 {
		return nil, errors.New("the ladder's address is empty")
	}
	return c, nil
}

func baseURL(typed string) (string, error) {
	text := typed
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.RawQuery != "" || u.Fragment != "" || u.Scheme != "" && u.Scheme != "http" && u.Scheme != "https" {
		return "", fmt.Errorf("the ladder's address %.100q is not like https://ladder.example.com", typed)
	}
	if address, _ := netip.ParseAddr(u.Hostname()); address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost") {
		u.Scheme = cmp.Or(u.Scheme, "http")
	}
	u.Scheme = cmp.Or(u.Scheme, "https")
	return strings.TrimRight(u.String(), "/"), nil
}

// Request must be safe to send twice.
type Request struct {
	Route string // a method, a space and a path
	Token string
	// Body and Reply are JSON, or else a []byte and a *[]byte. Either may be nil.
	Body, Reply any
	Wait        time.Duration // for which the ladder may hold its answer back
	Repeated    *bool         // if set, it is told whether an earlier attempt may have had an effect
}

// Passing reports whether a status is worth another try.
func Passing(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

// Final reports whether an error is a refusal that another try would not change.
func Final(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && !Passing(refusal.Status)
}

// Do tries until the request is answered or the Caller's patience is spent.
func (c *Caller) Do(ctx context.Context, r Request) error {
	giveUp := time.Now().Add(c.patience)
	for attempt, pause := 1, 50*time.Millisecond; ; attempt++ {
		current := c.current.Load()
		err := c.attempt(ctx, c.servers[current], r)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) { // the instance may hang
			c.moveOn(current)
		}
		if err == nil || Final(err) || ctx.Err() != nil {
			return err
		}
		var delay time.Duration
		if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusTooManyRequests {
			delay = max(refusal.RetryAfter, time.Second)
		} else {
			c.moveOn(current)
			if attempt%len(c.servers) == 0 {
				delay, pause = pause/2+rand.N(pause), min(2*pause, time.Second)
			}
			if r.Repeated != nil {
				*r.Repeated = true
			}
		}
		if time.Now().Add(delay).After(giveUp) {
			return err
		}
		if !wait.Sleep(ctx, delay) {
			return fmt.Errorf("%w, after: %w", ctx.Err(), err)
		}
	}
}

func (c *Caller) moveOn(from uint32) { c.current.CompareAndSwap(from, (from+1)%uint32(len(c.servers))) }

func (c *Caller) attempt(ctx context.Context, server string, r Request) (err error) {
	limit, kind := attemptTime+r.Wait, "application/json"
	body, uploads := r.Body.([]byte)
	raw, downloads := r.Reply.(*[]byte)
	if uploads || downloads {
		limit, kind = transferTime, "application/octet-stream"
	} else if r.Body != nil {
		if body, err = json.Marshal(r.Body); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	method, path, _ := strings.Cut(r.Route, " ")
	request, err := http.NewRequestWithContext(ctx, method, server+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if r.Body != nil {
		request.Header.Set("Content-Type", kind)
	}
	if r.Token != "" {
		request.Header.Set("Authorization", "Bearer "+r.Token)
	}
	response, err := c.HTTP.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach the ladder: %w", err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, MaxRecording))
	switch {
	case err != nil:
		return fmt.Errorf("reading the ladder's answer: %w", err)
	case response.StatusCode >= http.StatusMultipleChoices:
		refusal := problem.Parse(response.StatusCode, reply)
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		refusal.RetryAfter = time.Duration(seconds) * time.Second
		return refusal
	case downloads:
		*raw = reply
	case r.Reply != nil && json.Unmarshal(reply, r.Reply) != nil:
		return fmt.Errorf("the answer from %s is not a ladder's", server)
	}
	return nil
}
