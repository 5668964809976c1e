package tandem

import "time"

// Conduct limits what one player can do to the others. All players set it alike. A relay
// learns it from them or, if it sets one, holds them to that. The zero value suits friends: anyone may do anything.
//
// Among strangers, whoever is losing could otherwise kick the leader, and whoever leads could
// finish the match. Anyone may always resume, and leave.
type Conduct struct {
	Kick, Pause, Finish Consent
	// MaxPauses is how often one machine may pause by itself, up to 255. 0 means without limit.
	MaxPauses int
	// MaxPause, at most an hour, is the time after which a pause ends by itself. 0 means never.
	MaxPause time.Duration
}

// Consent says who must ask for something before it happens.
type Consent uint8

const (
	// Anyone is any one player.
	Anyone Consent = iota
	// Majority is more than half of the players' machines, within 30 s. One that is to be kicked
	// counts among them, so of two neither can kick. Each call is a vote, which the others get as an event.
	Majority
	// Nobody makes the call fail with [ErrNotAllowed].
	Nobody
)

func (c Consent) String() string {
	if c == Anyone {
		return "anyone"
	}
	return name([]string{Majority: "a majority", Nobody: "nobody"}, "consent", uint8(c))
}
