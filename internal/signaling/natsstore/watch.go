//go:build !js

package natsstore

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
)

// A change reaches an instance in two ways. Its writer sends a notice, which is quick but
// may be lost. And each instance reads through the bucket's stream, which needs only some
// replica to answer. A JetStream consumer would live on one node, and miss its loss for 10 s.
const (
	mailSubject    = "tandem.signal.mail."
	followInterval = 250 * time.Millisecond
)

// watched is a room that has a listener on this instance, or that it has yet to tidy.
type watched struct {
	room      room.Room
	revision  uint64
	checked   time.Time
	inDoubt   bool // the bucket may hold something else
	listeners map[room.MemberID]room.Listener
	stopped   map[room.MemberID]bool // listeners whom the room may still show as online
}

// recall returns what this instance has seen of a room, and the same for a bucket that has
// lost it. In that, members elsewhere must show that they are still there.
func (s *Store) recall(key string) (seen stored[room.Room], restored room.Room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := cmp.Or(s.watched[key], &watched{})
	restored = w.room
	for _, m := range w.room.Members {
		if w.listeners[m.ID] == nil {
			restored = restored.Lose(m.ID, time.Now())
		}
	}
	return stored[room.Room]{value: w.room, revision: w.revision}, restored
}

// mail is a signal between instances or, without To, the notice of a change. A signal may
// overtake the change that it answers, so it too names the revision that its sender had seen.
type mail struct {
	Key      string
	Revision uint64
	To       room.MemberID
	Signal   rendezvous.Signal
}

// Listen implements [room.Store]. A member that is still online at stop is lost soon after.
func (s *Store) Listen(code string, id room.MemberID, l room.Listener) func() {
	key := keyOf("room", code)
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.watch(key)
	w.listeners[id] = l
	delete(w.stopped, id)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(w.listeners, id)
		w.stopped[id] = true
	}
}

func (s *Store) watch(key string) *watched {
	if s.watched[key] == nil {
		s.watched[key] = &watched{listeners: map[room.MemberID]room.Listener{}, stopped: map[room.MemberID]bool{}, checked: time.Now()}
	}
	return s.watched[key]
}

// apply tells a room's listeners of a revision, unless they know a later one.
func (s *Store) apply(b *bucket, key string, r room.Room, revision uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.watched[key]
	if w == nil || revision <= w.revision || b != s.bucket.Load() {
		return
	}
	for id, l := range w.listeners {
		if r.Connected(id) || w.room.Connected(id) {
			l.RoomChanged(r)
		}
	}
	w.room, w.revision = r, revision
}

// doubt has a room read again.
func (s *Store) doubt(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.watched[key]; w != nil {
		w.inDoubt = true
	}
}

// revision returns what this instance has seen of a room, if it watches it.
func (s *Store) revision(key string) (uint64, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.watched[key]; w != nil {
		return w.revision, true
	}
	return 0, false
}

func (s *Store) lacks(key string, revision uint64) bool {
	seen, watching := s.revision(key)
	return watching && seen < revision
}

// follow applies the changes that the stream holds since the last call.
func (s *Store) follow() {
	if b := s.bucket.Load(); b != nil {
		s.readOn(b, &b.followed, func(key string, revision uint64, data []byte) {
			var r room.Room
			if s.lacks(key, revision) && json.Unmarshal(data, &r) == nil {
				s.apply(b, key, r, revision)
			}
		})
	}
}

// readOn visits the rooms that have changed since a revision, and moves that on. It reports
// whether it got to the end, which it does not if the bucket fails to answer.
func (s *Store) readOn(b *bucket, revision *uint64, visit func(key string, revision uint64, data []byte)) bool {
	for b == s.bucket.Load() && s.conn.IsConnected() {
		ctx, cancel := context.WithTimeout(s.ctx, requestTimeout/2)
		change, err := b.stream.GetMsg(ctx, *revision+1, jetstream.WithGetMsgSubject(keyPrefix+"room.*"))
		if cancel(); err != nil {
			return errors.Is(err, jetstream.ErrMsgNotFound)
		}
		*revision = change.Sequence
		visit(strings.TrimPrefix(change.Subject, keyPrefix), change.Sequence, change.Data)
	}
	return false
}

// tellInstances sends the notice of a change to the instances of these members.
func (s *Store) tellInstances(key string, revision uint64, members []room.Member) {
	told := map[string]bool{s.instance: true}
	for _, m := range members {
		if instance := instanceOf(m.ID); m.Online && !told[instance] {
			told[instance] = true
			_ = s.post(instance, mail{Key: key, Revision: revision}) // if it is lost, follow finds the change
		}
	}
}

// Send implements [room.Store].
func (s *Store) Send(_ context.Context, code string, to room.MemberID, signal rendezvous.Signal) error {
	m := mail{Key: keyOf("room", code), To: to, Signal: signal}
	m.Revision, _ = s.revision(m.Key)
	return s.post(instanceOf(to), m)
}

func (s *Store) post(instance string, m mail) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return s.conn.Publish(mailSubject+instance, data)
}

func (s *Store) deliver(message *nats.Msg) {
	var m mail
	if json.Unmarshal(message.Data, &m) != nil {
		return
	}
	s.catchUp(m.Key, m.Revision)
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.watched[m.Key]; w != nil && w.listeners[m.To] != nil {
		w.listeners[m.To].Signalled(m.Signal)
	}
}

// catchUp reads a room until it has a revision, which a replica may briefly lack. All mail
// waits for it, so it soon gives up.
func (s *Store) catchUp(key string, revision uint64) {
	ctx, cancel := context.WithTimeout(s.ctx, followInterval)
	defer cancel()
	for b := s.bucket.Load(); b != nil && s.lacks(key, revision); {
		latest, err := load[room.Room](ctx, b, key)
		if err != nil || latest.revision == 0 {
			return
		}
		s.apply(b, key, latest.value, latest.revision)
	}
}
