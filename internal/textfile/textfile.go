// Package textfile reads the small text files that commands are given.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxBytes is far more than a key or a chain of certificates takes.
const maxBytes = 1 << 20

// Read returns a file's text as UTF-8, also if it was saved with a byte-order mark or as UTF-16.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err == nil && len(text) > maxBytes {
		return nil, fmt.Errorf("%s is over the limit of %d bytes", path, maxBytes)
	}
	return text, err
}
