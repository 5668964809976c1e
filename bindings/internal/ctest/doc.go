// Package ctest tests the C library from C, under the sanitizers. Package hosttest says how to run it.
package ctest
