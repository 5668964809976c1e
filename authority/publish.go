package authority

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/delta"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

const (
	// A client with more unacknowledged scenes than this gets one reliably, and no
	// other until it has that.
	mostUnackedSeconds = 2
	mostUnackedBytes   = 16 << 20
	// mostBacklog is the bytes of news at which a client is dropped.
	mostBacklog = 1 << 20
	// mostBatches is how many messages of news travel at once. More news joins the next.
	mostBatches = 16
)

// scene is what a client is shown after so many frames; see [serverwire.AppendScene].
// The zero scene is the base of a first snapshot.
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

// feed is what a server has sent one client.
type feed struct {
	base       scene   // the newest that the client is sure to have before the next
	unacked    []scene // after base
	bulkTicket uint64  // of the last snapshot in the stream
	bulkSize   int

	news      []byte // not yet in the stream
	newsCount uint64
	batches   [mostBatches]uint64 // tickets of the latest, oldest first
}

func (f *feed) acknowledge(frame tandem.Frame) {
	if i := slices.IndexFunc(f.unacked, func(s scene) bool { return s.frame == frame }); i >= 0 {
		f.base = f.unacked[i]
		f.unacked = slices.Delete(f.unacked, 0, i+1)
	}
}

func (f *feed) post(news *serverwire.News) {
	f.news = serverwire.Append(f.news, news)
	f.newsCount++
}

// backlog is about how many bytes of news the client has yet to acknowledge.
func (r *remote) backlog() int {
	queued := r.outbox.Queued()
	if !r.outbox.Delivered(r.bulkTicket) {
		queued = max(queued-r.bulkSize, 0)
	}
	return queued + len(r.news)
}

func (r *remote) flushNews() {
	if len(r.news) > 0 {
		copy(r.batches[:], r.batches[1:])
		r.batches[mostBatches-1], r.news = r.outbox.Post([]byte{serverwire.TopicNews}, r.news), nil
	}
}

// scenery makes scenes and deltas. Without a View, clients share them.
type scenery struct {
	next    tandem.Frame // when snapshots are due
	shared  scene
	packed  map[tandem.Frame][]byte // deltas to shared, by base
	seats   []tandem.Input
	scratch []byte
}

// publish sends every client what is due.
func (s *Server) publish() error {
	last := s.ending != 0 && !s.stopped
	if every := tandem.Frame(s.cfg.SnapshotEvery); last || !s.stopped && s.frame >= s.scenes.next {
		s.scenes.next = s.frame - s.frame%every + every
		for r := range s.remotes {
			if err := s.show(r, last); err != nil {
				return err
			}
		}
	}
	if last {
		s.stopped, s.stopAt = true, s.now+s.patience.drop
		event := tandem.Event{Kind: s.ending, Frame: s.frame, Peer: tandem.NoPeer}
		if s.ending == tandem.Finished {
			event.Frame = max(s.frame-1, 0)
		}
		s.announce(event)
	}
	for r := range s.remotes {
		if r.outbox.Delivered(r.batches[0]) {
			r.flushNews()
		}
		s.pump(&r.link)
		if r.due(s.now) {
			s.send(r.address, serverwire.KindStatus, &serverwire.Status{Header: r.header(s.now), Frame: s.frame})
		}
	}
	return nil
}

// show sends a client a snapshot. A small one is cheaper to replace than to
// repeat. A large one would seldom arrive whole, so it goes into the stream.
func (s *Server) show(r *remote, last bool) error {
	if r.base.frame == s.frame || !last && !r.outbox.Delivered(r.bulkTicket) {
		return nil
	}
	now, packed, err := s.compose(r)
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
	starved := len(r.unacked)*s.cfg.SnapshotEvery >= mostUnackedSeconds*s.cfg.Match.Rate || sizeOf(r.unacked) > mostUnackedBytes
	if last || starved || r.base.data == nil || parts > serverwire.MaxParts {
		r.bulkTicket, r.bulkSize = r.outbox.Post([]byte{serverwire.TopicSnapshot}, message), len(message)
		r.base, r.unacked = now, nil
		return nil
	}
	r.unacked = append(r.unacked, now)
	for part := range parts {
		data := message[part*serverwire.Room : min((part+1)*serverwire.Room, len(message))]
		s.send(r.address, serverwire.KindStatus, &serverwire.Status{Header: r.header(s.now), Frame: s.frame, Part: part, Parts: parts, Data: data})
	}
	return nil
}

// compose returns a client's present scene, and the packed delta from its base.
func (s *Server) compose(r *remote) (scene, []byte, error) {
	c, private := &s.scenes, s.cfg.View != nil
	if private || c.shared.frame != s.frame {
		var state []byte
		if dst := make([]byte, 0, len(c.shared.data)+64); private {
			state = s.cfg.View(r.player, dst)
		} else {
			state = s.game.AppendState(dst)
		}
		if err := within("size of the state", len(state), 0, tandem.MaxState); err != nil {
			return scene{}, nil, err
		}
		c.seats = c.seats[:0]
		for p := range s.seats {
			c.seats = append(c.seats, tandem.Input{Present: s.seats[p].peer != tandem.NoPeer})
			if !private {
				c.seats[p].Data = s.seats[p].held
			}
		}
		c.shared, c.packed = scene{s.frame, serverwire.AppendScene(state, c.seats)}, map[tandem.Frame][]byte{}
	}
	packed := c.packed[r.base.frame]
	if packed == nil {
		c.scratch = delta.Append(c.scratch[:0], r.base.data, c.shared.data)
		packed = wire.Pack(c.scratch)
		c.packed[r.base.frame] = packed
	}
	return c.shared, packed, nil
}
