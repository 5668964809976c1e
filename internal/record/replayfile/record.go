package replayfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
)

// The magic's first byte and line end show up a transfer that took the file for text.
const (
	magic        = "\x89TANDEM\n"
	preambleSize = len(magic) + 2 + sumSize
	headSize     = 1 + 4 + 2 // kind, length and their check
	sumSize      = 4
)

type recordKind uint8

const (
	headerRecord recordKind = iota + 1
	freshRecord
	keyframeRecord
	framesRecord
	eventRecord
	endRecord
	relayRecord
	claimsRecord
	loadRecord
	featuresRecord
	stateRecord
	snapshotsRecord

	firstOptional recordKind = 0x80 // a reader may skip kinds from here up
	networkRecord            = firstOptional
	serverRecord             = firstOptional + 1
)

// maxBody is the size of the largest body.
func (k recordKind) maxBody() int {
	switch k {
	case headerRecord, freshRecord, eventRecord, endRecord, relayRecord, claimsRecord, featuresRecord, networkRecord:
		return 1 << 20
	case framesRecord:
		return 16 << 20
	default:
		return 80 << 20 // a state that does not compress
	}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// recordWriter frames records in its buffer. One checksum runs through the whole
// file, so a record is valid only after exactly the records that it followed.
type recordWriter struct {
	encoder
	sum  uint32
	head int // where the open record starts
}

func (w *recordWriter) preamble(version uint16) {
	w.raw([]byte(magic))
	w.u16(version)
	w.seal(0)
}

// open starts a record, whose body the caller then encodes.
func (w *recordWriter) open(kind recordKind) {
	w.head = len(w.buf)
	w.raw([]byte{byte(kind), headSize - 1: 0})
}

func (w *recordWriter) close() {
	head, body := w.buf[w.head:], w.head+headSize
	binary.LittleEndian.PutUint32(head[1:], uint32(len(w.buf)-body))
	w.sum = crc32.Update(w.sum, castagnoli, head[:5])
	binary.LittleEndian.PutUint16(head[5:], uint16(w.sum))
	w.seal(body)
}

func (w *recordWriter) seal(from int) {
	w.sum = crc32.Update(w.sum, castagnoli, w.buf[from:])
	w.set(binary.LittleEndian.AppendUint32(w.buf, w.sum))
}

// recordReader yields whole, checked records. It consumes nothing of a record
// that is cut short, so it can carry on when the file has grown.
type recordReader struct {
	src    io.Reader
	space  []byte
	unread []byte // within space
	srcErr error  // came along with the last bytes
	sum    uint32
	offset int64  // of unread, in the file
	latest int64  // where the last record that was looked at starts
	before uint32 // sum, as it was at latest
}

// need reads until n bytes are unread. The buffer grows only as bytes really
// arrive, whatever a length claims.
func (r *recordReader) need(n int) error {
	for emptyReads := 0; len(r.unread) < n; {
		if err := r.srcErr; err != nil {
			r.srcErr = nil
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a failure of the source, not its end
				return fmt.Errorf("%w: it stops after %d bytes", ErrIncomplete, r.offset+int64(len(r.unread)))
			}
			return fmt.Errorf("reading the replay: %w", err)
		}
		if len(r.unread) == cap(r.unread) {
			if len(r.unread) == len(r.space) {
				r.space = make([]byte, max(16<<10, min(2*len(r.space), n+n/8)))
			}
			r.unread = r.space[:copy(r.space, r.unread)]
		}
		var got int
		got, r.srcErr = r.src.Read(r.unread[len(r.unread):cap(r.unread)])
		r.unread = r.unread[:len(r.unread)+got]
		if got > 0 {
			emptyReads = 0
		} else if emptyReads++; emptyReads >= 100 && r.srcErr == nil {
			r.srcErr = io.ErrNoProgress
		}
	}
	return nil
}

func (r *recordReader) corrupt(cause error) error {
	return fmt.Errorf("%w at byte %d: %w", ErrCorrupt, r.latest, cause)
}

// unseal checks the checksum that follows unread[from:to], and consumes both.
func (r *recordReader) unseal(sum uint32, from, to int) error {
	sum = crc32.Update(sum, castagnoli, r.unread[from:to])
	if sum != binary.LittleEndian.Uint32(r.unread[to:]) {
		return r.corrupt(errors.New("a checksum does not match"))
	}
	r.sum, r.unread = sum, r.unread[to+sumSize:]
	r.offset += int64(to + sumSize)
	return nil
}

func (r *recordReader) preamble() error {
	err := r.need(preambleSize)
	seen := r.unread
	if !strings.HasPrefix(magic, string(seen[:min(len(seen), len(magic))])) {
		return r.corrupt(errors.New("it does not start as a Tandem replay does"))
	}
	if err != nil {
		return err
	}
	if err := r.unseal(0, 0, preambleSize-sumSize); err != nil {
		return err
	}
	switch version := binary.LittleEndian.Uint16(seen[len(magic):]); {
	case version == 0:
		return r.corrupt(errors.New("there is no format 0"))
	case version > Version:
		return fmt.Errorf("%w: it has format %d, and this reads %d", ErrVersion, version, Version)
	}
	return nil
}

// next returns a record whose body is valid until the next call.
func (r *recordReader) next() (recordKind, []byte, error) {
	r.latest, r.before = r.offset, r.sum
	if err := r.need(headSize); err != nil {
		return 0, nil, err
	}
	// The length has a check of its own, or damage to it would look like a cut.
	sum := crc32.Update(r.sum, castagnoli, r.unread[:5])
	if uint16(sum) != binary.LittleEndian.Uint16(r.unread[5:]) {
		return 0, nil, r.corrupt(errors.New("a record's head is damaged or out of place"))
	}
	kind, size := recordKind(r.unread[0]), binary.LittleEndian.Uint32(r.unread[1:])
	if size > uint32(kind.maxBody()) {
		return 0, nil, r.corrupt(fmt.Errorf("a record claims %d bytes, over the limit of %d", size, kind.maxBody()))
	}
	end := headSize + int(size)
	if err := r.need(end + sumSize); err != nil {
		return 0, nil, err
	}
	body := r.unread[headSize:end:end]
	return kind, body, r.unseal(sum, headSize, end)
}

// finish checks that nothing is left.
func (r *recordReader) finish() error {
	r.latest = r.offset
	switch err := r.need(1); {
	case err == nil:
		return r.corrupt(errors.New("bytes follow the end"))
	case errors.Is(err, ErrIncomplete):
		return nil
	default:
		return err
	}
}
