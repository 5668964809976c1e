package late_test

import (
	"encoding/binary"
	"math/rand/v2"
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

func TestPressesBesideSticksAreKeptAndTheBacklogGoes(t *testing.T) {
	const frames, outage = 120, 24
	buttons := map[string][]byte{"short": {1, 0, 0, 0, 0, 0, 0, 0, 0, 0}, "long": {1, 1, 1, 1, 1, 1, 1, 0, 0, 0}, "rolled": {1, 1, 3, 3, 2, 2, 19: 0}}
	for name, pattern := range buttons {
		for seed := range uint64(60) {
			dice, axes, noise := rand.New(rand.NewPCG(seed, 1)), 1+seed%4, []int{1, 3, 200}[seed%3]
			values, queue := inputbuf.NewHistory(0, inputbuf.Entry{}, frames), late.New(60, 0)
			for f := range frames {
				data := []byte{pattern[f%len(pattern)]}
				for range axes {
					data = binary.LittleEndian.AppendUint16(data, uint16(dice.IntN(2*noise+1)-noise))
				}
				values.Append(inputbuf.Entry{Data: data})
			}
			last, presses := make([]byte, 1+2*axes), 0
			for f := range tandem.Frame(frames) {
				arrived := f + 1
				if f < outage {
					arrived = 0
				}
				played := queue.Pick(values, arrived, f, last)
				presses, last = presses+int(played[0]&^last[0]&1), played
				if f == outage+40 {
					assert.Equal(t, f+1, queue.Next(), "%s, seed %d: there is still a backlog", name, seed)
				}
			}
			assert.Equal(t, frames/len(pattern), presses, "%s, seed %d", name, seed)
		}
	}
}

func TestAGreaterMaxAgeDoesNotReachPastTheHistory(t *testing.T) {
	values, queue := inputbuf.NewHistory(0, inputbuf.Entry{}, 2), late.New(20, 0)
	for f := range byte(40) {
		values.Append(inputbuf.Entry{Data: []byte{f}})
		values.Trim(tandem.Frame(f) - 10)
	}
	queue.SetLimits(20, 20)
	assert.Equal(t, []byte{29}, queue.Pick(values, 40, 39, nil))
}
