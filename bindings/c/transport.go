package main

// #include "border.h"
import "C"

import (
	"context"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/transport"
)

var transports = kind[*network]{name: "transport"}

// network is a tandem_transport. It lives until both its handle and its session are closed.
type network struct {
	turnstile

	// Whatever connects sets the next fields, and then closes settled.
	settled chan struct{}
	err     error
	carrier tandem.Transport // what a session uses: one of the next two, perhaps impaired
	room    *p2p.Conn
	direct  transport.Conn

	progress atomic.Pointer[p2p.Progress]
	cancel   context.CancelFunc
	round    *round     // nil unless a lobby owns the room
	taken    bool       // by a session
	orphan   *p2p.Lobby // whose handle was closed meanwhile

	info, match, member, packet loan
}

// connecting returns a network for which connect runs in the background.
func connecting(connect func(context.Context, *network) error) *network {
	ctx, cancel := context.WithCancel(context.Background())
	n := &network{settled: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(n.settled)
		defer func() {
			if cause := recover(); cause != nil {
				n.err = panicError(cause)
			}
		}()
		n.err = connect(ctx, n)
	}()
	return n
}

// connected returns a network that is ready.
func connected(carrier tandem.Transport) *network {
	n := &network{settled: make(chan struct{}), cancel: func() {}}
	n.use(carrier)
	close(n.settled)
	return n
}

func (n *network) use(carrier tandem.Transport) {
	n.carrier = carrier
	n.room, _ = carrier.(*p2p.Conn)
	n.direct, _ = carrier.(transport.Conn)
}

func (n *network) readiness() error {
	select {
	case <-n.settled:
		return n.err
	default:
		return errPending
	}
}

func (n *network) mustBeReady() error {
	if err := n.readiness(); err != errPending { //nolint:errorlint // it is never wrapped
		return err
	}
	return errorf(C.TANDEM_ERROR_NOT_NOW, "the transport is not ready: see tandem_transport_ready")
}

func (n *network) mustBeFree() error {
	switch {
	case n.taken:
		return errorf(C.TANDEM_ERROR_NOT_NOW, "a session has the transport")
	case n.round != nil && n.round.over(): // the links are the next match's
		return errorf(C.TANDEM_ERROR_MATCH_OVER, "the lobby's match is over")
	}
	return n.mustBeReady()
}

// take gives the network to a session, until release.
func (n *network) take() error {
	err := n.mustBeFree()
	n.taken = n.taken || err == nil
	return err
}

func (n *network) release() {
	n.Lock()
	defer n.Unlock()
	if n.taken = false; n.closed {
		n.disconnect()
	}
	if n.orphan != nil {
		_ = n.orphan.Close() // it has only a round's error to give
	}
}

func (n *network) close() error {
	endLoans(&n.info, &n.match, &n.member, &n.packet)
	if !n.taken {
		n.disconnect()
	}
	return nil
}

func (n *network) disconnect() {
	n.cancel()
	<-n.settled
	switch {
	case n.round != nil:
		n.round.end(errorf(C.TANDEM_ERROR_NOT_NOW, "the match's transport was closed before a session was made on it"))
	case n.room != nil:
		_ = n.room.Close() // neither ever fails
	case n.direct != nil:
		_ = n.direct.Close()
	}
}

// waiting runs a wait outside the network's turn, so that other threads can use and close it.
func waiting(of id, check func(*network) error, wait func(*network) error) result {
	return guard(func() error {
		var n *network
		if err := transports.with(of, func(found *network) error { n = found; return check(n) }); err != nil {
			return err
		}
		err := wait(n)
		return transports.with(of, func(*network) error { return err })
	})
}

func timeout(ms C.int32_t) time.Duration {
	if ms < 0 {
		return math.MaxInt64
	}
	return milliseconds(ms)
}

//export goTransportReady
func goTransportReady(of id, ms C.int32_t) result {
	return waiting(of, func(*network) error { return nil }, func(n *network) error {
		if ms != 0 {
			select {
			case <-n.settled:
			case <-time.After(timeout(ms)):
			}
		}
		return n.readiness()
	})
}

//export goTransportWait
func goTransportWait(of id, ms C.int32_t) result {
	return waiting(of, func(n *network) error {
		if err := n.mustBeReady(); err != nil || n.carrier == n.direct {
			return err
		}
		return errorf(C.TANDEM_ERROR_UNSUPPORTED, "there is no waiting on a room, or on an impaired transport")
	}, func(n *network) error {
		// The links outlast a closed handle while a session has them, so nothing else would end the wait.
		const slice = 250 * time.Millisecond
		for start := time.Now(); ; {
			left := timeout(ms) - time.Since(start)
			if transport.Wait(n.direct, min(left, slice)) {
				return nil
			}
			if _, open := transports.table.Get(uintptr(of)); !open || left <= slice {
				return errNone
			}
		}
	})
}

//export goTransportLinked
func goTransportLinked(of id, peer C.int32_t) result {
	return transports.call(of, func(n *network) error {
		var f fields
		to := f.peer("peer", peer)
		switch f.note(n.mustBeReady()); {
		case f.err != nil:
			return f.err
		case n.direct == nil:
			return errorf(C.TANDEM_ERROR_UNSUPPORTED, "a room has members, and does not show its links")
		case n.direct.Status(to) != nil:
			return errNone
		}
		return nil
	})
}

func stageOf(progress p2p.Progress) C.int32_t {
	return C.int32_t(max(progress.Stage, p2p.StageDial) - p2p.StageDial)
}

//export goTransportGetInfo
func goTransportGetInfo(of id, out *C.tandem_transport_info) result {
	return transports.call(of, func(n *network) error {
		return fill("info", out, func() (C.tandem_transport_info, error) {
			info, room, address := C.tandem_transport_info{local: C.TANDEM_NO_PEER}, "", ""
			if progress := n.progress.Load(); progress != nil {
				info.stage, info.taken, info.waiting = stageOf(*progress), C.int32_t(progress.Taken), C.int32_t(progress.Waiting)
			}
			if n.readiness() == nil {
				info.stage, info.local = C.TANDEM_STAGE_READY, C.int32_t(n.carrier.Local())
				if n.room != nil {
					room = n.room.Room()
				} else if n.direct != nil && n.direct.Addr() != nil {
					address = n.direct.Addr().String()
				}
			}
			info.room, info.address = n.info.renew().text(room), n.info.text(address)
			return info, nil
		})
	})
}

//export goTransportImpair
func goTransportImpair(of id, delay, jitter C.int32_t, loss C.double) result {
	return transports.call(of, func(n *network) error {
		if err := n.mustBeFree(); err != nil {
			return err
		}
		impaired, err := netsim.Wrap(n.carrier, rand.Uint64(), netsim.Link{Delay: milliseconds(delay), Jitter: milliseconds(jitter), Loss: float64(loss)})
		if err == nil {
			n.carrier = impaired
		}
		return blameArguments(err)
	})
}

//export goTransportSend
func goTransportSend(of id, to C.int32_t, data unsafe.Pointer, length C.size_t) result {
	return transports.call(of, func(n *network) error {
		var f fields
		packet, err := borrow("packet", (*byte)(data), length, tandem.MaxPacket)
		f.note(err)
		f.note(n.mustBeFree())
		if peer := f.peer("peer", to); f.err == nil {
			return n.carrier.Send(peer, packet)
		}
		return f.err
	})
}

//export goTransportReceive
func goTransportReceive(of id, out *C.tandem_packet) result {
	return transports.call(of, func(n *network) error {
		return fill("packet", out, func() (C.tandem_packet, error) {
			if err := n.mustBeFree(); err != nil {
				return C.tandem_packet{}, err
			}
			packet, arrived := n.carrier.Recv()
			if !arrived {
				return C.tandem_packet{}, errNone
			}
			return C.tandem_packet{from: C.int32_t(packet.From), data: n.packet.renew().bytes(packet.Data)}, nil
		})
	})
}

//export goTransportClose
func goTransportClose(of id) result { return transports.close(of) }
