// Package savefile replaces a saved match only with a whole one.
package savefile

import (
	"errors"
	"os"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/replay"
)

// Replace writes snapshot to draft, closes that, and moves it to path. If it fails, the draft is
// removed and path is as it was.
func Replace(path string, draft *os.File, snapshot tandem.Snapshot) error {
	err := errors.Join(replay.Save(draft, snapshot), draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // it is only litter
	}
	return err
}
