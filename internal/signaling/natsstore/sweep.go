//go:build !js

package natsstore

import (
	"cmp"
	"encoding/json"
	"sync"
	"time"

	"github.com/tandem/tandem/internal/signaling/room"
)

// sweepers is how many rooms are rewritten at a time.
const sweepers = 16

// sweep rewrites the watched rooms that are not as they should be, and forgets those
// that no longer concern this instance.
func (s *Store) sweep() {
	if s.Ready() != nil {
		return
	}
	keys := make(chan string)
	var workers sync.WaitGroup
	for i, key := range s.untidy() {
		if i < sweepers {
			workers.Go(func() {
				for key := range keys {
					// After a failure the room is in doubt, and so comes up again. To wait for it
					// would keep the rooms behind it from being written back in time.
					_ = s.updateRoom(s.ctx, key, false, func(r room.Room) (room.Room, error) { return r, nil })
				}
			})
		}
		keys <- key
	}
	close(keys)
	workers.Wait()
}

func (s *Store) untidy() (keys []string) {
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, w := range s.watched {
		expiry, someoneIsAway := w.room.NextExpiry()
		switch {
		case w.inDoubt, someoneIsAway && now.After(expiry), now.Sub(w.checked) > refreshAfter, len(s.orphansOf(w, w.room)) > 0:
			keys, w.inDoubt, w.checked = append(keys, key), false, now
		case len(w.listeners) == 0 && !someoneIsAway:
			delete(s.watched, key)
		default:
			clear(w.stopped)
		}
	}
	return keys
}

// inherit looks through the whole bucket for rooms that a dead instance has left untidy, and
// that nobody may be watching. It does so once after each death, and once after its own start.
func (s *Store) inherit() {
	b := s.bucket.Load()
	s.mu.Lock()
	able := b != nil && s.hearsWell()
	if able && s.bequeathed && !b.inheriting {
		s.bequeathed, b.inheriting, b.inherited = false, true, 0
	}
	s.mu.Unlock()
	if !able || !b.inheriting {
		return
	}
	b.inheriting = !s.readOn(b, &b.inherited, func(key string, _ uint64, data []byte) {
		var r room.Room
		if json.Unmarshal(data, &r) != nil {
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if _, someoneIsAway := r.NextExpiry(); someoneIsAway || len(s.orphansOf(&watched{}, r)) > 0 {
			s.watch(key).inDoubt = true
		}
	})
}

// orphans lists the members that a room shows as online, and that nobody serves.
func (s *Store) orphans(key string, r room.Room) []room.MemberID {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.orphansOf(cmp.Or(s.watched[key], &watched{}), r)
}

func (s *Store) orphansOf(w *watched, r room.Room) (ids []room.MemberID) {
	for _, m := range r.Members {
		if m.Online && (w.stopped[m.ID] || s.silent(instanceOf(m.ID))) {
			ids = append(ids, m.ID)
		}
	}
	return ids
}
