// Package identity is how a ladder knows people and things: names, passwords, ids and tokens.
package identity

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/secure/precis"
	"golang.org/x/text/unicode/norm"

	"github.com/tandem/tandem/ladder/internal/problem"
)

const maxName = 32

// Name is one as it is shown, and the key under which it is unique.
type Name struct{ Shown, Key string }

// blanks are drawn as nothing, although Unicode counts them as symbols or marks.
var blanks = strings.NewReplacer("\u2800", " ", "\U0001d159", " ", "\U00016fe4", " ", "\ufffc", " ")

// ParseName follows RFC 8266, which refuses what cannot be seen. Its key also has no case and no spaces.
func ParseName(typed string) (Name, error) {
	// Emoji, some scripts and pasted text come with invisible marks, which a name does without.
	typed = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Variation_Selector, r) || unicode.Is(unicode.Join_Control, r) || r == '\ufeff' || r == '\u200b' {
			return -1
		}
		return r
	}, blanks.Replace(typed))
	if typed = strings.Join(strings.Fields(typed), " "); typed == "" {
		return Name{}, problem.Invalid("the name is empty")
	}
	shown, err := precis.Nickname.String(typed)
	if err != nil || strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }) {
		return Name{}, problem.Invalid("the name has a character that is invisible or not allowed")
	}
	if first, _ := utf8.DecodeRuneInString(shown); unicode.IsMark(first) {
		return Name{}, problem.Invalid("the name begins with an accent")
	}
	if length := utf8.RuneCountInString(shown); length > maxName {
		return Name{}, problem.Invalid("the name has %d characters, and may have %d", length, maxName)
	}
	folded := strings.ToLower(cases.Fold().String(strings.ReplaceAll(shown, " ", ""))) // which alone swaps the case of Cherokee
	return Name{shown, norm.NFKC.String(folded)}, nil
}

// NewID draws 100 bits.
func NewID() string { return strings.ToLower(rand.Text()[:20]) }

var validID = regexp.MustCompile(`^[a-z2-7]{20}$`)

// CleanID returns an id as it is stored or, for what is none, a text that no row has.
func CleanID(typed string) string {
	if id := strings.ToLower(strings.TrimSpace(typed)); validID.MatchString(id) {
		return id
	}
	return "-"
}

// NewToken draws a secret of 130 bits.
func NewToken() string { return rand.Text() }

// Derive returns a token that only one who has both the salt and the secret can know.
func Derive(salt, secret string) string {
	mac := hmac.New(sha256.New, []byte(salt))
	mac.Write([]byte(secret))
	return hex.EncodeToString(mac.Sum(nil))
}

// Digest is what is stored of a random secret.
func Digest(secret string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return hex.EncodeToString(sum[:])
}
