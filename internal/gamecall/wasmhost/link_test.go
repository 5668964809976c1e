package wasmhost

import (
	"bufio"
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatInitFunctionsPrintIsPassedOver(t *testing.T) {
	pipe := bytes.NewBufferString("welcome\n\x00" + greeting)
	l := link{in: bufio.NewReader(pipe), out: bufio.NewWriter(pipe)}
	require.NoError(t, l.send(dataMessage, []byte("first")))
	require.NoError(t, l.send(faultMessage, []byte("why")))
	body, err := l.awaitGreeting()
	require.NoError(t, err)
	require.Equal(t, "first", string(body))
	_, err = l.receive()
	require.Equal(t, childFault("why"), err)
}

func FuzzReceive(f *testing.F) {
	f.Add("\x00\x02\x00\x00\x00hi")
	f.Add("\x00\xff\xff\xff\xff")
	f.Fuzz(func(t *testing.T, stream string) {
		l := link{in: bufio.NewReader(strings.NewReader(stream))}
		if body, err := l.receive(); err == nil {
			require.True(t, strings.HasPrefix(stream[5:], string(body)))
		}
	})
}
