package hub

import (
	"crypto/ed25519"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
)

// reservedFor is the least time for which an absent client keeps its id. It loses
// it after that only when all the ids have been handed out once.
const reservedFor = 10 * time.Minute

// registry gives each client's identity an id of its own.
type registry struct {
	free    int // places for more clients
	ids     map[[ed25519.PublicKeySize]byte]tandem.PeerID
	holders map[tandem.PeerID]holder
	newest  tandem.PeerID
}

type holder struct {
	identity [ed25519.PublicKeySize]byte
	present  bool
	left     time.Time
}

func newRegistry(maxClients int) *registry {
	return &registry{free: maxClients, ids: map[[ed25519.PublicKeySize]byte]tandem.PeerID{}, holders: map[tandem.PeerID]holder{}}
}

// enter admits a client. One that redials names the id that it has, which a
// restarted server grants if nobody else has got it.
func (r *registry) enter(hello greeting, now time.Time) (tandem.PeerID, reason) {
	id, known := r.ids[hello.identity]
	_, held := r.holders[hello.from]
	switch {
	case hello.from == transport.Server:
		return 0, unlisted
	case known && hello.from != tandem.NoPeer && hello.from != id:
		return 0, replaced // a newer Conn with its secret came first
	case !known && held:
		return 0, taken
	case known && r.holders[id].present:
		return id, accepted
	case r.free == 0:
		return 0, full
	case hello.from != tandem.NoPeer:
		id = hello.from
	case !known:
		if id = r.vacancy(now); id == tandem.NoPeer {
			return 0, full
		}
	}
	r.free--
	r.ids[hello.identity], r.holders[id] = id, holder{identity: hello.identity, present: true}
	return id, accepted
}

func (r *registry) leave(id tandem.PeerID, now time.Time) {
	r.free++
	r.holders[id] = holder{identity: r.holders[id].identity, left: now}
}

func (r *registry) vacancy(now time.Time) tandem.PeerID {
	const last = tandem.NoPeer - 1
	for range last {
		r.newest = r.newest%last + 1
		old, held := r.holders[r.newest]
		if !held {
			return r.newest
		}
		if !old.present && now.Sub(old.left) >= reservedFor {
			delete(r.ids, old.identity)
			return r.newest
		}
	}
	return tandem.NoPeer
}
