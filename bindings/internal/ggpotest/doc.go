// Package ggpotest tests the stand-in for GGPO from C, in real processes. Package hosttest says how to run it.
package ggpotest
