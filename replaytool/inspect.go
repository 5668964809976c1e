package replaytool

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// inspectCommands are those for hunting a desync.
func (t *tool) inspectCommands() []*cobra.Command {
	return []*cobra.Command{t.diffCommand(), t.stateCommand(), t.reportCommand()}
}

// openSeekable opens a replay for a command that goes back and forth in it.
func openSeekable(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(0, io.SeekCurrent); err != nil {
		file.Close()
		return nil, fmt.Errorf("this command needs a file, not a pipe: %w", err)
	}
	return file, nil
}

// printResult prints a command's one result, and takes its status.
func (t *tool) printResult(r result) {
	t.status = r.status()
	t.print([]result{r})
}
