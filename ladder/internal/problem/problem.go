// Package problem is a ladder's refusals, and their form on the wire: RFC 9457.
package problem

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"
)

const typePrefix = "urn:tandem:ladder:"

// Error is a refusal whose Detail is fit to send to whoever asked.
type Error struct {
	Status     int
	Code       string
	Detail     string
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Detail }

// Type is the Code as a URI.
func (e *Error) Type() string { return typePrefix + e.Code }

// New formats the detail.
func New(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalid is a request that can never succeed.
func Invalid(format string, args ...any) *Error {
	return New(http.StatusUnprocessableEntity, "invalid", format, args...)
}

// NotFound names what is missing.
func NotFound(what string) *Error {
	return New(http.StatusNotFound, "not-found", "there is no such %s", what)
}

// Conflict is a request that does not fit how things stand.
func Conflict(code, format string, args ...any) *Error {
	return New(http.StatusConflict, code, format, args...)
}

// TooOften says when to come back.
func TooOften(after time.Duration, format string, args ...any) *Error {
	after = after.Truncate(time.Second) + time.Second
	e := New(http.StatusTooManyRequests, "too-often", "%s; try again in %v", fmt.Sprintf(format, args...), after)
	e.RetryAfter = after
	return e
}

// Busy is a ladder that has no room for more of some work.
func Busy(work string) *Error {
	e := New(http.StatusServiceUnavailable, "busy", "the ladder is busy with %s; try again", work)
	e.RetryAfter = time.Second
	return e
}

// Parse reads an error's body, which a proxy may have written.
func Parse(status int, body []byte) *Error {
	var sent struct {
		Type, Detail string
		Errors       []struct{ Message, Location string }
	}
	_ = json.Unmarshal(body, &sent) // the status is then all that is known
	e := &Error{Status: status, Detail: cmp.Or(sent.Detail, fmt.Sprintf("the ladder's address answers %d %s", status, http.StatusText(status)))}
	if code, ours := strings.CutPrefix(sent.Type, typePrefix); ours {
		e.Code = Printable(code)
	} else if sent.Detail != "" && status < http.StatusInternalServerError {
		e.Code = "invalid"
	}
	for _, cause := range sent.Errors[:min(len(sent.Errors), 4)] {
		e.Detail += fmt.Sprintf("; %s: %s", cause.Location, cause.Message)
	}
	e.Detail = Printable(e.Detail)
	return e
}

// Printable bounds a text from outside, and marks what a terminal or a page would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf("%.500s", strings.Join(strings.Fields(text), " ")))
}
