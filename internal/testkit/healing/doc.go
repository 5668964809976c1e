// Package healing tests the signal server and its clients as real processes, on networks
// that break: nftables NATs in namespaces, and Chromium.
package healing
