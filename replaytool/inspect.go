package replaytool

import "github.com/spf13/cobra"

func (t *tool) inspectCommands() []*cobra.Command { return nil }
