package late_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/link/late"
)

// play gives a queue one letter for each frame. In link, a dot is a frame on which nothing new
// has arrived. It returns what is played, with a dash for an empty input. At 20 Hz, MaxAge is 10 frames.
func play(values, link string, lag tandem.Frame) string {
	history := inputbuf.NewHistory(0, inputbuf.Entry{}, 2)
	for _, value := range []byte(values) {
		history.Append(inputbuf.Entry{Data: []byte{value}})
	}
	var played strings.Builder
	var last []byte
	queue, arrived := late.New(20, 0), tandem.Frame(0)
	for f := range tandem.Frame(len(values)) {
		if int(f) >= len(link) || link[f] != '.' {
			arrived = f + 1 - lag
		}
		last = queue.Pick(history, arrived, f, last)
		played.WriteString((string(last) + "-")[:1])
	}
	return played.String()
}

func TestWhatIsPlayed(t *testing.T) {
	for _, c := range []struct{ name, values, link, played string }{
		{"on time", "aabcc", "", "aabcc"},
		{"a tap comes late", "abbaaaa", " ...", "aaaabaa"},
		{"each value gets a frame", "abbccddeeeeee", " ......", "aaaaaaabcdeee"},
		{"repeats that are still to come", "abcdefghijjjjjjjjjjjj", " .........", "aaaaaaaaaabcdefghijjj"},
		{"no repeats", "abcdefghijklmn", " ...", "aaaabcdefjklmn"},
		{"a long silence", "abbbbbccccccddddd", " ...............", "aaaaaaaaaaa-----c"},
	} {
		assert.Equal(t, c.played, play(c.values, c.link, 0), c.name)
	}
}

func TestALinkThatIsAlwaysTooSlowCanPlayAfterASecond(t *testing.T) {
	assert.Equal(t, strings.Repeat("-", 32)+"bbb", play(strings.Repeat("a", 18)+strings.Repeat("b", 17), "", 12))
}

func TestPressesBesideAMovingStickAreKept(t *testing.T) {
	const frames, outage = 120, 20
	for name, buttons := range map[string][]byte{"short": {1, 0, 0, 0, 0}, "long": {1, 1, 1, 0, 0}, "rolled": {1, 1, 3, 3, 2, 2, 0, 0}} {
		values, queue := inputbuf.NewHistory(0, inputbuf.Entry{}, frames), late.New(60, 0)
		for f := range frames {
			values.Append(inputbuf.Entry{Data: []byte{buttons[f%len(buttons)], byte(7 * f)}})
		}
		last, presses := []byte{0, 0}, 0
		for f := range tandem.Frame(frames) {
			arrived := f + 1
			if f < outage {
				arrived = 0
			}
			played := queue.Pick(values, arrived, f, last)
			presses, last = presses+int(played[0]&^last[0]&1), played
			if f == outage+30 {
				assert.Equal(t, f+1, queue.Next(), "%s: the backlog is gone in half a second", name)
			}
		}
		assert.Equal(t, frames/len(buttons), presses, name)
	}
}
