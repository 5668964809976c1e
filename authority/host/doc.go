// Package host is the process around an [authority.Server]: its flags, sockets, loop, recordings,
// saved match, health, Prometheus figures and drain. A game's whole dedicated server is
//
//	func main() {
//		host.Main(host.Config{
//			New: rules.New,
//			Server: authority.ServerConfig{Match: tandem.Match{
//				Game: "arena", Version: "1", Rate: 60, Seed: rand.Uint64(),
//				Seats: slices.Repeat([]tandem.PeerID{tandem.NoPeer}, 8),
//			}},
//		})
//	}
//
// A program with flags of its own adds the host's with [Config.Flags]. One that embeds a server
// calls [Listen] and [Host.Run], which touch no flag, variable or signal.
//
// [Running a game server] is the operator's manual.
//
// [Running a game server]: https://github.com/tandem/tandem/blob/main/docs/running.md
package host
