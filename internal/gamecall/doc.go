// Package gamecall is how every mode and tool calls into a game.
package gamecall
