package replayfile

import (
	"io"

	"github.com/tandem/tandem"
)

// Mark is the place in a file of its start or of a keyframe.
type Mark struct {
	Frame  tandem.Frame
	offset int64
	sum    uint32 // of all before offset
}

func (r *Reader) markOfKeyframe() Mark {
	return Mark{Frame: r.Keyframe.Frame, offset: r.records.latest, sum: r.records.before}
}

// From reads src from its first byte. Several such readers may share src.
func From(src io.ReaderAt) io.Reader { return &offsetReader{src: src} }

// Jump makes the reader as it would be if the file, which src holds, started at
// mark. After an error, only another Jump makes it usable again.
func (r *Reader) Jump(src io.ReaderAt, mark Mark) error {
	r.records = recordReader{src: &offsetReader{src, mark.offset}, space: r.records.space, sum: mark.sum, offset: mark.offset}
	r.records.unread = r.records.space[:0]
	r.body, r.frames, r.figures, r.claims, r.ended = decoder{}, 0, 0, false, false
	r.err = r.openStart()
	return r.err
}

// offsetReader differs from an io.SectionReader in that it never reports the end
// along with bytes: by the time those are used up, the file may have grown.
type offsetReader struct {
	src    io.ReaderAt
	offset int64
}

func (c *offsetReader) Read(p []byte) (int, error) {
	n, err := c.src.ReadAt(p, c.offset)
	c.offset += int64(n)
	if n > 0 {
		return n, nil
	}
	return 0, err
}
