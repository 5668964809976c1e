// Package mathtest holds the C headers for fixed and rng to the golden vectors
// and to the Go packages. Its tests run C compilers, so they need -tags hosts.
package mathtest
