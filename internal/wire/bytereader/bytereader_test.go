package bytereader

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// reads has every way to read, with small limits.
var reads = map[string]func(*Reader) any{
	"Take":    func(r *Reader) any { return r.Take(2) },
	"Tail":    func(r *Reader) any { return r.Tail() },
	"Byte":    func(r *Reader) any { return r.Byte() },
	"Uint16":  func(r *Reader) any { return r.Uint16() },
	"Uint64":  func(r *Reader) any { return r.Uint64() },
	"Uvarint": func(r *Reader) any { return r.Uvarint(math.MaxUint64) },
	"Count":   func(r *Reader) any { return r.Count(300) },
	"Bool":    func(r *Reader) any { return r.Bool() },
	"Blob":    func(r *Reader) any { return r.Blob(2) },
}

const nineFull = "\xff\xff\xff\xff\xff\xff\xff\xff\xff" // 63 bits of a uvarint

func TestWhatIsAccepted(t *testing.T) {
	for _, c := range []struct {
		read, src string
		want      any
		left      string
	}{
		{"Take", "abc", []byte("ab"), "c"},
		{"Tail", "abc", []byte("abc"), ""},
		{"Tail", "", []byte{}, ""},
		{"Byte", "ab", byte('a'), "b"},
		{"Uint16", "\x01\x02", uint16(0x0201), ""},
		{"Uint64", "\x01\x02\x03\x04\x05\x06\x07\x08z", uint64(0x0807060504030201), "z"},
		{"Uvarint", nineFull + "\x01", uint64(math.MaxUint64), ""},
		{"Count", "\xac\x02z", 300, "z"},
		{"Count", "\x85\x80\x00", 5, ""}, // longer than it need be
		{"Bool", "\x00", false, ""},
		{"Bool", "\x01", true, ""},
		{"Bool", "\x81\x00", true, ""},
		{"Blob", "\x02abc", []byte("ab"), "c"},
		{"Blob", "\x00", []byte{}, ""},
	} {
		r := New([]byte(c.src))
		assert.Equal(t, c.want, reads[c.read](&r), "%s of %q", c.read, c.src)
		assert.False(t, r.Failed(), "%s of %q", c.read, c.src)
		assert.Equal(t, c.left, string(r.Peek()), "%s of %q", c.read, c.src)
		assert.Equal(t, c.left == "", r.Done(), "%s of %q", c.read, c.src)
	}
}

func TestWhatIsRefused(t *testing.T) {
	for read, sources := range map[string][]string{
		"Take":    {"", "a"},
		"Byte":    {""},
		"Uint16":  {"", "a"},
		"Uint64":  {"", "1234567"},
		"Uvarint": {"", "\x80", nineFull + "\x02", nineFull + "\x80\x00"},
		"Count":   {"\xad\x02"},
		"Bool":    {"", "\x02"},
		"Blob":    {"", "\x02a", "\x03abc"},
	} {
		for _, src := range sources {
			r := New([]byte(src))
			assert.Zero(t, reads[read](&r), "%s of %q", read, src)
			assert.True(t, r.Failed(), "%s of %q", read, src)
			assert.Zero(t, r.Len(), "%s of %q", read, src)
		}
	}
}

func TestAFailureIsFinal(t *testing.T) {
	for name, read := range reads {
		r := New(bytes.Repeat([]byte{1}, 16))
		r.Require(true)
		require.False(t, r.Failed())
		r.Require(false)
		r.Require(true)
		assert.Zero(t, read(&r), name)
		assert.True(t, r.Failed(), name)
		assert.False(t, r.Done(), name)
	}
}

func TestSigned(t *testing.T) {
	for _, want := range []int64{0, -1, 1, math.MinInt64, math.MaxInt64} {
		r := New(binary.AppendVarint(nil, want))
		assert.Equal(t, want, Signed(r.Uvarint(math.MaxUint64)))
	}
}

// FuzzReader makes the reads that script picks, in any order.
func FuzzReader(f *testing.F) {
	names := []string{"Take", "Byte", "Uint16", "Uint64", "Uvarint", "Count", "Bool", "Blob", "Tail"}
	f.Add([]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 1}, []byte("abcde12345678\x80\x01\x05\x01\x02xyz"))
	f.Fuzz(func(t *testing.T, script, src []byte) {
		r := New(src)
		for _, pick := range script {
			before, failed := r.Peek(), r.Failed()
			got := reads[names[int(pick)%len(names)]](&r)
			if r.Failed() {
				require.Zero(t, got)
				require.Zero(t, r.Len())
				continue
			}
			require.False(t, failed, "a failure is final")
			require.True(t, bytes.HasSuffix(before, r.Peek()))
			if taken, ok := got.([]byte); ok {
				require.True(t, bytes.HasSuffix(before[:len(before)-r.Len()], taken))
				require.Equal(t, len(taken), cap(taken))
			}
		}
	})
}
