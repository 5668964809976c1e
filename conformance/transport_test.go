package conformance

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/bubble"
)

// pipe is a sound transport in memory, until a test replaces one of its methods.
type pipe struct {
	id    tandem.PeerID
	all   []*pipe
	inbox []tandem.Packet
	room  int
	spare []byte
	count int

	local func(*pipe) tandem.PeerID
	send  func(p *pipe, to tandem.PeerID, data []byte) error
	recv  func(*pipe) (tandem.Packet, bool)
}

func (p *pipe) Local() tandem.PeerID                     { return p.local(p) }
func (p *pipe) Send(to tandem.PeerID, data []byte) error { return p.send(p, to, data) }
func (p *pipe) Recv() (tandem.Packet, bool)              { return p.recv(p) }

func (p *pipe) put(to tandem.PeerID, data []byte) error {
	if len(data) > tandem.MaxPacket || int(to) >= len(p.all) {
		return errors.New("refused")
	}
	return p.all[to].push(tandem.Packet{From: p.id, Data: slices.Clone(data)})
}

var errFull = errors.New("full")

func (p *pipe) push(packet tandem.Packet) error {
	if len(p.inbox) >= p.room {
		return errFull
	}
	p.inbox = append(p.inbox, packet)
	return nil
}

func (p *pipe) take() (packet tandem.Packet, ok bool) {
	if ok = len(p.inbox) > 0; ok {
		packet, p.inbox = p.inbox[0], p.inbox[1:]
	}
	return packet, ok
}

// pipes makes a mesh of three that are like model.
func pipes(model pipe) (mesh Mesh) {
	if model.local == nil {
		model.local = func(p *pipe) tandem.PeerID { return p.id }
	}
	if model.send == nil {
		model.send = (*pipe).put
	}
	if model.recv == nil {
		model.recv = (*pipe).take
	}
	model.all, model.room = make([]*pipe, 3), max(model.room, 512)
	for i := range model.all {
		p := model
		p.id, model.all[i] = tandem.PeerID(i), &p
		mesh.Transports = append(mesh.Transports, &p)
	}
	return mesh
}

// sending breaks Send where broken returns true, with no error.
func sending(broken func(p *pipe, to tandem.PeerID, data []byte) bool) pipe {
	return pipe{send: func(p *pipe, to tandem.PeerID, data []byte) error {
		if broken(p, to, data) {
			return nil
		}
		return p.put(to, data)
	}}
}

func receiving(alter func(*pipe, *tandem.Packet)) pipe {
	return pipe{recv: func(p *pipe) (tandem.Packet, bool) {
		packet, ok := p.take()
		if ok {
			alter(p, &packet)
		}
		return packet, ok
	}}
}

func whenFull(do func(*pipe)) pipe {
	return pipe{send: func(p *pipe, to tandem.PeerID, data []byte) error {
		err := p.put(to, data)
		if errors.Is(err, errFull) {
			do(p)
		}
		return err
	}}
}

func whenEmpty(wait time.Duration) pipe {
	return pipe{recv: func(p *pipe) (tandem.Packet, bool) {
		if len(p.inbox) == 0 {
			time.Sleep(wait)
		}
		return p.take()
	}}
}

// verdict runs one check in virtual time.
func verdict(t *testing.T, mesh Mesh, check func(*probe)) (err error) {
	bubble.Test(t, func(*testing.T) {
		err = runCheck(mesh, check)
		time.Sleep(2 * time.Hour) // for a call that hung to return
	})
	return err
}

func TestSoundTransportsPass(t *testing.T) {
	for name, model := range map[string]pipe{
		"plain": {},
		"reuses its buffer on Recv": receiving(func(p *pipe, packet *tandem.Packet) {
			p.spare = append(p.spare[:0], packet.Data...)
			packet.Data, packet.At = p.spare, time.Now()
		}),
		"on a machine that stalls": receiving(func(p *pipe, _ *tandem.Packet) {
			p.count++
			if p.count%50 == 1 {
				time.Sleep(6 * time.Second)
			}
		}),
	} {
		for _, promise := range promises {
			assert.NoError(t, verdict(t, pipes(model), promise.check), "%s: %s", name, promise.name)
		}
	}
}

func TestBrokenTransportsFail(t *testing.T) {
	for name, c := range map[string]struct {
		model pipe
		check func(*probe)
		want  string
	}{
		"one id for all": {pipe{local: func(*pipe) tandem.PeerID { return 1 }}, (*probe).idle, "Local is 1 on two"},
		"no id":          {pipe{local: func(*pipe) tandem.PeerID { return tandem.NoPeer }}, (*probe).idle, "Local is NoPeer"},
		"changing id": {pipe{local: func(p *pipe) tandem.PeerID {
			p.id += 10
			return p.id
		}}, (*probe).idle, "Local changed"},
		"Recv hangs":         {whenEmpty(time.Hour), (*probe).idle, "Recv blocks on peer 0: it has not returned"},
		"Recv has a timeout": {whenEmpty(time.Millisecond), (*probe).idle, "Recv blocks on peer 0: 200 calls"},
		"invents packets":    {pipe{recv: func(*pipe) (tandem.Packet, bool) { return tandem.Packet{}, true }}, (*probe).idle, "nobody sent"},

		"flips a bit":  {receiving(func(_ *pipe, p *tandem.Packet) { scribble(p.Data[len(p.Data)/1000*999:]) }), (*probe).delivery, "nobody sent"},
		"cuts at 1024": {receiving(func(_ *pipe, p *tandem.Packet) { p.Data = p.Data[:min(len(p.Data), 1024)] }), (*probe).delivery, "size 1024 that nobody sent"},
		"wrong sender": {receiving(func(to *pipe, p *tandem.Packet) { p.From = to.id }), (*probe).delivery, "reached peer 0 with From 0"},
		"wrong clock":  {receiving(func(_ *pipe, p *tandem.Packet) { p.At = time.Unix(1, 0) }), (*probe).delivery, "At is"},
		"loses full packets": {
			sending(func(_ *pipe, _ tandem.PeerID, data []byte) bool { return len(data) == tandem.MaxPacket }),
			(*probe).delivery, "no packet of size 1100",
		},
		"one way only": {
			sending(func(p *pipe, to tandem.PeerID, _ []byte) bool { return p.id == 2 && to == 1 }),
			(*probe).delivery, "from peer 2 to peer 1",
		},
		"broadcasts": {
			sending(func(p *pipe, to tandem.PeerID, data []byte) bool { return p.put(3-p.id-to, data) != nil }),
			(*probe).delivery, "sent to peer 2 reached peer 0",
		},
		"keeps the packet": {sending(func(p *pipe, to tandem.PeerID, data []byte) bool {
			return p.all[to].push(tandem.Packet{From: p.id, Data: data}) == nil
		}), (*probe).delivery, "Send kept"},
		"masks in place": {sending(func(_ *pipe, _ tandem.PeerID, data []byte) bool {
			scribble(data)
			return false
		}), (*probe).delivery, "Send changed"},
		"reuses received data early": {pipe{
			recv: receiving(func(p *pipe, packet *tandem.Packet) { p.spare = packet.Data }).recv,
			send: sending(func(p *pipe, to tandem.PeerID, data []byte) bool { return copy(p.all[to].spare, data) < 0 }).send,
		}, (*probe).dataLasts, "Data changed on peer 0"},

		"silent about an oversized packet": {
			sending(func(_ *pipe, _ tandem.PeerID, data []byte) bool { return len(data) > tandem.MaxPacket }),
			(*probe).oversized, "Send took 1101 bytes",
		},
		"panics on an unknown peer": {
			sending(func(p *pipe, to tandem.PeerID, _ []byte) bool { return p.all[to] == nil }),
			(*probe).unknownPeer, "panicked: runtime error: index out of range",
		},
		"keeps a byte of the id": {
			sending(func(p *pipe, to tandem.PeerID, data []byte) bool { return p.put(to&0xff, data) == nil }),
			(*probe).unknownPeer, "sent to peer 256 reached peer 0",
		},

		"Send hangs when full":    {whenFull(func(*pipe) { time.Sleep(time.Hour) }), (*probe).neverReads, "Send blocks on peer 1: it has not returned"},
		"Send waits when full":    {whenFull(func(*pipe) { time.Sleep(time.Millisecond) }), (*probe).neverReads, "Send blocks on peer 1: 200 calls"},
		"hangs up when full":      {whenFull(func(p *pipe) { p.all[0].room = 0 }), (*probe).neverReads, "to peer 0 in 1m0s; the last Send returned full"},
		"one peer stalls another": {whenFull(func(p *pipe) { p.all[2].room = 0 }), (*probe).neverReads, "from peer 1 to peer 2"},
		"unbounded queue":         {pipe{room: 1 << 30}, (*probe).neverReads, "a queue has no bound"},

		"dies after a while": {sending(func(p *pipe, _ tandem.PeerID, _ []byte) bool {
			p.count++
			return p.count > 20
		}), (*probe).match, "the end of a short match"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.ErrorContains(t, verdict(t, pipes(c.model), c.check), c.want)
		})
	}
}

func TestAMeshNeedsTwoTransports(t *testing.T) {
	assert.ErrorContains(t, runCheck(Mesh{}, (*probe).idle), "number of transports")
}
