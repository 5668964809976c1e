// Package statediff says where two encoded states differ.
package statediff

import (
	"bytes"
	"fmt"
	"iter"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
)

const (
	// maxDifferences is how many differences Compare lists.
	maxDifferences = 16
	maxShownBytes  = 16
)

// Compare lists the first differences between two states of game: by field if
// it is a [tandem.Inspector], and else by byte range.
func Compare(game tandem.Game, local, remote []byte) []tandem.Difference {
	start := firstDifference(local, remote, 0)
	if start == len(local) && start == len(remote) {
		return nil
	}
	if inspector, ok := tandem.As[tandem.Inspector](game); ok {
		if found := byField(inspector, local, remote, start); len(found) > 0 {
			return found
		}
	}
	return byRange(local, remote, start)
}

func firstDifference(a, b []byte, from int) int {
	for from < min(len(a), len(b)) && a[from] == b[from] {
		from++
	}
	return from
}

// byField lists what it found before any panic: the remote state is a stranger's
// bytes, and the inspector may be the game's own code.
func byField(inspector tandem.Inspector, local, remote []byte, start int) (found []tandem.Difference) {
	_ = gamecall.Catch(func() {
		nextRemote, stop := iter.Pull(inspector.Fields(remote, start))
		defer stop()
		nextLocal, stopLocal := iter.Pull(inspector.Fields(local, start))
		defer stopLocal()
		for len(found) < maxDifferences {
			here, hereToo := nextLocal()
			there, thereToo := nextRemote()
			// After a difference in length the two no longer line up.
			if !hereToo || !thereToo || here.Path != there.Path {
				found = append(found, extraKey(here, there)...)
				break
			}
			if !bytes.Equal(local[here.Offset:][:here.Size], remote[there.Offset:][:there.Size]) {
				found = append(found, tandem.Difference{Path: here.Path, Local: here.Value, Remote: there.Value})
			}
		}
	})
	return found
}

// extraKey names the entry with which one side's state.Map goes on, where the other's has ended.
func extraKey(here, there tandem.Field) []tandem.Difference {
	const key, none = "keys(", "none"
	switch {
	case strings.HasPrefix(here.Path, key) && (!strings.HasPrefix(there.Path, key) || len(here.Path) > len(there.Path)): // of two, the inner
		return []tandem.Difference{{Path: here.Path, Local: here.Value, Remote: none}}
	case strings.HasPrefix(there.Path, key):
		return []tandem.Difference{{Path: there.Path, Local: none, Remote: there.Value}}
	}
	return nil
}

func byRange(local, remote []byte, start int) (found []tandem.Difference) {
	common := min(len(local), len(remote))
	for start < common && len(found) < maxDifferences-1 {
		end := start
		for end < common && local[end] != remote[end] {
			end++
		}
		path := fmt.Sprintf("byte %d", start)
		if end-start > 1 {
			path = fmt.Sprintf("byte range %d-%d", start, end-1)
		}
		found = append(found, tandem.Difference{Path: path, Local: show(local[start:end]), Remote: show(remote[start:end])})
		start = firstDifference(local, remote, end)
	}
	if len(local) != len(remote) {
		found = append(found, tandem.Difference{Path: "the size", Local: fmt.Sprint(len(local)), Remote: fmt.Sprint(len(remote))})
	}
	return found
}

func show(b []byte) string {
	if len(b) > maxShownBytes {
		return fmt.Sprintf("%#x...", b[:maxShownBytes])
	}
	return fmt.Sprintf("%#x", b)
}
