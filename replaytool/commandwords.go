package replaytool

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/gamecall/wasmhost"
)

// commandWords puts commands into words. The zero value does without a game.
type commandWords struct {
	formatter tandem.CommandFormatter // nil without one
}

// findFormatter asks the match's game, if it is at hand. No fault of the game's
// stops the caller, which is how such faults are looked into.
func (w *commandWords) findFormatter(newGame func(tandem.Match) (tandem.Game, error), match tandem.Match) error {
	return gamecall.Guard(func() error {
		game, err := newGame(match.Clone())
		if err == nil {
			w.formatter, _ = tandem.As[tandem.CommandFormatter](game)
		}
		return err
	})
}

// describe gives the game's words for a command, or else the command itself if
// it is plain text, or else nothing.
func (w *commandWords) describe(command []byte) (text string) {
	if w.formatter == nil {
		if len(command) == 0 || !utf8.Valid(command) || bytes.ContainsFunc(command, isBinary) {
			return ""
		}
		return strconv.Quote(string(command))
	}
	panicked := gamecall.Catch(func() { text = w.formatter.FormatCommand(bytes.Clone(command)) })
	if panicked == nil {
		return text
	}
	if fault, stopped := panicked.Cause.(*wasmhost.Fault); stopped {
		w.formatter = nil
		return fmt.Sprintf("%x (%v)", command, fault)
	}
	return fmt.Sprintf("%x (%v)", command, panicked)
}

// describeOrHex has something to say of any command.
func (w *commandWords) describeOrHex(command []byte) string {
	return cmp.Or(w.describe(command), hex.EncodeToString(command), "(empty)")
}

func isBinary(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\r\n", r) }
