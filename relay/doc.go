// Package relay forwards a match's inputs, so that each of up to 64 players sends
// one stream and sees no other's address. A relay has no seat and runs no game, so
// one program serves every game and mode. It also serves spectators and joiners.
// With a deadline it keeps time, so that one bad link freezes nobody else. It can
// record the match, and take over from a relay that has died. See [the guide].
//
// Make one with [New], and call [Relay.Update] until it returns an error. Players
// name it in [tandem.Options].Relay. The relay command runs one
// [in a room of a signal server].
//
// [the guide]: https://github.com/tandem/tandem/blob/main/docs/relay.md
// [in a room of a signal server]: https://github.com/tandem/tandem/blob/main/docs/signaling.md#a-relay
package relay
