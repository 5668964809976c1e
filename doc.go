// Package tandem is the vocabulary of an SDK that keeps one deterministic game
// in step on several machines by sending only inputs.
//
// A game implements [Game], or lets package state do all of it but Step. Its
// peers agree on a [Match] and reach each other through a [Transport], both of
// which package p2p hands out. A mode, such as package rollback or lockstep,
// then decides when each frame may run, and package replay checks the recording.
// Package session describes the main loop.
//
// [Getting started] builds a first game, and the [guide to modes] helps to choose one.
//
// [Getting started]: https://github.com/tandem/tandem/blob/main/docs/getting-started.md
// [guide to modes]: https://github.com/tandem/tandem/blob/main/docs/modes.md
package tandem
