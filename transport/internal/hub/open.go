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

// Listen starts a server on one carrier.
func Listen(carrier Carrier, address string, cfg transport.ServerConfig) (transport.Conn, error) {
	return Serve(cfg, func(keys keyring.Ring) ([]Listener, error) {
		address, err := carrier.Address(address)
		if err != nil {
			return nil, err
		}
		listener, err := carrier.Listen(address, keys)
		return []Listener{listener}, err
	})
}

// Serve starts a server on the listeners that open makes, once cfg has proved sound.
// Their clients share one set of ids, and one limit.
func Serve(cfg transport.ServerConfig, open func(keyring.Ring) ([]Listener, error)) (transport.Conn, error) {
	keys, err := hostKeys(cfg.Key)
	if err != nil {
		return nil, err
	}
	capacity := cmp.Or(cfg.MaxClients, defaultClients)
	if err := limit.Within("MaxClients", capacity, 1, maxClients); err != nil {
		return nil, err
	}
	listeners, err := open(keys)
	if err != nil {
		return nil, err
	}
	h := newHub(keys, transport.Server, capacity)
	h.clients = newRegistry(capacity)
	h.admit = func(hello greeting) (tandem.PeerID, reason) {
		if hello.to != transport.Server || bytes.Equal(hello.identity[:], keys.HostPublic) {
			return 0, unlisted // a peer of a mesh
		}
		return h.clients.enter(hello, time.Now())
	}
	for _, listener := range listeners {
		h.listen(listener)
	}
	return h, nil
}

// Dial returns a client once it has its id.
func Dial(ctx context.Context, dialer Dialer, address string, cfg transport.ClientConfig) (transport.Conn, error) {
	return DialEither(ctx, dialer, nil, address, cfg)
}

// DialEither is Dial for a client that uses fallback, if any, while preferred does not get through.
func DialEither(ctx context.Context, preferred, fallback Dialer, address string, cfg transport.ClientConfig) (transport.Conn, error) {
	keys, err := keyring.Parse(string(cfg.Key))
	if err != nil {
		return nil, err
	}
	if address, err = preferred.Address(address); err != nil {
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
	h := newHub(keys, tandem.NoPeer, 1)
	h.identity = keys.Identity(cfg.Secret)
	c := h.newCaller(transport.Server, address, preferred, fallback)
	server, err := c.firstCall(ctx)
	if err != nil {
		return nil, fmt.Errorf("connecting to %q: %w", address, err)
	}
	h.running.Go(func() { c.maintain(server) })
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
	h := newHub(keys, cfg.Local, len(cfg.Peers))
	h.admit = func(hello greeting) (tandem.PeerID, reason) {
		if hello.to != cfg.Local || !callers[hello.from] || !bytes.Equal(hello.identity[:], keys.HostPublic) {
			return 0, unlisted
		}
		return hello.from, accepted
	}
	listener, err := carrier.Listen(addresses[cfg.Local], keys)
	if err != nil {
		return nil, err
	}
	h.listen(listener)
	for id, address := range addresses {
		if id != cfg.Local {
			h.running.Go(func() { h.newCaller(id, address, carrier, nil).maintain(nil) })
		}
	}
	return h, nil
}
