// Package tagged has a fault behind each of two build tags. It imports nothing, to load fast.
package tagged
