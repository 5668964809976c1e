package replayfile

import "github.com/tandem/tandem/internal/limit"

const maxServer = 16 << 20 // bytes

// ValidateServer checks what is to be given to [Writer.Server].
func ValidateServer(data []byte) error {
	return limit.Within("size of the server's part", len(data), 0, maxServer)
}

// Server writes what else an authority server needs to go on from a saved match.
func (w *Writer) Server(data []byte) {
	if !w.stopped && len(data) > 0 && w.check(ValidateServer(data)) {
		w.writeState(serverRecord, data)
	}
}
