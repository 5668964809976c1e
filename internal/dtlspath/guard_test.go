package dtlspath

import (
	"testing"

	"github.com/pion/dtls/v3/pkg/protocol/recordlayer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// What the guard lets through, DTLS must take for a single record that it has to decrypt.
func FuzzGuard(f *testing.F) {
	record := []byte{23, 0xfe, 0xfd, 0, 1, 0, 0, 0, 0, 0, 9, 0, 2, 'h', 'i'}
	require.True(f, isEncryptedRecord(record))
	f.Add(record)
	f.Add(append(record[:len(record):len(record)], record...))
	f.Add([]byte{23, 0xfe, 0xfd, 0, 0, 0, 0, 0, 0, 0, 9, 0, 2, 'h', 'i'})
	f.Fuzz(func(t *testing.T, datagram []byte) {
		if !isEncryptedRecord(datagram) {
			return
		}
		records, err := recordlayer.UnpackDatagram(datagram)
		require.NoError(t, err)
		assert.Len(t, records, 1)
		var header recordlayer.Header
		if header.Unmarshal(datagram) == nil {
			assert.NotZero(t, header.Epoch)
		}
	})
}
