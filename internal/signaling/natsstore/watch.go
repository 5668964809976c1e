//go:build !js

package natsstore

import (
	"context"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/internal/wait"
)

const (
	signalSubject    = "tandem.signal.mail."
	heartbeatSubject = "tandem.signal.alive"
	beatsPerGrace    = 10
)

// watched is a room that has a listener on this instance.
type watched struct {
	room      room.Room
	revision  uint64
	checked   time.Time
	listeners map[room.MemberID]room.Listener
}

// routedSignal is a signal between instances. It may overtake the change that it answers,
// so it names the revision that its sender had seen.
type routedSignal struct {
	Key      string
	Revision uint64
	To       room.MemberID
	Signal   rendezvous.Signal
}

// Listen implements [room.Store].
func (s *Store) Listen(code string, id room.MemberID, l room.Listener) func() {
	key := keyOf("room", code)
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.watched[key]
	if w == nil {
		w = &watched{listeners: map[room.MemberID]room.Listener{}, checked: time.Now()}
		s.watched[key] = w
	}
	w.listeners[id] = l
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(w.listeners, id)
		if len(w.listeners) == 0 {
			delete(s.watched, key)
		}
	}
}

// apply tells a room's listeners of a revision, unless they know a later one.
func (s *Store) apply(key string, r room.Room, revision uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.watched[key]
	if w == nil || revision <= w.revision {
		return
	}
	for id, l := range w.listeners {
		if r.Connected(id) || w.room.Connected(id) {
			l.RoomChanged(r)
		}
	}
	w.room, w.revision = r, revision
}

// revision returns what this instance has seen of a room, if it listens.
func (s *Store) revision(key string) (uint64, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.watched[key]; w != nil {
		return w.revision, true
	}
	return 0, false
}

func (s *Store) watch(watcher jetstream.KeyWatcher) {
	for entry := range watcher.Updates() { // closed with the connection
		if entry == nil {
			continue
		}
		var r room.Room
		if seen, ok := s.revision(entry.Key()); ok && seen < entry.Revision() && json.Unmarshal(entry.Value(), &r) == nil {
			s.apply(entry.Key(), r, entry.Revision())
		}
	}
}

// Send implements [room.Store].
func (s *Store) Send(_ context.Context, code string, to room.MemberID, signal rendezvous.Signal) error {
	m := routedSignal{Key: keyOf("room", code), To: to, Signal: signal}
	m.Revision, _ = s.revision(m.Key)
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return s.conn.Publish(signalSubject+instanceOf(to), data)
}

func (s *Store) deliver(message *nats.Msg) {
	var m routedSignal
	if json.Unmarshal(message.Data, &m) != nil {
		return
	}
	if seen, ok := s.revision(m.Key); ok && seen < m.Revision {
		s.catchUp(m.Key, m.Revision)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.watched[m.Key]; w != nil && w.listeners[m.To] != nil {
		w.listeners[m.To].Signalled(m.Signal)
	}
}

// catchUp reads a room until it has a revision, which a replica may briefly lack.
func (s *Store) catchUp(key string, revision uint64) {
	ctx, cancel := context.WithTimeout(s.ctx, time.Second)
	defer cancel()
	for {
		latest, err := load[room.Room](ctx, s.kv, key)
		if err != nil || latest.revision == 0 {
			return
		}
		s.apply(key, latest.value, latest.revision)
		if latest.revision >= revision {
			return
		}
	}
}

func instanceOf(id room.MemberID) string {
	instance, _, _ := strings.Cut(string(id), ".")
	return instance
}

func (s *Store) noteHeartbeat(beat *nats.Msg) {
	instance, now := string(beat.Data), time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if instance == s.instance && now.Sub(s.heard[instance]) > s.config.Grace/2 {
		s.connectedSince = now
	}
	s.heard[instance] = now
}

// orphans lists the online members of instances that have fallen silent. It lists none until
// this instance has received its own heartbeats for a whole grace, since the silence may
// be that of its own connection.
func (s *Store) orphans(r room.Room) (ids []room.MemberID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.heard[s.instance]
	if own.Sub(s.connectedSince) < s.config.Grace {
		return nil
	}
	for _, m := range r.Members {
		if m.Online && own.Sub(s.heard[instanceOf(m.ID)]) > s.config.Grace {
			ids = append(ids, m.ID)
		}
	}
	return ids
}

func (s *Store) maintain() {
	s.workers.Go(func() { s.every(func() { _ = s.conn.Publish(heartbeatSubject, []byte(s.instance)) }) })
	s.every(s.sweep)
}

func (s *Store) every(work func()) {
	for {
		work()
		if !wait.Sleep(s.ctx, s.config.Grace/beatsPerGrace) {
			return
		}
	}
}

// sweep rewrites the watched rooms that hold orphans or would otherwise expire.
func (s *Store) sweep() {
	s.mu.Lock()
	maps.DeleteFunc(s.heard, func(_ string, at time.Time) bool { return time.Since(at) > lifetime })
	rooms := make(map[string]watched, len(s.watched))
	for key, w := range s.watched {
		rooms[key] = *w
		if time.Since(w.checked) > refreshAfter {
			w.checked = time.Now()
		}
	}
	s.mu.Unlock()
	for key, w := range rooms {
		if time.Since(w.checked) > refreshAfter || len(s.orphans(w.room)) > 0 {
			err := s.updateRoom(s.ctx, key, func(r room.Room) (room.Room, error) { return r, nil })
			if err != nil && s.ctx.Err() == nil {
				s.config.Logger.Warn("sweeping a room", "error", err)
			}
		}
	}
}
