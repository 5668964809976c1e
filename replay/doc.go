// Package replay stores, checks and plays recordings of matches.
//
// A session records to any [io.Writer]; [Create] makes one that keeps the disk
// out of the game's loop. A recording holds the match's confirmed inputs and
// hashes of its states. [Verify] plays the inputs into the game again and names
// the first frame that comes out differently, and [Inspect] describes a
// recording without the game. [Open] returns a [Playback], which steps and seeks.
// [Save] and [Load] keep a match to resume later. A relay's recording has the
// players' reports in place of hashes: see [RelayReport]. One of a game that is
// not deterministic has the server's states, which are taken on trust: see [Report].
//
// The functions that read treat their input as hostile: they stream it, and
// allocate only for bytes that are really there. See [the replay format].
//
// [the replay format]: https://github.com/tandem/tandem/blob/main/docs/replay-format.md
package replay
