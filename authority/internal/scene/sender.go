package scene

import (
	"slices"
	"time"

	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// maxRisk is the sum of the odds of losing each part, in percent, up to which a snapshot is sent just once.
const maxRisk = 35

// Sender sends one client scenes, no faster than its link carries them, and never queues one
// behind another: what goes out is the newest at that moment.
//
// A small snapshot is sent once, since the next replaces it if it is lost. One that would
// seldom arrive whole, or fill the link's queue, goes through the stream, which paces and
// resends it, in turns with the news. The zero value is ready.
type Sender struct {
	base     *Scene // of the next delta: acknowledged, or in the stream
	sureBase *Scene // of the last from Sure
	unacked  []sent // after base
	newest   uint64
	streamed uint64 // the ticket of the last in the stream
	loss     int

	snapshot serverwire.Snapshot
	message  []byte
}

type sent struct {
	*Scene
	at time.Duration
}

// Newest is the id of the last scene sent.
func (s *Sender) Newest() uint64 { return s.newest }

// Acknowledge takes the newest scene that the client holds, and the loss that it sees, in percent.
func (s *Sender) Acknowledge(id uint64, loss int) {
	s.loss = loss
	for i, u := range s.unacked {
		if u.ID == id {
			s.rebase(u.Scene, i+1)
			return
		}
	}
}

// rebase takes a new base, or nil, and forgets so many of the unacknowledged scenes.
func (s *Sender) rebase(base *Scene, forget int) {
	base.Hold()
	s.base.Release()
	s.base = base
	s.forget(forget)
}

func (s *Sender) forget(count int) {
	for _, u := range s.unacked[:count] {
		u.Release()
	}
	s.unacked = slices.Delete(s.unacked, 0, count)
}

// Reset lets go of all scenes. The next is sent whole.
func (s *Sender) Reset() {
	s.rebase(nil, len(s.unacked))
	s.sureBase.Release()
	s.newest, s.sureBase = 0, nil
}

// Streaming reports whether a snapshot is going out, which the next from Sure must not pass.
func (s *Sender) Streaming(c *conn.Conn) bool { return !c.Sent(s.streamed) }

// Ready reports whether the link has room for a snapshot now.
func (s *Sender) Ready(c *conn.Conn, now time.Duration) bool {
	if s.Streaming(c) {
		return false
	}
	for s.full() {
		if mayBeOnItsWay := now-s.unacked[0].at < c.Patience()+conn.KeepAlive; mayBeOnItsWay {
			return false
		}
		s.forget(1)
	}
	return c.Capacity().Allows(now, 0)
}

func (s *Sender) full() bool {
	size := 0
	for _, u := range s.unacked {
		size += len(u.Data)
	}
	return len(s.unacked) >= maxUnacked || size > maxUnackedBytes
}

// encode makes the snapshot, after so much news.
func (s *Sender) encode(codec *serverwire.Codec, scene *Scene, news uint64) {
	s.snapshot = serverwire.Snapshot{Scene: scene.ID, Frame: scene.Frame, News: news, Packed: scene.from(s.base)}
	if s.base != nil {
		s.snapshot.Age = scene.ID - s.base.ID
	}
	s.message, s.newest = codec.Append(s.message[:0], &s.snapshot), scene.ID
}

// Sure adds a snapshot that will arrive, and before any later one, unless that takes its place
// while it waits. It returns its size.
func (s *Sender) Sure(codec *serverwire.Codec, outbox *conn.Outbox, scene *Scene) int {
	replaces := outbox.Replaceable()
	if replaces {
		s.rebase(s.sureBase, 0)
	} else {
		s.sureBase.Release()
		s.sureBase = s.base.Hold()
	}
	s.encode(codec, scene, outbox.Count())
	message := s.keep(scene)
	if replaces {
		outbox.Replace(message)
	} else {
		outbox.Whole(serverwire.TopicSnapshot, message)
	}
	return len(message)
}

func (s *Sender) keep(scene *Scene) (message []byte) {
	s.rebase(scene, len(s.unacked))
	message, s.message = s.message, nil
	return message
}

// Send sends a scene while Ready, and returns the size of its snapshot. status has all but a
// header and the part.
func (s *Sender) Send(end *conn.Endpoint, c *conn.Conn, status *serverwire.Status, scene *Scene, news uint64) int {
	s.encode(&end.Codec, scene, news)
	size, estimate := len(s.message), c.Capacity()
	parts := (size + serverwire.Room - 1) / serverwire.Room
	if size > estimate.Burst() {
		estimate.Want(end.Now())
	}
	unwieldy := parts > serverwire.MaxParts || size > 2*estimate.Burst() || parts*s.loss > maxRisk
	if s.base == nil || parts > 1 && unwieldy {
		s.streamed = c.PostBulk([]byte{serverwire.TopicSnapshot}, s.keep(scene))
		return size
	}
	s.unacked = append(s.unacked, sent{scene.Hold(), end.Now()})
	estimate.Spend(size + parts*capacity.Overhead)
	status.Scene, status.Parts = scene.ID, parts
	for part := range parts {
		status.Header, status.Part, status.Data = c.Header(), part, s.message[part*serverwire.Room:min((part+1)*serverwire.Room, size)]
		end.SendSealed(c.Address, serverwire.KindStatus, status)
	}
	status.Parts, status.Data = 0, nil
	return size
}
