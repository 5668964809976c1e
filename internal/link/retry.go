package link

import "time"

// Retry paces a packet that is repeated until it is answered. The gaps grow with the
// wait, for at a steady pace hellos alone can fill a narrow line. The zero value is ready.
type Retry struct{ dueAt time.Duration }

// Due reports whether to send now what has been unanswered since the given time.
func (r *Retry) Due(now, since, longestGap time.Duration) bool {
	if now < r.dueAt {
		return false
	}
	r.dueAt = now + min((now-since)/3, longestGap)
	return true
}
