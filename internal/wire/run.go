package wire

import (
	"encoding/binary"
	"math/bits"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
)

// MaxRun is the most entries in one run.
const MaxRun = 256

// Run is consecutive entries of one seat, as changes to the entry before First.
// Entries that are not in Changes repeat.
type Run struct {
	Seat       tandem.Player
	First, End tandem.Frame
	Changes    []Change
}

// Change is an entry that does not just repeat the one before.
type Change struct {
	Frame  tandem.Frame
	Extra  []byte // as sent: a batch's commands are left out
	form   byte
	mask   []byte
	values []byte
}

// A token's high four bits count the repeats before it, and its low four are one
// of these forms. Forms 0 to 7 set that byte of the data.
const (
	formEnd       = 8 + iota
	formShortMask // one byte of mask, then the bytes that it marks
	formMask      // a mask with a length
	formWhole     // data with a length
	formExtra     // the same, then an extra with a length
	formAbsent    // a reason, or 0

	manyRepeats = 15 // more follow as a uvarint
)

// AppendRun adds a seat's entries from first up to end, or as many as the packet
// has room for, and returns the first frame left out. own says that this is the
// packet's first run and the sender's first seat.
func (p *Frame) AppendRun(packet []byte, seat tandem.Player, own bool, log *inputbuf.History, first, end tandem.Frame) ([]byte, tandem.Frame) {
	const room = MaxUnsealed - 3 // for the last token
	start := len(packet)
	if !own {
		packet = append(packet, byte(seat))
	}
	packet = binary.AppendVarint(packet, int64(first-p.Complete))
	if len(packet) > room {
		return packet[:start], first
	}
	f, repeats := first, 0
	for end = min(end, first+MaxRun); ; f++ {
		change := log.NextChange(f, end)
		if f, repeats = change, int(change-f); f == end {
			break
		}
		longer := appendChange(packet, repeats, log, f)
		if len(longer) > room {
			break
		}
		packet = longer
	}
	if f == first {
		return packet[:start], first
	}
	if own {
		packet[0] |= flagOwnRun
	}
	return appendToken(packet, repeats, formEnd), f
}

func appendToken(dst []byte, repeats int, form byte) []byte {
	if repeats < manyRepeats {
		return append(dst, byte(repeats)<<4|form)
	}
	return appendCount(append(dst, manyRepeats<<4|form), repeats-manyRepeats)
}

func appendExtraOrAbsent(dst []byte, repeats int, e inputbuf.Entry) []byte {
	switch {
	case !e.Absent:
		return appendBytes(appendBytes(appendToken(dst, repeats, formExtra), e.Data), Sent(e.Extra))
	case len(e.Extra) > 0:
		return append(appendToken(dst, repeats, formAbsent), e.Extra[0])
	}
	return append(appendToken(dst, repeats, formAbsent), 0)
}

func appendChange(dst []byte, repeats int, log *inputbuf.History, f tandem.Frame) []byte {
	if !log.Plain(f) {
		return appendExtraOrAbsent(dst, repeats, log.At(f))
	}
	before, data := log.Data(f-1), log.Data(f)
	if len(data) != len(before) {
		return appendBytes(appendToken(dst, repeats, formWhole), data)
	}
	changed, last := 0, 0
	for i, b := range data {
		if b != before[i] {
			changed, last = changed+1, i
		}
	}
	maskSize := last/8 + 1
	switch {
	case changed == 1 && last < formEnd:
		return append(appendToken(dst, repeats, byte(last)), data[last])
	case changed == 0 || maskSize+changed > len(data):
		return appendBytes(appendToken(dst, repeats, formWhole), data)
	case maskSize == 1:
		dst = appendToken(dst, repeats, formShortMask)
	default:
		dst = appendCount(appendToken(dst, repeats, formMask), maskSize)
	}
	mask := len(dst)
	dst = append(dst, make([]byte, maskSize)...)
	for i, b := range data[:last+1] {
		if b != before[i] {
			dst[mask+i/8] |= 1 << (i % 8)
			dst = append(dst, b)
		}
	}
	return dst
}

func (p *Frame) parseRun(r *reader, seat tandem.Player) {
	first := r.frameNear(p.Complete)
	f, start := first, len(p.changes)
	for !r.Failed() {
		token := r.Byte()
		f += tandem.Frame(token >> 4)
		if token>>4 == manyRepeats {
			f += tandem.Frame(r.Count(MaxRun))
		}
		if token&0xF == formEnd {
			break
		}
		p.changes = append(p.changes, Change{Frame: f, form: token & 0xF})
		p.changes[len(p.changes)-1].parse(r)
		f++
	}
	r.Require(f > first && f-first <= MaxRun)
	p.Runs = append(p.Runs, Run{Seat: seat, First: first, End: f, Changes: p.changes[start:]})
}

func (c *Change) parse(r *reader) {
	switch c.form {
	case formShortMask:
		c.mask = r.Take(1)
	case formMask:
		c.mask = r.Blob(tandem.MaxInput / 8)
	case formWhole:
		c.values = r.Blob(tandem.MaxInput)
	case formExtra:
		c.values, c.Extra = r.Blob(tandem.MaxInput), r.Blob(maxSentExtra)
		r.Require(validSent(c.Extra))
	case formAbsent:
		if reason := r.Take(1); len(reason) == 1 && reason[0] != 0 {
			c.Extra = reason
			r.Require(tandem.Reason(reason[0]) <= tandem.Kicked)
		}
	default:
		r.Require(c.form < formEnd)
		c.values = r.Take(1)
	}
	if c.mask != nil {
		marked := 0
		for _, b := range c.mask {
			marked += bits.OnesCount8(b)
		}
		c.values = r.Take(marked)
	}
}

// Absent reports whether the entry is that of an empty seat. Its Extra is then
// the reason if the seat has only just been left, and else empty.
func (c *Change) Absent() bool { return c.form == formAbsent }

// Apply turns the data of the entry before into this entry's, in place. It
// reports false if the change does not fit.
func (c *Change) Apply(data []byte) ([]byte, bool) {
	switch c.form {
	case formWhole, formExtra, formAbsent:
		return append(data[:0], c.values...), true
	case formShortMask, formMask:
		values := c.values
		for i, b := range c.mask {
			for ; b != 0; b &= b - 1 {
				at := 8*i + bits.TrailingZeros8(b)
				if at >= len(data) {
					return data, false
				}
				data[at], values = values[0], values[1:]
			}
		}
		return data, true
	}
	if int(c.form) >= len(data) {
		return data, false
	}
	data[c.form] = c.values[0]
	return data, true
}
