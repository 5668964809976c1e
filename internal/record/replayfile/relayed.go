package replayfile

import (
	"errors"
	"fmt"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// A relay has no game. Its file has no hashes or keyframes of its own, and holds what
// the players claimed instead.

const (
	// MaxClaimAge is how many frames a file may have beyond a claim's, where that claim
	// stands. It bounds what a verifier must remember.
	MaxClaimAge = 1<<14 - 1
	// MaxClaims is the most that one call of [Writer.Claims] takes.
	MaxClaims = 4096

	isPartial = 1 // the relay record's only flag so far
)

// ClaimForm says how much a claim holds.
type ClaimForm uint8

// The forms, as a file numbers them.
const (
	ShortClaim ClaimForm = iota // the low 16 bits of the running hash
	WholeClaim                  // all of it
	LastClaim                   // all of it, and that the match ended there
	formBits   = 2
)

// Claim is a player's report of its running hash. Nothing says that it is true.
type Claim struct {
	At    tandem.Frame // the number of frames after which it was taken
	Chain uint64
	Form  ClaimForm
}

// Matches reports whether the claim has the bits of chain.
func (c Claim) Matches(chain uint64) bool {
	return c.Chain == chain || c.Form == ShortClaim && uint16(c.Chain) == uint16(chain)
}

// Claims adds a record of what one peer has reported, to go out with the next write.
// They must be of frames that the file has, and no older than MaxClaimAge.
func (w *Writer) Claims(from tandem.PeerID, claims []Claim) {
	if w.stopped || len(claims) == 0 || !w.check(w.validateClaims(from, claims)) {
		return
	}
	w.closeFrames()
	w.out.open(claimsRecord)
	w.out.u16(uint16(from))
	for _, claim := range claims {
		w.out.count(int(w.at.next-claim.At)<<formBits | int(claim.Form))
		if claim.Form == ShortClaim {
			w.out.u16(uint16(claim.Chain))
		} else {
			w.out.u64(claim.Chain)
		}
	}
	w.out.close()
}

func (w *Writer) validateClaims(from tandem.PeerID, claims []Claim) error {
	if err := w.at.admitClaims(from); err != nil {
		return err
	}
	for _, claim := range claims {
		if err := w.at.admitClaim(claim, w.lastKeyframe); err != nil {
			return err
		}
	}
	return limit.Within("number of reports", len(claims), 0, MaxClaims)
}

func (p *position) admitClaims(from tandem.PeerID) error {
	switch {
	case !p.relayed:
		return errors.New("only a relay's recording has reports")
	case from == tandem.NoPeer:
		return errors.New("reports come from no peer")
	}
	return nil
}

func (p *position) admitClaim(claim Claim, start tandem.Frame) error {
	if claim.Form > LastClaim {
		return fmt.Errorf("there is no report of form %d", claim.Form)
	}
	if claim.At <= start || claim.At > p.next || claim.At < p.next-MaxClaimAge {
		return fmt.Errorf("a report on frame %d cannot stand before frame %d", claim.At-1, p.next)
	}
	return nil
}

// admitFrames refuses frames beyond the one that a player finished the match on.
func (p *position) admitFrames(count int) error {
	if p.finished && p.next+tandem.Frame(count) > p.finishAt+1 {
		return fmt.Errorf("frames follow the finish on frame %d", p.finishAt)
	}
	return nil
}

func (e *encoder) relay(h Header) {
	flags := 0
	if h.Partial {
		flags = isPartial
	}
	e.count(flags)
}

func (d *decoder) relay(h *Header) {
	h.Relayed, h.Partial = true, d.count("relay's flags", math.MaxUint8)&isPartial != 0
}

func (r *Reader) readClaim() {
	head := r.body.count("age of a report", (MaxClaimAge+1)<<formBits-1)
	r.Claim = Claim{At: r.at.next - tandem.Frame(head>>formBits), Form: ClaimForm(head & (1<<formBits - 1))}
	if r.Claim.Form == ShortClaim {
		r.Claim.Chain = uint64(r.body.u16())
	} else {
		r.Claim.Chain = r.body.u64()
	}
	if err := r.at.admitClaim(r.Claim, r.Keyframe.Frame); err != nil {
		r.body.fail(err)
	}
}
