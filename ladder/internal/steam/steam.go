// Package steam asks Valve whose a ticket is.
package steam

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	valve = "https://partner.steam-api.com"
	// Path is that of the one call.
	Path      = "/ISteamUserAuth/AuthenticateUserTicket/v1/"
	maxTicket = 5120 // hexadecimal digits
	maxReply  = 64 << 10
	patience  = 5 * time.Second
)

// App is a game on Steam.
type App struct {
	ID                 uint32
	Key, Identity, URL string
}

// CleanTicket returns the one spelling of a ticket.
func CleanTicket(typed string) (string, error) {
	ticket := strings.ToLower(strings.Join(strings.Fields(typed), ""))
	if _, err := hex.DecodeString(ticket); err != nil || ticket == "" || len(ticket) > maxTicket {
		return "", problem.Invalid("a Steam ticket is an even number of hexadecimal digits, up to %d", maxTicket)
	}
	return ticket, nil
}

type reply struct {
	Response struct {
		Params *struct {
			Result, SteamID, OwnerSteamID string
			VACBanned, PublisherBanned    bool
		}
		Error *struct {
			ErrorCode int
			ErrorDesc string
		}
	}
}

// Authenticate returns the Steam id behind a clean ticket. Its error is a refusal, and never has the key.
func (a App) Authenticate(ctx context.Context, ticket string) (string, error) {
	answer, err := a.ask(ctx, ticket)
	if err != nil {
		return "", problem.New(http.StatusServiceUnavailable, "steam-unreachable", "Steam cannot be asked: %v", err)
	}
	rejected := func(why string) error {
		return problem.New(http.StatusUnauthorized, "steam-rejected", "Steam rejects the ticket: %s", problem.Printable(why))
	}
	switch p := answer.Response.Params; {
	case answer.Response.Error != nil:
		return "", rejected(answer.Response.Error.ErrorDesc + " (" + strconv.Itoa(answer.Response.Error.ErrorCode) + ")")
	case p.Result != "OK":
		return "", rejected(cmp.Or(p.Result, "it gives no result"))
	case !isID(p.SteamID):
		return "", rejected("it names no account")
	case p.VACBanned || p.PublisherBanned:
		return "", problem.New(http.StatusForbidden, "banned", "the Steam account is banned, by VAC or by the publisher")
	case p.OwnerSteamID != "" && p.OwnerSteamID != p.SteamID:
		return "", problem.New(http.StatusForbidden, "steam-shared", "the Steam account has the game only through family sharing")
	default:
		return p.SteamID, nil
	}
}

func isID(text string) bool {
	id, err := strconv.ParseUint(text, 10, 64)
	return err == nil && id != 0
}

func (a App) ask(ctx context.Context, ticket string) (answer reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	query := url.Values{"key": {a.Key}, "appid": {strconv.FormatUint(uint64(a.ID), 10)}, "ticket": {ticket}, "identity": {a.Identity}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(cmp.Or(a.URL, valve), "/")+Path+"?"+query.Encode(), nil)
	if err != nil {
		return answer, errors.New("its address is no URL")
	}
	// The key is in the URL, which neither a redirect nor an error may pass on.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil && ctx.Err() != nil {
		return answer, errors.New("it did not answer in " + patience.String())
	} else if err != nil {
		return answer, errors.New(problem.Printable(strings.ReplaceAll(errors.Unwrap(err).Error(), a.Key, "KEY")))
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&answer)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return answer, errors.New("it does not take this ladder's publisher key")
	case status != http.StatusOK:
		return answer, errors.New("it answers with HTTP " + strconv.Itoa(status))
	case err != nil || answer.Response.Params == nil && answer.Response.Error == nil:
		return answer, errors.New("its answer has an unknown form")
	}
	return answer, nil
}
