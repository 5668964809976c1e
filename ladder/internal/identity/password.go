package identity

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	minPassword, maxPassword = 8, 256
	saltBytes, hashBytes     = 16, 32
	maxQueue                 = 5 * time.Second
)

// cost is that of argon2id. Each hash stores its own, so usual may rise.
type cost struct {
	memoryKiB, passes uint32
	lanes             uint8
}

// usual is OWASP's least.
var usual = cost{19 << 10, 2, 1}

const costFormat = "m=%d,t=%d,p=%d"

// Passwords hashes only a few at once, which bounds the memory and leaves cores to the queue.
type Passwords struct{ turns chan struct{} }

// NewPasswords returns one that is safe for concurrent use.
func NewPasswords() *Passwords {
	return &Passwords{make(chan struct{}, min(max(runtime.GOMAXPROCS(0)/2, 1), 8))}
}

// Hash checks a new password, and returns what to store, in the PHC string format.
func (p *Passwords) Hash(ctx context.Context, password string) (string, error) {
	if length := utf8.RuneCountInString(clean(password)); length < minPassword || length > maxPassword {
		return "", problem.Invalid("the password has %d characters, and needs %d to %d", length, minPassword, maxPassword)
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // never fails
	hash, err := p.derive(ctx, password, salt, usual)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s", argon2.Version, usual.memoryKiB, usual.passes, usual.lanes, encode(salt), encode(hash)), err
}

// Matches takes as long for an empty stored hash as for any other, and is then false.
func (p *Passwords) Matches(ctx context.Context, stored, password string) (bool, error) {
	var want []byte
	salt, c := make([]byte, saltBytes), usual
	if parts := strings.Split(stored, "$"); len(parts) == 6 {
		_, _ = fmt.Sscanf(parts[3], costFormat, &c.memoryKiB, &c.passes, &c.lanes) // a damaged hash matches nothing
		salt, _ = base64.RawStdEncoding.DecodeString(parts[4])
		want, _ = base64.RawStdEncoding.DecodeString(parts[5])
	}
	got, err := p.derive(ctx, password, salt, c)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

func (p *Passwords) derive(ctx context.Context, password string, salt []byte, c cost) ([]byte, error) {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-time.After(maxQueue):
		return nil, problem.Busy("other passwords")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return argon2.IDKey([]byte(clean(password)), salt, max(c.passes, 1), c.memoryKiB, max(c.lanes, 1), hashBytes), nil
}

// clean undoes how a keyboard composes an accent, and the line end that a prompt or a file adds.
func clean(password string) string { return norm.NFC.String(strings.TrimRight(password, "\r\n")) }
