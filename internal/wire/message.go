package wire

import (
	"encoding/binary"
	"math"

	"github.com/tandem/tandem"
)

// Topic says what a [Message] is, and so what its other fields mean.
type Topic uint8

const (
	TopicBatch       Topic = iota // Body is the command list with id Number, of Seat
	TopicBatchHeld                // relay to owner: everyone has Seat's batches up to Number
	TopicAskMarks                 // Body is the sender's Marks; answer with yours at the same frames
	TopicMarks                    // Body answers the question with this Number
	TopicAskState                 // Body is Marks; send the first of those states that you kept
	TopicState                    // Body is the packed state after Number frames, or empty
	TopicAskSnapshot              // of at least Number frames
	TopicSnapshot                 // Body is a Snapshot
	TopicRepaired                 // the sender's hashes agree again after Number frames
	TopicReady                    // joiner to host: caught up
	TopicAdmit                    // relay to player: put the Join in Body into your log
	TopicKick                     // player to relay: drop member Number, or count a vote for that
	TopicNews                     // relay to player: an event of kind Seat happened to member Number
	TopicTimeUp                   // player to relay: the turn's time and the drop timeout have passed
	TopicRival                    // member to newcomer: the loss of member Number left our side a minority
	TopicStandIns                 // relay to player: Body is Counts, of each seat's stand-ins so far
	TopicOwners                   // relay to player: Body is a Snapshot, whose roster has the first members' keys
	TopicAskAccount               // new relay to player: send an account that starts at frame Number, if you can
	TopicAccount                  // Body is the Account that answers the question with this Number
	TopicVote                     // member to member: for the Controls in Seat, at Number complete frames; or, without any, to kick member Number
	topicCount
)

const (
	// MaxMessage holds a snapshot of the largest state that does not compress.
	MaxMessage = tandem.MaxState + tandem.MaxState/5
	// MaxMarks is the most hashes in one message.
	MaxMarks = 512
	// MatchEnds, as the Seat of a message with marks, says that the sender's match finished at the last.
	MatchEnds = 1
	// MaxSmallMessage holds any message that a spectator or a joiner may send.
	MaxSmallMessage = 16 << 10
)

// Message is delivered whole, once and in order, in chunks.
type Message struct {
	Topic Topic
	// OtherEnd is the other end of a message that passes a relay: where it goes on the
	// way in, and where it is from on the way out. Otherwise it is NoPeer.
	OtherEnd tandem.PeerID `json:"Far"`
	Seat     tandem.Player
	Number   uint64
	Body     []byte
}

// AppendHead appends all that comes before Body.
func (m *Message) AppendHead(dst []byte) []byte {
	return binary.AppendUvarint(appendCount(appendPeer(append(dst, byte(m.Topic)), m.OtherEnd), m.Seat), m.Number)
}

// ParseMessage decodes a message, but not its Body.
func ParseMessage(message []byte) (Message, error) {
	r := newReader(message)
	m := Message{
		Topic: Topic(r.Count(int(topicCount - 1))), OtherEnd: r.peer(), Seat: tandem.Player(r.Count(tandem.MaxPlayers - 1)),
		Number: r.Uvarint(math.MaxUint64), Body: r.Tail(),
	}
	return m, r.end()
}

// Mark is the whole chain hash after a number of frames.
type Mark struct {
	At    tandem.Frame
	Chain uint64
}

// AppendMarks appends marks whose frames rise.
func AppendMarks(dst []byte, marks []Mark) []byte {
	previous := tandem.Frame(0)
	for _, mark := range marks {
		dst = binary.LittleEndian.AppendUint64(appendCount(dst, mark.At-previous), mark.Chain)
		previous = mark.At
	}
	return dst
}

// ParseMarks decodes what AppendMarks wrote.
func ParseMarks(body []byte) ([]Mark, error) {
	var marks []Mark
	r := newReader(body)
	for at := tandem.Frame(0); r.Len() > 0; {
		step := r.frame()
		r.Require((step > 0 || len(marks) == 0) && len(marks) < MaxMarks)
		at += step
		marks = append(marks, Mark{At: at, Chain: r.Uint64()})
	}
	return marks, r.end()
}

// AppendCounts appends a figure for each seat.
func AppendCounts(dst []byte, counts []int64) []byte {
	dst = appendCount(dst, len(counts))
	for _, count := range counts {
		dst = appendCount(dst, count)
	}
	return dst
}

// ParseCounts decodes what AppendCounts wrote.
func ParseCounts(body []byte) ([]int64, error) {
	r := newReader(body)
	counts := r.counts()
	return counts, r.end()
}

func (r *reader) counts() (counts []int64) {
	for range r.Count(tandem.MaxPlayers) {
		counts = append(counts, int64(r.frame()))
	}
	return counts
}
