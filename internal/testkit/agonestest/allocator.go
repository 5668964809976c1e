package agonestest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Namespace is the only one that has fleets.
const Namespace = "games"

// Allocator serves over mutual TLS.
type Allocator struct {
	// Settings are its part of a ladder's modes file.
	Settings string

	t        testing.TB
	mu       sync.Mutex
	servers  []*Sidecar
	requests int
}

// NewAllocator starts one without servers.
func NewAllocator(t testing.TB) *Allocator {
	a, folder := &Allocator{t: t}, t.TempDir()
	write := func(name, kind string, der []byte) string {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return filepath.Join(folder, name)
	}
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	client, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)

	site := httptest.NewUnstartedServer(a)
	site.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	site.TLS.ClientCAs.AddCert(client)
	site.StartTLS()
	t.Cleanup(site.Close)
	a.Settings = fmt.Sprintf("[[allocators]]\nurl = %q\nnamespace = %q\ncert = %q\nkey = %q\nca = %q\n", site.URL, Namespace,
		write("tls.crt", "CERTIFICATE", der), write("tls.key", "PRIVATE KEY", key), write("ca.crt", "CERTIFICATE", site.Certificate().Raw))
	return a
}

// Add puts a server into its fleet.
func (a *Allocator) Add(server *Sidecar) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.servers = append(a.servers, server)
}

// Requests counts those that were well formed.
func (a *Allocator) Requests() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.requests
}

func (a *Allocator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Namespace           string
		GameServerSelectors []struct{ MatchLabels map[string]string }
		Metadata            struct{ Annotations map[string]string }
	}
	body, _ := io.ReadAll(r.Body)
	sound := assert.Equal(a.t, "POST /gameserverallocation", r.Method+" "+r.URL.Path) && assert.NoError(a.t, json.Unmarshal(body, &request)) && assert.Len(a.t, request.GameServerSelectors, 1)
	if sound { // Go's decoder would take any case, and any further field
		exact, _ := json.Marshal(map[string]any{
			"namespace": Namespace, "gameServerSelectors": []any{map[string]any{"matchLabels": request.GameServerSelectors[0].MatchLabels}},
			"metadata": map[string]any{"annotations": request.Metadata.Annotations},
		})
		sound = assert.JSONEq(a.t, string(exact), string(body))
	}
	if !sound {
		refuse(w, http.StatusBadRequest, 3, "invalid request")
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.requests++
	for _, s := range a.servers {
		if request.GameServerSelectors[0].MatchLabels["agones.dev/fleet"] == s.Fleet && s.Allocate(request.Metadata.Annotations) {
			_ = json.NewEncoder(w).Encode(map[string]any{"gameServerName": s.Fleet + "-x", "address": "127.0.0.1", "ports": []any{map[string]any{"name": "game-tcp", "port": s.gamePort}}})
			return
		}
	}
	refuse(w, http.StatusTooManyRequests, 8, "there is no available GameServer to allocate")
}
