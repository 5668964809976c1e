//go:build !js

package play

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// Main runs a program with the given commands, and exits with 1 on an error. The
// first interrupt ends the commands' context, and a second kills the process.
func Main(name, about string, commands ...*cobra.Command) {
	root := &cobra.Command{Use: name, Short: about, SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(commands...)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if root.ExecuteContext(ctx) != nil {
		os.Exit(1)
	}
}
