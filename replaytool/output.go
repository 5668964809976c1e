package replaytool

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tandem/tandem"
)

// printable is a piece of output. It marshals to its JSON form.
type printable interface {
	lines() []string // not yet escaped
}

// render gives p as whole lines. All that comes from a file passes through here
// or through printNote, so none of it goes unescaped.
func (t *tool) render(p printable) (string, error) {
	if t.json {
		line, err := json.Marshal(p)
		return escapeJSON(string(line)) + "\n", err
	}
	var out strings.Builder
	for _, line := range p.lines() {
		out.WriteString(escape(line) + "\n")
	}
	return out.String(), nil
}

// withoutOK escapes "OK" in a file's texts, so that a script which looks for it
// finds it only after a run that passed.
func (t *tool) withoutOK(rendered string) string {
	if t.json {
		return strings.ReplaceAll(rendered, "OK", `O\u004b`)
	}
	return strings.ReplaceAll(rendered, "OK", `O\x4b`)
}

// print writes the results, and in text the closing lines.
func (t *tool) print(results []result, closing ...string) {
	var out strings.Builder
	for _, result := range results {
		text, err := t.render(result)
		if err != nil {
			t.printError(err)
			return
		}
		out.WriteString(text)
	}
	if !t.json {
		for _, line := range closing {
			out.WriteString(line + "\n")
		}
	}
	text := out.String()
	if t.status != passed {
		text = t.withoutOK(text)
	}
	if _, err := io.WriteString(t.stdout, text); err != nil {
		t.printError(err)
	}
}

func (t *tool) printError(err error) {
	t.status = t.status.and(unreadable)
	t.printNote(err.Error())
}

func (t *tool) printNote(text string) {
	fmt.Fprintln(t.stderr, "replaytool:", strings.ReplaceAll(escape(text), "OK", `O\x4b`))
}

// escape spells what a terminal would not simply show as Go source does.
func escape(text string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if text = text[size:]; !strconv.IsPrint(r) || r == utf8.RuneError {
			quoted := strconv.Quote(char)
			char = quoted[1 : len(quoted)-1]
		}
		out.WriteString(char)
	}
	return out.String()
}

// escapeJSON escapes what JSON allows in a string but a terminal may obey, such
// as C1 controls and changes of writing direction.
func escapeJSON(line string) string {
	var out strings.Builder
	for _, r := range line {
		if strconv.IsPrint(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

func formatHash(hash uint64) string { return fmt.Sprintf("%016x", hash) }

// elapsedIf returns nil unless the timestep is variable.
func elapsedIf(variable bool, elapsed time.Duration) *time.Duration {
	if !variable {
		return nil
	}
	return &elapsed
}

// span gives a stretch of a match, such as "600 frames (10s)". Without elapsed, its time follows from the rate.
func span(frames tandem.Frame, rate int, elapsed *time.Duration, start tandem.Frame, stored bool) string {
	length := time.Duration(float64(frames) / float64(rate) * float64(time.Second))
	if elapsed != nil {
		length = *elapsed
	}
	text := fmt.Sprintf("%d frames (%s)", frames, length.Round(100*time.Millisecond))
	if stored {
		text += fmt.Sprintf(" from a stored state at frame %d", start)
	}
	return text
}
