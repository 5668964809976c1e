package turnserver

import (
	"cmp"
	"net/url"
	"time"

	"github.com/pion/turn/v5"
)

// DefaultLifetime outlasts a wait and a match. It must, because a client shows its
// credentials again every few minutes to keep its allocation.
const DefaultLifetime = 24 * time.Hour

// Credentials returns a login that expires after lifetime, or DefaultLifetime if that
// is 0. Quotas count by user. Any server that holds secret and follows the TURN REST
// scheme accepts it, such as coturn with use-auth-secret.
func Credentials(secret, user string, lifetime time.Duration) (username, password string, err error) {
	// A colon would end the user's name early, and so merge two users' quotas.
	return turn.GenerateLongTermTURNRESTCredentials(secret, url.QueryEscape(user), cmp.Or(lifetime, DefaultLifetime))
}
