//go:build hosts

package csharptest

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
)

// runAll runs each part of bindings/csharp/Tests, for which runtime and args are the command.
func runAll(t *testing.T, env []string, runtime string, args ...string) {
	t.Helper()
	for _, part := range [][]string{
		{"play"}, {"failures"}, {"lifetimes"}, {"network", hosttest.Signal(t)}, {"module", hosttest.Wasm(t)}, {"vectors", hosttest.Path("conformance/vectors")},
	} {
		t.Run(part[0], func(t *testing.T) { t.Log(hosttest.Run(t, env, runtime, slices.Concat(args, part)...)) })
	}
	t.Run("tug against a Go peer, under forced collections", func(t *testing.T) {
		hosttest.PlayTug(t, env, runtime, slices.Concat(args, []string{"tug"})...)
	})
}

func TestUnderDotnet(t *testing.T) {
	runAll(t, withLibrary(t), need.Program(t, "dotnet"), testsForDotnet(t))
}

const consumer = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <EnableNETAnalyzers>false</EnableNETAnalyzers>
    <UseAppHost>false</UseAppHost>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="Tandem" Version="*" />
  </ItemGroup>
</Project>`

// The package brings the library too, so nothing says where that is.
func TestTheExamplePlaysAGoPeerFromThePackage(t *testing.T) {
	feed, project := t.TempDir(), t.TempDir()
	build(t, "dotnet", "pack", hosttest.Path("bindings/csharp/Tandem"), "--output", feed, "-p:TandemLibrary="+hosttest.Library(t, "tandem"))

	files := map[string][]byte{
		"Consumer.csproj": []byte(consumer),
		"nuget.config":    []byte(`<configuration><packageSources><clear /><add key="local" value="` + feed + `" /></packageSources></configuration>`),
	}
	for _, name := range []string{"Program.cs", "Tug.cs"} {
		var err error
		files[name], err = os.ReadFile(hosttest.Path("bindings/csharp/Example/" + name))
		require.NoError(t, err)
	}
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(project, name), content, 0o600))
	}
	artifacts := build(t, "consumer", "build", project)
	hosttest.PlayTug(t, offline(), need.Program(t, "dotnet"), filepath.Join(artifacts, "bin/Consumer/release/Consumer.dll"))
}
