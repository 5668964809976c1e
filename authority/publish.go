package authority

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/delta"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

const (
	// Once a client's unacknowledged scenes pass either limit, its next snapshot goes
	// through the reliable stream, and no other follows until that has arrived.
	maxUnackedSeconds = 2
	maxUnackedBytes   = 16 << 20
	// maxBacklogBytes is how much unacknowledged news there is before a client is dropped.
	maxBacklogBytes = 1 << 20
	// maxNewsBatches is how many messages of news travel at once. More news joins the next.
	maxNewsBatches = 16
)

// scene is what a client may know after so many frames: the state or its View, then
// who is present and what they hold; see [serverwire.AppendScene]. A snapshot is the
// delta from an earlier scene, its base. The zero scene is the base of the first.
type scene struct {
	frame tandem.Frame
	data  []byte
}

func sizeOf(scenes []scene) (size int) {
	for _, s := range scenes {
		size += len(s.data)
	}
	return size
}

// outgoing tracks the snapshots and news that a server sends one client. News is all
// that must arrive once and in order: events, effects and messages.
type outgoing struct {
	base           scene   // of the next delta: acknowledged, or sent through the reliable stream
	unacked        []scene // after base
	streamedTicket uint64  // of the last snapshot sent through the reliable stream
	streamedSize   int

	news      []byte // not yet in the stream
	newsCount uint64
	batches   [maxNewsBatches]uint64 // tickets of the latest, oldest first
}

func (o *outgoing) acknowledge(frame tandem.Frame) {
	if i := slices.IndexFunc(o.unacked, func(s scene) bool { return s.frame == frame }); i >= 0 {
		o.base = o.unacked[i]
		o.unacked = slices.Delete(o.unacked, 0, i+1)
	}
}

func (o *outgoing) post(news *serverwire.News) {
	o.news = serverwire.Append(o.news, news)
	o.newsCount++
}

// backlog is about how many bytes of news the client has yet to acknowledge.
func (r *remote) backlog() int {
	queued := r.Queued()
	if !r.Delivered(r.streamedTicket) {
		queued = max(queued-r.streamedSize, 0)
	}
	return queued + len(r.news)
}

func (r *remote) flushNews() {
	if len(r.news) > 0 {
		copy(r.batches[:], r.batches[1:])
		r.batches[maxNewsBatches-1], r.news = r.Post([]byte{serverwire.TopicNews}, r.news), nil
	}
}

// sceneEncoder makes scenes and deltas. Without a View, clients share them.
type sceneEncoder struct {
	next    tandem.Frame // when snapshots are due
	shared  scene
	packed  map[tandem.Frame][]byte // deltas to shared, by base
	seats   []tandem.Input
	scratch []byte
}

// publish sends every client what is due.
func (s *Server) publish() error {
	last := s.ending != 0 && !s.stopped
	due := !s.stopped && s.frame >= s.encoder.next
	if last || due {
		every := tandem.Frame(s.cfg.SnapshotEvery)
		s.encoder.next = s.frame - s.frame%every + every
		for r := range s.remotes {
			if err := s.sendSnapshot(r, last); err != nil {
				return err
			}
		}
	}
	if last {
		s.stopped, s.stopAt = true, s.now()+s.timeouts.drop
		event := tandem.Event{Kind: s.ending, Frame: s.frame, Peer: tandem.NoPeer}
		if s.ending == tandem.Finished {
			event.Frame = max(s.frame-1, 0)
		}
		s.announce(event)
	}
	for r := range s.remotes {
		if r.Delivered(r.batches[0]) {
			r.flushNews()
		}
		s.pump(&r.connection)
		if r.due(s.now()) {
			s.send(r.Address, serverwire.KindStatus, &serverwire.Status{Header: r.header(s.now()), Frame: s.frame})
		}
	}
	return nil
}

// sendSnapshot sends a client a snapshot. A small one is sent once, since the next
// replaces it if it is lost. A large one would seldom arrive whole, so it goes through
// the reliable stream, as do the first and the last.
func (s *Server) sendSnapshot(r *remote, last bool) error {
	upToDate, stillStreaming := r.base.frame == s.frame, !r.Delivered(r.streamedTicket)
	if upToDate || stillStreaming && !last {
		return nil
	}
	now, packed, err := s.encodeScene(r)
	if err != nil {
		return err
	}
	snapshot := serverwire.Snapshot{Frame: s.frame, News: r.newsCount, Packed: packed}
	if r.base.data != nil {
		snapshot.Age = s.frame - r.base.frame
	}
	message := serverwire.Append(make([]byte, 0, len(packed)+32), &snapshot)
	s.stats.Snapshots++
	s.stats.SnapshotBytes += int64(len(message))
	s.stats.StateBytes += int64(len(now.data))

	parts := (len(message) + serverwire.Room - 1) / serverwire.Room
	acksOverdue := len(r.unacked)*s.cfg.SnapshotEvery >= maxUnackedSeconds*s.cfg.Match.Rate || sizeOf(r.unacked) > maxUnackedBytes
	first, large := r.base.data == nil, parts > serverwire.MaxParts
	if first || last || large || acksOverdue {
		r.streamedTicket, r.streamedSize = r.Post([]byte{serverwire.TopicSnapshot}, message), len(message)
		r.base, r.unacked = now, nil
		return nil
	}
	r.unacked = append(r.unacked, now)
	for part := range parts {
		data := message[part*serverwire.Room : min((part+1)*serverwire.Room, len(message))]
		s.send(r.Address, serverwire.KindStatus, &serverwire.Status{Header: r.header(s.now()), Frame: s.frame, Part: part, Parts: parts, Data: data})
	}
	return nil
}

// encodeScene returns a client's present scene, and the packed delta from its base.
func (s *Server) encodeScene(r *remote) (scene, []byte, error) {
	e, private := &s.encoder, s.cfg.View != nil
	if private || e.shared.frame != s.frame {
		var state []byte
		if dst := make([]byte, 0, len(e.shared.data)+64); private {
			state = s.cfg.View(r.player, dst)
		} else {
			state = s.game.AppendState(dst)
		}
		if err := limit.Within("size of the state", len(state), 0, tandem.MaxState); err != nil {
			return scene{}, nil, err
		}
		e.seats = e.seats[:0]
		for p := range s.seats {
			var held []byte
			if !private {
				held = s.seats[p].held
			}
			e.seats = append(e.seats, gamecall.Input(s.seats[p].peer != tandem.NoPeer, held, nil))
		}
		e.shared, e.packed = scene{s.frame, serverwire.AppendScene(state, e.seats)}, map[tandem.Frame][]byte{}
	}
	packed := e.packed[r.base.frame]
	if packed == nil {
		e.scratch = delta.Append(e.scratch[:0], r.base.data, e.shared.data)
		packed = wire.Pack(e.scratch)
		e.packed[r.base.frame] = packed
	}
	return e.shared, packed, nil
}
