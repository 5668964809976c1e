//go:build !js

// Package toolchain builds the examples' WebAssembly while they run.
package toolchain

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Run runs the go command for js or wasip1, in the folder that the example was built from.
// A -trimpath build does not know it, and must be started within the module.
func Run(ctx context.Context, system string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "go", args...)
	if _, source, _, _ := runtime.Caller(0); filepath.IsAbs(source) {
		command.Dir = filepath.Dir(source)
	}
	command.Env = append(command.Environ(), "GOOS="+system, "GOARCH=wasm")
	var complaint strings.Builder
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &complaint)
	}
	return strings.TrimSpace(string(out)), nil
}
