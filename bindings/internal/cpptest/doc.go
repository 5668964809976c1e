// Package cpptest tests tandem.hpp and its examples. See package hosttest for how to run it.
package cpptest
