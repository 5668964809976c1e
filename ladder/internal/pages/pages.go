// Package pages draws a ladder's web pages, which have no script and request nothing.
package pages

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tandem/tandem/ladder"
)

//go:embed pages.html
var source string

// Page is one of the types below.
type Page interface {
	heading() (template, title string)
}

// Front lists the modes, with the first lines of their leaderboards.
type Front struct {
	Modes   []ladder.Mode
	Leaders map[string]ladder.Leaderboard
}

// Leaderboard is a page of one. Later says that it is not the first.
type Leaderboard struct {
	ladder.Leaderboard
	Later bool
}

// Player is a profile, and a page of its matches.
type Player struct {
	ladder.Profile
	History ladder.History
}

// Match is one that has begun.
type Match struct {
	ladder.Match
	Teams bool
}

// Refusal says why there is no page.
type Refusal struct{ Heading, Detail string }

func (Front) heading() (string, string)         { return "front", "Modes" }
func (p Leaderboard) heading() (string, string) { return "leaderboard", p.Mode + " leaderboard" }
func (p Player) heading() (string, string)      { return "player", name(p.Player) }
func (p Match) heading() (string, string)       { return "match", p.Mode + " match" }
func (p Refusal) heading() (string, string)     { return "refusal", p.Heading }

// Own is the player's part in one of its matches.
func (p Player) Own(m ladder.Match) (own ladder.Entrant) {
	if i := slices.IndexFunc(m.Players, func(e ladder.Entrant) bool { return e.ID == p.ID }); i >= 0 {
		own = m.Players[i]
	}
	return own
}

// Opponents are those who were not on its team.
func (p Player) Opponents(m ladder.Match) []ladder.Entrant {
	own := p.Own(m)
	return slices.DeleteFunc(slices.Clone(m.Players), func(e ladder.Entrant) bool { return e.Team == own.Team })
}

// ByPlace lists the players, the best first.
func (p Match) ByPlace() []ladder.Entrant {
	return slices.SortedStableFunc(slices.Values(p.Players), func(a, b ladder.Entrant) int { return cmp.Or(a.Place-b.Place, a.Team-b.Team) })
}

// Length is from the seats' being given out to the result.
func (p Match) Length() time.Duration { return p.Ended.Sub(p.Started).Round(time.Second) }

func name(p ladder.Player) string { return cmp.Or(p.Name, fmt.Sprintf("guest %.6s", p.ID)) }

// Sentence gives a clause its capital and its full stop.
func Sentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(clause[size:], ".") + "."
}

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"name":     name,
	"sentence": Sentence,
	"time":     func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") },
	"add":      func(a, b int) int { return a + b },
	"front":    func() string { return "" },
}).Parse(source))

// Write draws a page. front is the relative way from it to the first one, and ends with a slash.
func Write(w io.Writer, page Page, front string) error {
	own, err := templates.Clone()
	if err != nil {
		return err
	}
	which, title := page.heading()
	own.Funcs(template.FuncMap{"front": func() string { return front }})
	return cmp.Or(own.ExecuteTemplate(w, "top", title), own.ExecuteTemplate(w, which, page))
}
