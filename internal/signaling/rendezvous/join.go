package rendezvous

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// MaxCode is the most characters in the clean form of a room's code.
const MaxCode = 64

// Role is what a member does in a room.
type Role string

// The roles.
const (
	Player    Role = ""
	Spectator Role = "spectator"
	Relay     Role = "relay"
)

// Join asks for a place in a room, and creates the room if there is none.
type Join struct {
	Protocol int    `json:"protocol"`
	Room     string `json:"room"`
	Role     Role   `json:"role,omitempty"`
	// Terms are all set by a player. Of a spectator's only the game and version
	// count, and of a relay's none.
	Terms  Terms          `json:"terms"`
	Seats  int            `json:"seats"`
	Ticket []byte         `json:"ticket,omitempty"` // a player's; the same one again is a return
	Host   *tandem.PeerID `json:"host,omitempty"`   // the spectator that is to serve this one

	Profile  Profile `json:"profile,omitzero"`
	Token    string  `json:"token,omitempty"`
	Existing bool    `json:"existing,omitempty"` // do not create the room
	// Quick asks for a room of strangers. Room is then empty, or the one last given.
	Quick *Quick `json:"quick,omitempty"`
	// Key is random, and the same on each connection of one client. A room that knows
	// it gives the member its place back as it was. With Resume, no other place will do.
	Key    string `json:"key,omitempty"`
	Resume bool   `json:"resume,omitempty"`

	// Pings promises a ping every 3 s, and to come back if the server hangs up.
	Pings bool `json:"pings,omitempty"`

	// Standby says that a relay will wait if the room has one, and may itself be replaced.
	Standby bool `json:"standby,omitempty"`

	// Knows is the client's [Revision], and 0 for the first release.
	Knows int `json:"knows,omitempty"`
	// Lobby says that a player is for a room with a live lobby, and for no other.
	Lobby bool `json:"lobby,omitempty"`

	// The server sets the rest.
	OnlyGame string `json:"-"` // the game that a relay's token names
	Trusted  bool   `json:"-"` // a relay that may serve strangers
	Seat     *int   `json:"-"` // the one that a player's token names
	Place    *Place `json:"-"` // from a queue
}

// Ticket is what a player shows the server in place of its secret. It tells
// nothing of the secret, and is no use in a room with another clean code. Quick
// rooms count as one, since the ticket is made before the code is known.
func Ticket(secret []byte, code string) []byte {
	if strings.HasPrefix(code, QuickPrefix) {
		code = ""
	}
	ticket := sha256.Sum256(fmt.Appendf(nil, "tandem room ticket %q %x", code, secret))
	return ticket[:]
}

// Terms are what every member of a room must agree on.
type Terms struct {
	Game    string `json:"game"`
	Version string `json:"version"`
	Rate    int    `json:"rate"`
	Players int    `json:"players"`
	Setup   []byte `json:"setup,omitempty"`

	StartWith int  `json:"startWith,omitempty"` // seats; 0 means all
	Relayed   bool `json:"relayed,omitempty"`
	Roster    bool `json:"roster,omitempty"` // the match's setup is a RosterSetup
}

// Match returns the match that these terms and a start make.
func (t Terms) Match(seed uint64, seats []tandem.PeerID) tandem.Match {
	return tandem.Match{Game: t.Game, Version: t.Version, Seed: seed, Rate: t.Rate, Seats: seats, Setup: t.Setup}
}

// Match returns the match of this round.
func (s *Start) Match(t Terms) tandem.Match {
	if t.Roster {
		t.Setup = RosterSetup{Setup: t.Setup, Players: s.Roster}.encode()
	}
	return t.Match(s.Seed, s.Seats)
}

// Check reports the first value that no room could accept, and puts the room's
// code in its clean form.
func (j *Join) Check() error {
	if j.Room != "" || j.Quick == nil {
		code, err := CleanCode(j.Room)
		if err != nil {
			return err
		}
		j.Room = code
	}
	if err := errors.Join(j.Profile.Check(), j.checkQuick(), limit.Within("size of the token", len(j.Token), 0, MaxToken)); err != nil {
		return err
	}
	switch {
	case !utf8.ValidString(j.Terms.Game) || !utf8.ValidString(j.Terms.Version):
		return errors.New("the game's name and version must be UTF-8")
	case j.Host != nil && j.Role != Spectator:
		return errors.New("only a spectator can name a host")
	case j.Lobby && j.Knows == 0:
		return errors.New("a client that asks for a lobby must say which revision it knows")
	case j.Standby && j.Role != Relay:
		return errors.New("only a relay can be a standby")
	case j.Role == Spectator || j.Role == Relay:
		j.Seats, j.Ticket = 0, nil
		return nil
	case j.Role != Player:
		return fmt.Errorf("unknown role %.20q", j.Role)
	case len(j.Ticket) != 0 && len(j.Ticket) != sha256.Size:
		return fmt.Errorf("the ticket has %d bytes, not %d", len(j.Ticket), sha256.Size)
	}
	if err := j.Terms.Check(); err != nil {
		return err
	}
	return limit.Within("number of local players", j.Seats, 1, j.Terms.Players)
}

// Check reports the first term that is past a limit.
func (t Terms) Check() error {
	what, maxPlayers := "number of players without a relay", tandem.MaxMeshPlayers
	if t.Relayed {
		what, maxPlayers = "number of players", tandem.MaxPlayers
	}
	if err := limit.Within(what, t.Players, 1, maxPlayers); err != nil {
		return err
	}
	if err := limit.Within("number of players to start with", t.StartWith, 0, t.Players); err != nil {
		return err
	}
	if t.Roster {
		if err := limit.Within("size of a setup beside a roster", len(t.Setup), 0, maxSetupWithRoster(t.Players)); err != nil {
			return err
		}
	}
	return t.Match(0, make([]tandem.PeerID, t.Players)).Validate()
}

// RefuseGame returns why a room with these terms is not for one who wants
// another game or version, or nil.
func (t Terms) RefuseGame(want Terms) *Refusal {
	switch {
	case t.Game != want.Game:
		return Refuse(WrongGame, "the room's game is %q, not %q", t.Game, want.Game)
	case t.Version != want.Version:
		return Refuse(WrongVersion, "the room's version is %q, not %q", t.Version, want.Version)
	}
	return nil
}

// Check reports a start that does not fit the request which led to it. The
// request must hold the room's terms.
func (s *Start) Check(request Join) error {
	if err := request.Terms.Check(); err != nil {
		return err
	}
	if request.Terms.Relayed != (s.Relay != nil) {
		return errors.New("the server and the terms disagree on a relay")
	}
	if len(s.Roster) != len(s.Seats) && (s.Roster != nil || request.Terms.Roster) {
		return errors.New("the server's roster does not fit its seats")
	}
	ours := 0
	for _, peer := range s.Seats {
		if peer == s.You {
			ours++
		}
	}
	seatedAsAsked := ours == request.Seats || s.Late // the session seats a latecomer
	if s.You == tandem.NoPeer || len(s.Seats) != request.Terms.Players || !seatedAsAsked {
		return fmt.Errorf("the server gave out %d of %d seats, not %d of %d",
			ours, len(s.Seats), request.Seats, request.Terms.Players)
	}
	return nil
}

// CleanCode returns the one form of a room's code: lower case, without spaces,
// dashes or the invisible characters that come along with pasted text.
func CleanCode(typed string) (string, error) { return cleanCode("room code", typed) }

func cleanCode(what, typed string) (string, error) {
	if !utf8.ValidString(typed) {
		return "", fmt.Errorf("the %s is not UTF-8", what)
	}
	code := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(typed))
	code = norm.NFC.String(code)
	if code == "" {
		return "", fmt.Errorf("the %s is empty", what)
	}
	for _, r := range code {
		if !unicode.IsPrint(r) {
			return "", fmt.Errorf("the %s holds the unprintable character %U", what, r)
		}
	}
	if err := limit.Within("length of the "+what, utf8.RuneCountInString(code), 1, MaxCode); err != nil {
		return "", err
	}
	return code, nil
}
