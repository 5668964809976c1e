package hub

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/keyring"
)

const (
	defaultClients, maxClients = 128, 4096
	maxMesh                    = 256
	defaultDialTimeout         = 10 * time.Second
)

func hostKeys(key transport.Key) (keyring.Ring, error) {
	keys, err := keyring.Parse(string(key))
	if err == nil && keys.Host == nil {
		err = errors.New("this key is for clients only: a server or a mesh needs the match key")
	}
	return keys, err
}

// Listen starts a server.
func Listen(carrier Carrier, address string, cfg transport.ServerConfig) (transport.Conn, error) {
	keys, err := hostKeys(cfg.Key)
	if err != nil {
		return nil, err
	}
	if address, err = carrier.Address(address); err != nil {
		return nil, err
	}
	capacity := cmp.Or(cfg.MaxClients, defaultClients)
	if err := limit.Within("MaxClients", capacity, 1, maxClients); err != nil {
		return nil, err
	}
	h := newHub(carrier, keys, transport.Server, capacity)
	h.clients = newRegistry(capacity)
	h.admit = func(hello greeting) (tandem.PeerID, reason) {
		if hello.to != transport.Server || bytes.Equal(hello.identity[:], keys.HostPublic) {
			return 0, unlisted // a peer of a mesh
		}
		return h.clients.enter(hello, time.Now())
	}
	if err := h.listen(address); err != nil {
		return nil, err
	}
	return h, nil
}

// Dial returns a client once it has its id.
func Dial(ctx context.Context, carrier Carrier, address string, cfg transport.ClientConfig) (transport.Conn, error) {
	keys, err := keyring.Parse(string(cfg.Key))
	if err != nil {
		return nil, err
	}
	if address, err = carrier.Address(address); err != nil {
		return nil, err
	}
	if len(cfg.Secret) == 0 {
		cfg.Secret = []byte(rand.Text())
	} else if len(cfg.Secret) < limit.MinSecret {
		return nil, fmt.Errorf("the secret is too short: it has %d bytes and needs at least %d", len(cfg.Secret), limit.MinSecret)
	}
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultDialTimeout)
		defer cancel()
	}
	h := newHub(carrier, keys, tandem.NoPeer, 1)
	h.identity = keys.Identity(cfg.Secret)
	server, local, err := h.firstCall(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("connecting to %q: %w", address, err)
	}
	h.local, h.peers[transport.Server] = local, server
	h.running.Go(func() { h.maintain(transport.Server, address, server) })
	return h, nil
}

// Mesh starts one peer of a mesh. Of each pair, the one with the higher id dials.
func Mesh(carrier Carrier, cfg transport.MeshConfig) (transport.Conn, error) {
	keys, err := hostKeys(cfg.Key)
	if err != nil {
		return nil, err
	}
	if _, listed := cfg.Peers[cfg.Local]; !listed {
		return nil, fmt.Errorf("the mesh has no address for this peer, %d", cfg.Local)
	}
	if err := limit.Within("peers in a mesh", len(cfg.Peers), 1, maxMesh); err != nil {
		return nil, err
	}
	addresses, callers := map[tandem.PeerID]string{}, map[tandem.PeerID]bool{}
	for id, address := range cfg.Peers {
		if id == tandem.NoPeer {
			return nil, errors.New("tandem.NoPeer cannot be in a mesh")
		}
		if id > cfg.Local {
			callers[id] = true
			continue
		}
		addresses[id], err = carrier.Address(address)
		if err != nil {
			return nil, fmt.Errorf("peer %d: %w", id, err)
		}
	}
	h := newHub(carrier, keys, cfg.Local, len(cfg.Peers))
	h.admit = func(hello greeting) (tandem.PeerID, reason) {
		if hello.to != h.local || !callers[hello.from] || !bytes.Equal(hello.identity[:], keys.HostPublic) {
			return 0, unlisted
		}
		return hello.from, accepted
	}
	if err := h.listen(addresses[h.local]); err != nil {
		return nil, err
	}
	for id, address := range addresses {
		if id != h.local {
			h.running.Go(func() { h.maintain(id, address, nil) })
		}
	}
	return h, nil
}
