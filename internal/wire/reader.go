package wire

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire/bytereader"
)

// reader adds this protocol's own values to a [bytereader.Reader].
type reader struct{ bytereader.Reader }

func newReader(src []byte) reader { return reader{bytereader.New(src)} }

// end refuses input that could not be read, or of which something is left.
func (r *reader) end() error {
	if !r.Done() {
		return ErrMalformed
	}
	return nil
}

func (r *reader) peer() tandem.PeerID { return tandem.PeerID(r.Uint16()) }

func (r *reader) frame() tandem.Frame { return tandem.Frame(r.Uvarint(MaxFrame)) }

// offset reads a signed distance of at most MaxFrame.
func (r *reader) offset() int64 { return bytereader.Signed(r.Uvarint(2 * MaxFrame)) }

// frameNear reads a frame that was written as its distance from base.
func (r *reader) frameNear(base tandem.Frame) tandem.Frame {
	f := base + tandem.Frame(r.offset())
	r.Require(f >= 0 && f <= MaxFrame)
	return f
}
