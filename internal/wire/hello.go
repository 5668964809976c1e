package wire

import (
	"bytes"
	"crypto/ed25519"
	"encoding/binary"
	"math"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
)

const (
	helloMagic = "\x80TDM"
	// MaxHashEvery is the longest hash interval.
	MaxHashEvery = 1024
	// MaxSpectatorDelay is ten minutes at the top rate, in frames.
	MaxSpectatorDelay = 600 * tandem.MaxRate
	// MaxDeadline is the longest that a relay can be told to wait for an input.
	MaxDeadline = 10 * time.Second
	// MaxPauses and MaxPause bound those of a Conduct.
	MaxPauses   = 255
	MaxPause    = time.Hour
	maxModeName = 32
)

// Hello opens a link. Every protocol version keeps its first five fields and its
// checksum where they are, so that any two can tell that they differ.
type Hello struct {
	Protocol int
	Run      uint64 // tells this session from every other of the same peer; never 0
	Echo     uint64 // the receiver's Run, if known; shows that the hello is not an old one
	Settled  bool   // the sender needs no answer

	Role    tandem.Role // Playing also in the answer of a relay or any other host
	Refusal Refusal
	Terms   Terms
	Key     PublicKey

	// A joiner or spectator asks for a stream with these.
	Proof        [ed25519.SignatureSize]byte // of Claim, by Key
	Seats        int                         // wanted, if Key holds none
	Delay        int                         // in frames
	Have         tandem.Frame                // the stream could start here,
	HistoryHash  uint64                      `json:"Lineage"` // if the host has the same history up to there
	UsesSnapshot bool                        // asking: one would do; answering: one will come

	// Deadline is the relay's, as far as the sender knows. It is 0 unless that keeps time.
	Deadline time.Duration `json:",omitempty"`
	// Resumes is set by a player that calls for a new relay, with Have as its complete frames,
	// and in the answer of a relay that is rebuilding the match.
	Resumes Resumption `json:",omitempty"`

	// With Terms.Reseats, Owns has a bit for each seat that the sender claims from the saved match,
	// and Seating is who sits where, once the sender knows.
	Owns    uint64          `json:",omitempty"`
	Seating []tandem.PeerID `json:",omitempty"`
}

// Resumption is how far a match had come when its relay was lost.
type Resumption uint8

const (
	NotResuming  Resumption = iota
	ResumesEarly            // before the first frame, so that it can simply start again
	ResumesPlay
)

// Terms are what peers must agree on.
type Terms struct {
	Game, Version, Mode string
	Seed                uint64
	Rate, HashEvery     int
	Seats               []tandem.PeerID
	Relay               tandem.PeerID
	SetupSize           int
	SetupHash           uint64
	Start               tandem.Frame
	StartHash           uint64

	Conduct tandem.Conduct `json:",omitzero"`
	Reseats bool           `json:",omitempty"` // the match is resumed from a save
	Owners  uint64         `json:",omitempty"` // then a hash of its seats' owners, or 0 if it names none
}

// Refusal is why a hello was turned down.
type Refusal uint8

const (
	NotRefused Refusal = iota
	RefusedRunning
	RefusedEnding
	RefusedNoSeat
	RefusedFull
	RefusedByGame
	RefusedPeerInUse
	RefusedProof
	RefusedHistory
	RefusedOver
	refusalCount
)

func (r Refusal) String() string {
	return [refusalCount]string{
		RefusedRunning:   "its match has already started, and can only be entered as Joining",
		RefusedEnding:    "it is leaving the match",
		RefusedNoSeat:    "no seat is free, and none belongs to this secret",
		RefusedFull:      "it serves no more peers",
		RefusedByGame:    "the game does not admit this peer",
		RefusedPeerInUse: "a player has this peer's id",
		RefusedProof:     "the proof of the secret is wrong",
		RefusedHistory:   "it does not hold the frames that follow this peer's",
		RefusedOver:      "the match is over",
	}[r]
}

// Claim is what a joiner signs. It is good for one pair of runs only.
func Claim(peer tandem.PeerID, run, echo uint64) []byte {
	le := binary.LittleEndian
	return le.AppendUint64(le.AppendUint64(appendPeer([]byte("tandem seat claim"), peer), run), echo)
}

// Append writes the whole packet into an empty dst.
func (h *Hello) Append(dst []byte) []byte {
	le, t := binary.LittleEndian, &h.Terms
	dst = le.AppendUint16(append(dst, helloMagic...), uint16(h.Protocol))
	dst = appendBool(le.AppendUint64(le.AppendUint64(dst, h.Run), h.Echo), h.Settled)
	dst = append(dst, byte(h.Role), byte(h.Refusal))
	dst = appendBytes(appendBytes(appendBytes(dst, t.Game), t.Version), t.Mode)
	dst = appendCount(appendCount(le.AppendUint64(dst, t.Seed), t.Rate), t.HashEvery)
	dst = appendPeers(dst, t.Seats)
	dst = le.AppendUint64(appendCount(appendPeer(dst, t.Relay), t.SetupSize), t.SetupHash)
	dst = append(le.AppendUint64(appendCount(dst, t.Start), t.StartHash), h.Key[:]...)
	if h.Role == tandem.Joining {
		dst = appendCount(append(dst, h.Proof[:]...), h.Seats)
	}
	if h.Role != tandem.Playing {
		dst = le.AppendUint64(appendCount(appendCount(dst, h.Delay), h.Have), h.HistoryHash)
	}
	dst = appendBool(dst, h.UsesSnapshot)
	if h.Protocol >= 3 {
		dst = appendCount(appendCount(dst, h.Deadline), h.Resumes)
	}
	if h.Resumes != NotResuming {
		dst = appendCount(dst, h.Have)
	}
	if c := t.Conduct; c != (tandem.Conduct{}) || t.Reseats {
		dst = appendCount(appendCount(append(dst, byte(c.Kick), byte(c.Pause), byte(c.Finish)), c.MaxPauses), c.MaxPause)
		if dst = appendBool(dst, t.Reseats); t.Reseats {
			dst = appendPeers(binary.AppendUvarint(le.AppendUint64(dst, t.Owners), h.Owns), h.Seating)
		}
	}
	return appendChecksum(dst)
}

func appendChecksum(packet []byte) []byte {
	return binary.LittleEndian.AppendUint64(packet, xxh3.Hash(packet))
}

// ParseHello decodes a hello. Of a later protocol's, it gives the fields up to Settled.
func ParseHello(packet []byte) (*Hello, error) {
	end := len(packet) - 8
	if end < len(helloMagic) || !bytes.HasPrefix(packet, []byte(helloMagic)) ||
		binary.LittleEndian.Uint64(packet[end:]) != xxh3.Hash(packet[:end]) {
		return nil, ErrMalformed
	}
	r := newReader(packet[len(helloMagic):end])
	h := &Hello{Protocol: int(r.Uint16()), Run: r.Uint64(), Echo: r.Uint64(), Settled: r.Bool()}
	r.Require(h.Run != 0)
	if h.Protocol < 1 || h.Protocol > Protocol {
		r.Tail()
		return h, r.end()
	}
	h.Role, h.Refusal = tandem.Role(r.Count(int(tandem.Watching))), Refusal(r.Count(int(refusalCount-1)))
	h.Terms, h.Key = r.terms(), r.key()
	if h.Role == tandem.Joining {
		copy(h.Proof[:], r.Take(len(h.Proof)))
		h.Seats = r.Count(tandem.MaxPlayers)
	}
	if h.Role != tandem.Playing {
		h.Delay, h.Have, h.HistoryHash = r.Count(MaxSpectatorDelay), r.frame(), r.Uint64()
	}
	h.UsesSnapshot = r.Bool()
	if h.Protocol >= 3 {
		h.Deadline, h.Resumes = time.Duration(r.Uvarint(uint64(MaxDeadline))), Resumption(r.Count(int(ResumesPlay)))
	}
	if h.Resumes != NotResuming {
		r.Require(h.Role == tandem.Playing)
		h.Have = r.frame()
	}
	if t := &h.Terms; h.Protocol >= 3 && r.Len() > 0 {
		t.Conduct, t.Reseats = r.conduct(), r.Bool()
		r.Require(t.Conduct != tandem.Conduct{} || t.Reseats)
		if t.Reseats {
			t.Owners, h.Owns, h.Seating = r.Uint64(), r.Uvarint(math.MaxUint64), r.peers()
		}
	}
	return h, r.end()
}

func (r *reader) conduct() tandem.Conduct {
	consent := func() tandem.Consent { return tandem.Consent(r.Count(int(tandem.Nobody))) }
	return tandem.Conduct{
		Kick: consent(), Pause: consent(), Finish: consent(), MaxPauses: r.Count(MaxPauses), MaxPause: time.Duration(r.Uvarint(uint64(MaxPause))),
	}
}

func (r *reader) terms() Terms {
	t := Terms{
		Game: string(r.Blob(tandem.MaxName)), Version: string(r.Blob(tandem.MaxName)), Mode: string(r.Blob(maxModeName)),
		Seed: r.Uint64(), Rate: r.Count(math.MaxUint16), HashEvery: r.Count(MaxHashEvery),
	}
	t.Seats, t.Relay, t.SetupSize, t.SetupHash = r.peers(), r.peer(), r.Count(tandem.MaxSetup), r.Uint64()
	t.Start, t.StartHash = r.frame(), r.Uint64()
	r.Require(len(t.Seats) <= tandem.MaxPlayers)
	return t
}
