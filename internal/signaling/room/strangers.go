package room

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Quick is what a room that a queue has made knows of that.
type Quick struct {
	Gather int // the seats that the queue has sent
}

// Mark stands for a player's tag, or a room's code, in the many lists that a queue holds.
type Mark uint32

// MarkOf disregards the spaces that a tag picks up in a file, and the case of one that is in hex.
func MarkOf(tag string) Mark {
	if tag = strings.TrimSpace(tag); strings.HasPrefix(tag, "~") {
		tag = strings.ToLower(tag)
	}
	sum := sha256.Sum256([]byte(tag))
	return Mark(binary.LittleEndian.Uint32(sum[:]))
}

// Marks returns the mark of each tag that is not blank.
func Marks(tags []string) (marks []Mark) {
	for _, tag := range tags {
		if strings.TrimSpace(tag) != "" {
			marks = append(marks, MarkOf(tag))
		}
	}
	return marks
}

// pack halves the JSON of some marks, so that a room of full block lists fits in a NATS message.
func pack(marks []Mark) (packed []byte) {
	for _, mark := range marks {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(mark))
	}
	return packed
}

func (m Member) blocks(other Mark) bool {
	for rest := m.Blocked; len(rest) >= 4; rest = rest[4:] {
		if Mark(binary.LittleEndian.Uint32(rest)) == other {
			return true
		}
	}
	return false
}

// Tag returns what names the player who made a request, for a block list.
func Tag(request rendezvous.Join) string { return newMember("", request).tag() }

func (m Member) tag() string {
	if m.Profile.ID != "" || m.TicketHash == nil {
		return m.Profile.ID
	}
	return fmt.Sprintf("~%.8x", m.TicketHash)
}

// refuseStranger holds a running room to what a queue knows nothing of.
func (r Room) refuseStranger(request rendezvous.Join) *rendezvous.Refusal {
	if request.Place == nil || !request.Existing || request.Role != rendezvous.Player {
		return nil
	}
	shunned, own := Marks(slices.Concat(request.Quick.Blocked, request.Quick.Declined)), MarkOf(Tag(request))
	unwelcome := slices.ContainsFunc(r.Members, func(m Member) bool {
		return m.expected() && (m.blocks(own) || slices.Contains(shunned, MarkOf(m.tag())))
	})
	if unwelcome || r.vacant() < request.Seats {
		return rendezvous.Refuse(rendezvous.Full, "the room has no place for this player")
	}
	return nil
}

// vacant counts the seats of a running round that nobody has had, or has come for.
func (r Room) vacant() int {
	if !r.Running() {
		return 0
	}
	seats := r.Terms.Players
	for _, m := range r.Members {
		if m.Seated || m.present() {
			seats -= m.Seats
		}
	}
	return max(seats, 0)
}

// Vacancy returns the seats that a member is to offer in the room's queue. One member speaks for all.
func (r Room) Vacancy(id MemberID) int {
	speaker := slices.IndexFunc(r.Members, func(m Member) bool { return m.playing() && m.Queued })
	if speaker < 0 || r.Members[speaker].ID != id {
		return 0
	}
	return r.vacant()
}
