package ladder

import (
	"context"
	"net/http"
	"runtime"
	"sync"
	"time"
)

// Offer returns the ladder's modes and regions.
func (c *Client) Offer(ctx context.Context) (Offer, error) {
	return get[Offer](ctx, c, "/matchmaking/modes")
}

// Pings measures the round trip to each region's probe, for a [Request]. It takes up to 3 s, and
// leaves out a region that does not answer.
func (c *Client) Pings(ctx context.Context) (map[string]int, error) {
	offer, err := c.Offer(ctx)
	if err != nil {
		return nil, err
	}
	probing, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	var probes sync.WaitGroup
	best := make([]time.Duration, len(offer.Regions))
	for i, region := range offer.Regions {
		if region.Probe != "" { // which a browser would take for its page
			probes.Go(func() { best[i] = c.probe(probing, region.Probe) })
		}
	}
	probes.Wait()
	pings := map[string]int{}
	for i, region := range offer.Regions {
		if best[i] > 0 {
			pings[region.Name] = int(best[i].Milliseconds())
		}
	}
	return pings, ctx.Err()
}

// probe returns 0 if nothing answers. The first request also pays for the handshakes, so the best counts.
func (c *Client) probe(ctx context.Context, url string) (best time.Duration) {
	for attempt := range 3 {
		request, err := http.NewRequestWithContext(ctx, http.MethodHead, url, nil)
		if err != nil {
			break
		}
		if runtime.GOOS == "js" { // only the time matters, so the probe need not allow this page
			request.Header.Set("js.fetch:mode", "no-cors")
		}
		began := time.Now()
		response, err := c.caller.HTTP.Do(request)
		if err != nil {
			break
		}
		if took := max(time.Since(began), 1); attempt == 0 || took < best {
			best = took
		}
		_ = response.Body.Close()
	}
	return best
}
