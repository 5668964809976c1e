package replaytool

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	progressAfter = 500 * time.Millisecond
	progressEvery = 100 * time.Millisecond
)

// result is what a command found in one file.
type result interface {
	printable
	status() status
}

// readFiles runs read on the files in parallel, and returns the results in order.
// A file that does not open is given to read as one whose first Read fails.
func (t *tool) readFiles(paths []string, read func(path string, r io.Reader) result) []result {
	var taken, bytesRead atomic.Int64
	if stderr, ok := t.stderr.(*os.File); ok && term.IsTerminal(int(stderr.Fd())) {
		defer showProgress(stderr, totalSize(paths), &bytesRead)()
	}
	results := make([]result, len(paths))
	var workers sync.WaitGroup
	for range min(t.jobs, len(paths)) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(paths)); i = taken.Add(1) - 1 {
				file, err := os.Open(paths[i])
				results[i] = read(paths[i], source{file, err, &bytesRead})
				if err == nil {
					file.Close()
				}
			}
		})
	}
	workers.Wait()
	for _, result := range results {
		t.status = t.status.and(result.status())
	}
	return results
}

type source struct {
	file    *os.File
	openErr error
	count   *atomic.Int64
}

func (s source) Read(p []byte) (int, error) {
	if s.openErr != nil {
		return 0, s.openErr
	}
	n, err := s.file.Read(p)
	s.count.Add(int64(n))
	return n, err
}

func totalSize(paths []string) (total int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}

// showProgress draws a bar once the work has proved long, until stop erases it.
func showProgress(terminal io.Writer, total int64, done *atomic.Int64) (stop func()) {
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		// A bar that cannot be drawn is no reason to fail, so its errors are dropped.
		var bar *progressbar.ProgressBar
		for wait := progressAfter; ; wait = progressEvery {
			select {
			case <-stopped:
				if bar != nil {
					_ = bar.Clear()
				}
				return
			case <-time.After(wait):
			}
			if bar == nil {
				// One more than the total: the last bytes are read before they are played.
				bar = progressbar.NewOptions64(total+1, progressbar.OptionSetWriter(terminal),
					progressbar.OptionSetDescription("reading"), progressbar.OptionSetPredictTime(false))
			}
			_ = bar.Set64(min(done.Load(), total))
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
