package rendezvous

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tandem/tandem"
)

// MaxCode is the most characters in the clean form of a room's code.
const MaxCode = 64

// Join asks for seats in a room, and creates the room if there is none.
type Join struct {
	Protocol int    `json:"protocol"`
	Room     string `json:"room"`
	Terms    Terms  `json:"terms"`
	Seats    int    `json:"seats"`
}

// Terms are what every member of a room must agree on.
type Terms struct {
	Game    string `json:"game"`
	Version string `json:"version"`
	Rate    int    `json:"rate"`
	Players int    `json:"players"`
	Setup   []byte `json:"setup,omitempty"`
}

// Match returns the match that these terms and a start make.
func (t Terms) Match(seed uint64, seats []tandem.PeerID) tandem.Match {
	return tandem.Match{Game: t.Game, Version: t.Version, Seed: seed, Rate: t.Rate, Seats: seats, Setup: t.Setup}
}

// Check reports the first value that no room could accept, and puts the room's
// code in its clean form.
func (j *Join) Check() error {
	code, err := CleanCode(j.Room)
	if err != nil {
		return err
	}
	j.Room = code
	if err := within("number of players", j.Terms.Players, 1, tandem.MaxMeshPlayers); err != nil {
		return err
	}
	if err := within("number of local players", j.Seats, 1, j.Terms.Players); err != nil {
		return err
	}
	if !utf8.ValidString(j.Terms.Game) || !utf8.ValidString(j.Terms.Version) {
		return errors.New("the game's name and version must be UTF-8")
	}
	return j.Terms.Match(0, make([]tandem.PeerID, j.Terms.Players)).Validate()
}

// Check reports a start that does not fit the request which led to it.
func (s *Start) Check(request Join) error {
	ours := 0
	for _, peer := range s.Seats {
		if peer == s.You {
			ours++
		}
	}
	if s.You == tandem.NoPeer || len(s.Seats) != request.Terms.Players || ours != request.Seats {
		return fmt.Errorf("the server gave out %d of %d seats, not %d of %d",
			ours, len(s.Seats), request.Seats, request.Terms.Players)
	}
	return nil
}

// CleanCode returns the one form of a room's code: lower case, without spaces,
// dashes or the invisible characters that come along with pasted text.
func CleanCode(typed string) (string, error) {
	if !utf8.ValidString(typed) {
		return "", errors.New("the room code is not UTF-8")
	}
	code := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(typed))
	code = norm.NFC.String(code)
	if code == "" {
		return "", errors.New("the room code is empty")
	}
	for _, r := range code {
		if !unicode.IsPrint(r) {
			return "", fmt.Errorf("the room code holds the unprintable character %U", r)
		}
	}
	if err := within("length of the room code", utf8.RuneCountInString(code), 1, MaxCode); err != nil {
		return "", err
	}
	return code, nil
}
