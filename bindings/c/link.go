package main

// #include "border.h"
import "C"

import (
	"cmp"
	"context"
	"strings"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
	"github.com/tandem/tandem/transport/multi"
	"github.com/tandem/tandem/transport/shm"
	"github.com/tandem/tandem/transport/tcp"
	"github.com/tandem/tandem/transport/udp"
)

// medium is one of package transport's packages.
type medium struct {
	listen func(string, transport.ServerConfig) (transport.Conn, error)
	dial   func(context.Context, string, transport.ClientConfig) (transport.Conn, error)
	mesh   func(transport.MeshConfig) (transport.Conn, error)
	keyed  bool
}

var media = [...]medium{
	C.TANDEM_NETWORK_UDP:   {udp.Listen, udp.Dial, udp.Mesh, true},
	C.TANDEM_NETWORK_TCP:   {tcp.Listen, tcp.Dial, tcp.Mesh, true},
	C.TANDEM_NETWORK_MULTI: {listenOnBoth, multi.Dial, nil, true},
	C.TANDEM_NETWORK_IPC:   {ipc.Listen, ipc.Dial, ipc.Mesh, false},
	C.TANDEM_NETWORK_SHM:   {shm.Listen, shm.Dial, shm.Mesh, false},
}

func listenOnBoth(address string, cfg transport.ServerConfig) (transport.Conn, error) {
	return multi.Listen(address, multi.Config{Key: cfg.Key, MaxClients: cfg.MaxClients})
}

// openLink hands out the network that start makes, once its config has a medium and a key.
func openLink(theirs *C.tandem_link_config, out *id, start func(*C.tandem_link_config, medium, transport.Key) (*network, error)) result {
	return transports.open(out, func() (*network, error) {
		config, err := read("config", theirs)
		if err != nil {
			return nil, err
		}
		var f fields
		m, key := media[f.choice("network", config.network, C.int32_t(len(media)-1))], transport.Key("")
		if m.keyed {
			key, err = parseKey(config.key)
		}
		if err = cmp.Or(f.err, err); err != nil {
			return nil, err
		}
		return start(config, m, key)
	})
}

func parseKey(text *C.char) (transport.Key, error) {
	key, err := transport.ParseKey(C.GoString(text))
	if err != nil {
		return "", badArgument("%s (only IPC and SHM need none)", strings.ReplaceAll(err.Error(), "transport.NewKey", "tandem_key_new"))
	}
	return key, nil
}

func connectedUnless(conn transport.Conn, err error) (*network, error) {
	if err != nil {
		return nil, blame(C.TANDEM_ERROR_ADDRESS, err)
	}
	return connected(conn), nil
}

//export goListen
func goListen(theirs *C.tandem_link_config, out *id) result {
	return openLink(theirs, out, func(config *C.tandem_link_config, m medium, key transport.Key) (*network, error) {
		return connectedUnless(m.listen(C.GoString(config.address), transport.ServerConfig{Key: key, MaxClients: int(config.max_clients)}))
	})
}

//export goDial
func goDial(theirs *C.tandem_link_config, out *id) result {
	return openLink(theirs, out, func(config *C.tandem_link_config, m medium, key transport.Key) (*network, error) {
		var f fields
		address, secret, patience := C.GoString(config.address), f.bytes("secret", &config.secret), milliseconds(config.timeout_ms)
		if f.note(limit.Secret(secret)); f.err != nil {
			return nil, f.err
		}
		if patience != 0 {
			patience = timeout(config.timeout_ms)
		}
		return connecting(func(ctx context.Context, n *network) error {
			if patience != 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, patience)
				defer cancel()
			}
			conn, err := m.dial(ctx, address, transport.ClientConfig{Key: key, Secret: secret})
			if err == nil {
				n.use(conn)
			}
			return blame(C.TANDEM_ERROR_ADDRESS, err)
		}), nil
	})
}

//export goMesh
func goMesh(theirs *C.tandem_link_config, out *id) result {
	return openLink(theirs, out, func(config *C.tandem_link_config, m medium, key transport.Key) (*network, error) {
		if m.mesh == nil {
			return nil, errorf(C.TANDEM_ERROR_UNSUPPORTED, "TANDEM_NETWORK_MULTI makes no mesh")
		}
		var f fields
		peers, err := borrow("peers", config.peers, config.peer_count, int(tandem.NoPeer))
		f.note(err)
		cfg := transport.MeshConfig{Key: key, Local: f.peer("local id", config.local), Peers: map[tandem.PeerID]string{}}
		for _, p := range peers {
			if _, listed := cfg.Peers[tandem.PeerID(p.peer)]; listed {
				f.note(badArgument("peer %d is listed twice", p.peer))
			}
			cfg.Peers[tandem.PeerID(p.peer)] = C.GoString(p.address)
		}
		if f.err != nil {
			return nil, f.err
		}
		return connectedUnless(m.mesh(cfg))
	})
}

// putText writes to a caller's TANDEM_TEXT_SIZE bytes.
func putText(what string, out *C.char, text string) error {
	if out == nil {
		return badArgument("the pointer for the %s is NULL", what)
	}
	copy(unsafe.Slice((*byte)(unsafe.Pointer(out)), C.TANDEM_TEXT_SIZE), text+"\x00")
	return nil
}

//export goKeyNew
func goKeyNew(out *C.char) result {
	return guard(func() error { return putText("key", out, string(transport.NewKey())) })
}

//export goKeyForClients
func goKeyForClients(key, out *C.char) result {
	return guard(func() error {
		forClients, err := parseKey(key)
		if err == nil {
			forClients, err = forClients.ForClients()
		}
		if err != nil {
			return err
		}
		return putText("key", out, string(forClients))
	})
}
