// Package vectors holds, as plain data, results that Tandem must give on every
// platform and in every later release. It has only tests; see README.md for the
// files' formats.
package vectors
