package replay

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/bubble"
)

func TestCreateWritesAllInOrder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "match.rep")
	file, err := Create(path)
	require.NoError(t, err)
	var want []byte
	reused := make([]byte, 100)
	for i := range 5000 {
		reused[0] = byte(i)
		want = append(want, reused...)
		_, err := file.Write(reused)
		require.NoError(t, err)
	}
	require.NoError(t, file.Close())
	require.NoError(t, file.Close())
	_, err = file.Write(reused)
	require.ErrorIs(t, err, os.ErrClosed)
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, want, got)

	_, err = Create(filepath.Join(path, "below a file"))
	require.ErrorContains(t, err, "below a file")
}

func TestWritesReachTheDiskWithoutClose(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		disk, pipe := io.Pipe()
		file := newFile(pipe)
		_, err := file.Write([]byte("frames"))
		require.NoError(t, err)
		_, err = io.ReadFull(disk, make([]byte, 6))
		require.NoError(t, err)
		require.NoError(t, file.Close())
	})
}

// A Write that waited would deadlock the bubble, which fails the test.
func TestAStuckDiskNeverBlocksWrite(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		disk, pipe := io.Pipe()
		file := newFile(pipe)
		keyframe := make([]byte, 65<<20)
		accepted, err := file.Write(keyframe)
		require.NoError(t, err)
		synctest.Wait()
		for err == nil {
			var n int
			n, err = file.Write(keyframe[:4<<20])
			accepted += n
		}
		require.ErrorIs(t, err, errDiskTooSlow)
		require.Equal(t, len(keyframe)+maxQueued, accepted)

		closed := make(chan error)
		go func() { closed <- file.Close() }()
		written, err := io.Copy(io.Discard, disk)
		require.NoError(t, err)
		require.EqualValues(t, accepted, written)
		require.ErrorIs(t, <-closed, errDiskTooSlow)
	})
}

func TestAFullDiskSurfacesLater(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	file, err := Create("/dev/full")
	require.NoError(t, err)
	_, err = file.Write([]byte("frames"))
	require.NoError(t, err)
	<-file.done
	_, err = file.Write([]byte("more"))
	require.ErrorIs(t, err, syscall.ENOSPC)
	require.ErrorIs(t, file.Close(), syscall.ENOSPC)
}
