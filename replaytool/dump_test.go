package replaytool

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/replaytest"
)

// wordy takes its commands for text, and cannot cope with an empty one.
type wordy struct{ tandem.Game }

func (wordy) FormatCommand(command []byte) string {
	return "say " + string(command[:1]) + string(command[1:])
}

func dumpOf(t *testing.T, file []byte, flags ...string) (code int, stdout string) {
	path := filepath.Join(t.TempDir(), "match.rep")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	var out bytes.Buffer
	game := Game{Name: "wordy", Version: "1", New: func(tandem.Match) (tandem.Game, error) { return wordy{}, nil }}
	code = Run(append([]string{"dump", path}, flags...), &out, io.Discard, game)
	return code, out.String()
}

func TestDumpAsksTheGameAndKeepsTextAsText(t *testing.T) {
	script := replaytest.Script{Game: "wordy", To: 9, Orders: map[tandem.Frame][][]byte{5: {[]byte(hostileName), {}, []byte("héllo")}}}
	code, text := dumpOf(t, script.Record())
	require.Zero(t, code)
	assert.Contains(t, text, `frame 5: player 0 command: say O\x4b\x1b[2J\nO\x4b\u009b\u202e\xff\U000e0001`+"\n")
	assert.Contains(t, text, "the game panicked")
	assert.Contains(t, text, "command: say héllo\n")

	script.Game = "unknown"
	_, text = dumpOf(t, script.Record())
	assert.Contains(t, text, "command: "+hex.EncodeToString([]byte(hostileName))+"\n")
	assert.Contains(t, text, "command: \"héllo\"\n")
}

func TestAJSONDumpHoldsEveryInput(t *testing.T) {
	pad := func(player, frame int) []byte { return bytes.Repeat([]byte{byte(frame / 7)}, (frame/5+player)%3) }
	_, text := dumpOf(t, replaytest.Script{To: 100, Pad: pad}.Record(), "--json")
	var held [2][100]string
	for line := range strings.Lines(text) {
		var got inputLine
		require.NoError(t, json.Unmarshal([]byte(line), &got))
		for frame := got.Frame; got.Type == "input" && frame < 100; frame++ {
			held[got.Player][frame] = got.Data
		}
	}
	for player := range held {
		for frame, data := range held[player] {
			require.Equal(t, hex.EncodeToString(pad(player, frame)), data, "player %d, frame %d", player, frame)
		}
	}
}

func TestTheDumpOfACutFileIsAPrefix(t *testing.T) {
	file := replaytest.Eventful().Record()
	_, whole := dumpOf(t, file)
	for size := 0; size < len(file); size += 37 {
		code, text := dumpOf(t, file[:size])
		require.Equal(t, int(incomplete), code)
		lastLine := strings.LastIndex(strings.TrimSuffix(text, "\n"), "\n") + 1
		require.True(t, strings.HasPrefix(whole, text[:lastLine]), "cut at %d", size)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestDumpPrintsBeforeItWaitsForMore(t *testing.T) {
	file := replaytest.Eventful().Record()
	var out bytes.Buffer
	d := dumper{tool: new(tool), out: bufio.NewWriter(&out)}
	var shown string
	waiting := readerFunc(func([]byte) (int, error) {
		shown = out.String()
		return 0, io.EOF
	})
	require.Error(t, d.items(flushingReader{io.MultiReader(bytes.NewReader(file[:len(file)-1]), waiting), d.out}, new(endLine)))
	assert.Contains(t, shown, "frame 185: joined")
}

func TestDumpFailsIfItsOutputDoes(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, writeReplays(dir))
	reader, closed := io.Pipe()
	require.NoError(t, reader.Close())
	var stderr bytes.Buffer
	assert.Equal(t, int(unreadable), Run([]string{"dump", filepath.Join(dir, "other.rep")}, closed, &stderr))
	assert.Contains(t, stderr.String(), io.ErrClosedPipe.Error())
}
