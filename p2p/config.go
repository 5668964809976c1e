package p2p

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Role is what a peer comes to a room for.
type Role uint8

const (
	// Playing takes seats: at the start or, in a running match, its own or free ones.
	Playing Role = iota
	// Watching follows the match. It gives only Game and Version, and learns the rest.
	Watching
	// Relaying forwards for a Relayed room, of any game. It learns the whole match.
	// If the room has a relay, it is a standby: Join returns when it takes over.
	Relaying
)

var roles = [...]rendezvous.Role{Playing: rendezvous.Player, Watching: rendezvous.Spectator, Relaying: rendezvous.Relay}

// Config says which room to join. The first player in a room sets its Game, Version,
// Rate, Players, Setup, StartWith, Relayed and Roster, and the others must give the same.
type Config struct {
	// Server is the signal server's URL, or just its host and port. Without a
	// scheme, TLS is used for port 443 and for a remote host with no port.
	// With a loopback address, links stay on loopback too. Instances that share
	// their rooms may be listed with commas, and are tried in turn.
	Server string
	// Room is a code of up to 64 characters. Case, spaces and dashes do not count.
	Room string
	// Existing refuses to create the room, so that a mistyped code is [ErrUnknownRoom].
	Existing bool
	// Quick, given in place of Room, waits in a queue for strangers. A relay gives an
	// empty one to offer itself for their rooms.
	Quick *Quick
	// Regions are up to 8 names of the game's own, the best first. The players of a quick match,
	// and its relay, have one in common. None means any.
	Regions []string
	// Block holds the [Member].Tag of up to 200 players whom a quick match never brings.
	Block []string
	Role  Role

	// Name and Payload are shown to the room: up to 32 printable characters, and up to
	// 256 bytes of the game's own, such as a character or a team.
	Name    string
	Payload []byte
	// Roster puts every seat's name, payload and id into the Match's Setup, and so
	// into the handshake and the replay. Read it with [ParseSetup].
	Roster bool
	// Token is a JWT from the game's backend, for a server that asks for one.
	Token string

	Game, Version string
	Rate          int    // frames per second
	Players       int    // seats in the match, up to tandem.MaxMeshPlayers unless Relayed
	LocalPlayers  int    // seats played on this machine; 0 means 1
	Setup         []byte // the game's own: map, rules
	// StartWith is how many seats must be taken for the match to start. The others
	// stay empty for newcomers. 0 means all.
	StartWith int
	// Relayed makes the room wait for a relay, and links each player to that alone:
	// up to tandem.MaxPlayers play, and none learns another's address.
	Relayed bool
	// HideAddress sends this peer's packets through a TURN server only, so
	// that no other peer learns its address.
	HideAddress bool

	// Secret is a player's claim to its seats: at least 16 random bytes, which never
	// leave this machine. Nil draws a new one. Keep the one in [Conn.Options], and
	// give it here after a restart. Of two Conns with one secret, the later has the seats.
	Secret []byte
	// Host is the [Conn.Local] of a spectator that is to serve this spectator, which
	// then has no link to a player. Nil means the players, or their relay.
	Host *tandem.PeerID

	// Timeout bounds each stage but the wait for players, which only the context
	// ends. 0 means 15 s.
	Timeout time.Duration
	// Reconnect is how long to try to reach the server, or another instance: at first, and
	// whenever it is lost. Negative means never again. 0 means 10 s, but 3 s for a first dial
	// that nothing answers, and without end for a quick match that a server has answered.
	// In a match it bounds only how long [Conn.Rematch] waits: the Conn keeps trying.
	Reconnect time.Duration
	// OnProgress, if set, is called when a stage begins and when the room's
	// occupancy changes. A quick match may go through the stages several times.
	// It runs on Join's goroutine, or a Lobby's own, and must return promptly.
	OnProgress func(Progress)

	// tune lets a test put pion on a virtual network.
	tune func(*settings)
}

// Quick asks for a match with whoever waits with the same Mode and room settings.
type Quick struct {
	Mode string
	// Rating keeps players of unlike skill apart, less so the longer they wait.
	// A server that asks for tokens takes it from the token instead.
	Rating int32
	// MaxPing declines a match with a longer round trip to another player or, if it is Relayed,
	// to the relay. 0 means no limit.
	MaxPing time.Duration

	// Teams splits the seats evenly: of four seats and two teams, 0 and 1 are the first team.
	Teams int
	// Party is a code that friends share, and PartySeats the seats that they take between them.
	// They are matched once all have come, and onto one team.
	Party      string
	PartySeats int
}

// Progress is how far a Join has come.
type Progress struct {
	Stage   Stage
	Taken   int      // seats in the room, ours included; 0 before StageWait and in a queue
	Members []Member // who is in the room, in order of arrival
	// In a queue, Waiting is the seats of all who wait in it, ours included, and Party those of
	// our party. Both are 0 until the server has counted.
	Waiting, Party int
	// Reconnecting says that the server is lost, and being looked for. Only a Lobby's Progress tells.
	Reconnecting bool
	// Standby says that this relay waits behind another or, in StageConnect, takes over from it.
	Standby bool
}
