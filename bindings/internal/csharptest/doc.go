// Package csharptest builds the C# wrapper, and runs its tests under .NET and under Mono.
// Package hosttest says how to run it, and docs/csharp.md what it needs.
package csharptest
