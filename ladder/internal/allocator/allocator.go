// Package allocator asks an Agones allocator for a game server, over its REST API.
package allocator

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tandem/tandem/internal/httpserve"
	"github.com/tandem/tandem/internal/textfile"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/problem"
)

// Patience is the longest that a request takes.
const Patience = 10 * time.Second

// ErrNoneFree means that the fleet has no server ready, or that others took it first.
var ErrNoneFree = errors.New("the fleet has no free server")

// Cluster is one allocator.
type Cluster struct {
	Region         string
	url, namespace string
	client         http.Client
}

// New reads the settings' files.
func New(settings *modes.Allocator) (*Cluster, error) {
	secure := &tls.Config{}
	if settings.Cert != "" {
		if _, err := httpserve.ReadCertificate(settings.Cert, settings.Key); err != nil {
			return nil, fmt.Errorf("its cert and key: %w", err)
		}
		secure.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			renewed, err := httpserve.ReadCertificate(settings.Cert, settings.Key)
			return &renewed, err
		}
	}
	if settings.CA != "" {
		text, err := textfile.Read(settings.CA)
		if err != nil {
			return nil, fmt.Errorf("its ca: %w", err)
		}
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("its ca, %s, holds no certificate in PEM form", settings.CA)
		}
	}
	return &Cluster{
		Region: settings.Region, url: strings.TrimRight(settings.URL, "/") + "/gameserverallocation", namespace: settings.Namespace,
		client: http.Client{Timeout: Patience, Transport: &http.Transport{TLSClientConfig: secure, IdleConnTimeout: time.Minute}},
	}, nil
}

// Close ends the connections that are kept.
func (c *Cluster) Close() { c.client.CloseIdleConnections() }

// Allocate wakes one of a fleet's servers for a match, and returns its name. That server then
// registers like any other. Asking twice wakes two, of which the ladder turns the second away.
func (c *Cluster) Allocate(ctx context.Context, fleet, match string) (string, error) {
	type labels map[string]string
	body, err := json.Marshal(struct {
		Namespace string              `json:"namespace"`
		Selectors []map[string]labels `json:"gameServerSelectors"`
		Metadata  map[string]labels   `json:"metadata"`
	}{c.namespace, []map[string]labels{{"matchLabels": {"agones.dev/fleet": fleet}}}, map[string]labels{"annotations": {poolwire.MatchAnnotation: match}}})
	if err != nil {
		return "", err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var reply struct{ GameServerName, Message string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply) // a name or the status tells
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests || status == http.StatusConflict:
		return "", ErrNoneFree
	case status != http.StatusOK || reply.GameServerName == "":
		return "", fmt.Errorf("%s answers with HTTP %d and no server: %s", c.url, status, problem.Printable(reply.Message))
	}
	return problem.Printable(reply.GameServerName), nil
}
