// Package netlab builds small internets for tests, from Linux's network namespaces and
// nftables. Nothing in one has a route to the machine's own network.
package netlab
