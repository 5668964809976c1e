package rendezvous

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

func sent(t *testing.T, m Message) (Message, error) {
	data, err := json.Marshal(m)
	require.NoError(t, err)
	return Decode(data)
}

func TestAMessageIsPutOnOneLineInBothDirections(t *testing.T) {
	longest := strings.Repeat("𠀀", MaxText)
	for typed, want := range map[string]string{
		" good\r\n\tgame\u2028": "good game", "👩\u200d🚀": "👩\u200d🚀", "  " + longest + "\n": longest,
	} {
		up, err := sent(t, Message{Act: &Act{Say: &Say{Text: typed}}})
		require.NoError(t, err)
		assert.Equal(t, want, up.Act.Say.Text)
		down, err := sent(t, Message{Said: &Said{Say: Say{Text: typed}, Name: " A\nda"}})
		require.NoError(t, err)
		assert.Equal(t, Said{Say: Say{Text: want}, Name: "A da"}, *down.Said)
	}
}

func TestAMessageThatIsUnsafeToShowIsRefusedInBothDirections(t *testing.T) {
	for typed, cause := range map[string]string{
		" \n": "empty", "\x1b[2J": "U+001B", "a\u202eb": "U+202E", strings.Repeat("a", MaxText+1): "length of the message",
	} {
		for _, m := range []Message{{Act: &Act{Say: &Say{Text: typed}}}, {Said: &Said{Say: Say{Text: typed}}}} {
			_, err := sent(t, m)
			assert.ErrorContains(t, err, cause)
		}
	}
	assert.ErrorContains(t, (&Say{Text: "\xff"}).Check(), "UTF-8")
}

func TestTheShapeOfALobbysMessages(t *testing.T) {
	hello := Say{Text: "hello"}
	for cause, m := range map[string]Message{
		"an act is of more than one kind":    {Act: &Act{Say: &hello, Remove: new(tandem.PeerID)}},
		"a message is of more than one kind": {Act: &Act{}, Said: &Said{Say: hello}},
		"size of the payload":                {Act: &Act{Stance: &Stance{Payload: make([]byte, MaxPayload+1)}}},
		"U+0007":                             {Said: &Said{Say: hello, Name: "\a"}},
		"U+001B":                             {Room: &View{Members: []Presence{{Tag: "\x1b"}}}},
	} {
		_, err := sent(t, m)
		assert.ErrorContains(t, err, cause)
	}
}

func TestTheLargestActFitsTheBudgetAndAMessage(t *testing.T) {
	act := Act{Number: 1 << 30, Setup: &Setup{Data: make([]byte, tandem.MaxSetup)}}
	assert.LessOrEqual(t, act.Cost(), ActBurst, "or it would never be sent")
	data, err := json.Marshal(Message{Act: &act})
	require.NoError(t, err)
	assert.Less(t, len(data), MaxMessage)
}
