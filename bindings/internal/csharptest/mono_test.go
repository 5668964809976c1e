//go:build hosts

package csharptest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
)

// Under --full-aot Mono has no JIT, like IL2CPP: what was not compiled beforehand is an error.
func TestUnderMonoWithoutAJIT(t *testing.T) {
	mono := need.Program(t, "mono")
	classes := filepath.Join(filepath.Dir(mono), "../lib/mono/4.5")
	if _, err := os.Stat(filepath.Join(classes, "Facades/netstandard.dll")); err != nil {
		need.Missing(t, "Mono's netstandard.dll, which Debian has in mono-devel")
	}
	artifacts := build(t, "mono", "build", hosttest.Path("bindings/csharp/Tests"), "-p:ForMono=true")
	folder := filepath.Join(artifacts, "bin/Tests/release")

	wrapper, err := os.ReadFile(filepath.Join(folder, "Tandem.dll"))
	require.NoError(t, err)
	if bytes.Contains(wrapper, []byte("\x00System.Memory\x00")) {
		need.Missing(t, ".NET Standard 2.1's reference assembly, in the SDK or at $TANDEM_NETSTANDARD")
	}

	// The compiler writes beside each assembly, so Mono's own are copied.
	env := append(withLibrary(t), "MONO_PATH="+folder)
	for _, name := range []string{"mscorlib.dll", "Facades/netstandard.dll"} {
		content, err := os.ReadFile(filepath.Join(classes, name))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(folder, filepath.Base(name)), content, 0o600))
	}
	for _, name := range []string{"mscorlib.dll", "netstandard.dll", "Tandem.dll", "Example.dll", "Tests.dll"} {
		hosttest.Run(t, env, mono, "--aot=full", filepath.Join(folder, name))
	}
	runAll(t, env, mono, "--full-aot", filepath.Join(folder, "Tests.dll"))
}
