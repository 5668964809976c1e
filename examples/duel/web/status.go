//go:build js && wasm

package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem/examples/duel/internal/address"
	"github.com/tandem/tandem/examples/duel/internal/advice"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/p2p"
)

// status is what the panel beside the arena says.
type status struct {
	Stage  string // joining, waiting, lobby, playing, ended or failed
	Title  string
	Advice string
	Detail string // for a developer, and folded away

	Offer   string // how the wish for a rematch stands
	Choices []choice
	Again   string // the label of the button that reloads the page; empty for none

	Members                []member // nil outside a lobby
	NeedsRival, NeedsRelay bool
	Reconnecting           bool
}

// choice is a button, and the kind of order that it gives.
type choice struct{ Order, Label string }

var (
	alone   = status{Stage: "waiting", Title: "Waiting for a rival", Advice: "Meanwhile, warm up against a bot.", NeedsRival: true}
	playing = status{Stage: "playing", Title: "The match is on", Advice: fmt.Sprintf("Win %d rounds.", rules.WinsNeeded)}
)

func searching(progress p2p.Progress, relayed bool) status {
	switch {
	case progress.Stage > p2p.StageWait && progress.Taken > 1:
		return status{Stage: "joining", Title: "Connecting to your rival"}
	case progress.Stage == p2p.StageWait && relayed && !slices.ContainsFunc(progress.Members, isRelay):
		return status{Stage: "joining", Title: "Waiting for a relay", NeedsRelay: true}
	}
	return status{Stage: "joining", Title: "Entering the room"}
}

// gathering is for a lobby in which these two have yet to play each other.
func gathering(you p2p.Member, rival *p2p.Member, name string) status {
	s := status{Stage: "lobby", Title: "Ready to fight?", Advice: "The match starts when both of you are ready."}
	switch {
	case rival == nil:
		s = alone
	case you.Ready && rival.Ready:
		s.Title = "Both are ready"
	case you.Ready:
		s.Title = "Waiting for " + name
	case rival.Ready:
		s.Title = name + " is ready"
	}
	s.Choices = []choice{{"ready", "Ready"}}
	if you.Ready {
		s.Choices = []choice{{"withdraw", "Not ready"}}
	}
	return s
}

// rematch adds to a match's result what may follow it.
func rematch(s status, you p2p.Member, rival *p2p.Member, name string) status {
	s.Choices = []choice{{"ready", "Offer a rematch"}}
	switch {
	case rival == nil:
		s.Offer, s.Choices, s.NeedsRival = name+" has left the room.", nil, true
		if you.Ready {
			s.Choices = []choice{{"withdraw", "Not ready"}}
		}
	case you.Ready:
		s.Offer, s.Choices = "You have offered a rematch.", []choice{{"withdraw", "Withdraw"}}
		if rival.Declined {
			s.Offer = name + " has declined a rematch."
		}
	case you.Declined:
		s.Offer, s.Choices = "You have declined a rematch.", []choice{{"ready", "Play after all"}}
	case rival.Ready:
		s.Offer, s.Choices = name+" offers a rematch.", []choice{{"ready", "Accept"}, {"decline", "Decline"}}
	case rival.Declined:
		s.Offer = name + " has declined a rematch."
	}
	if rival != nil && rival.InMatch && !you.Ready {
		s.Choices = append(s.Choices, choice{"rejoin", "Rejoin the match"})
	}
	return s
}

func (s *status) lackRelay() {
	s.NeedsRelay = true
	switch s.Stage {
	case "waiting":
		s.Title += " and a relay"
	case "lobby":
		s.Title = "Waiting for a relay"
	}
}

// ending says how a match ended. match may be nil if err is not. Without a
// failure, the Detail is in the words of the terminal's duel.
func ending(match *bout, err error) status {
	if match != nil {
		err = cmp.Or(match.desync, err)
	}
	if err != nil {
		words, _ := advice.For(err)
		return status{Stage: "ended", Title: words.Happened, Advice: words.Remedy, Detail: err.Error()}
	}
	ended := status{
		Stage: "ended", Title: "The match was stopped",
		Detail: fmt.Sprintf("last frame %d, hash %016x", match.session.Confirmed()-1, match.session.Hash()),
	}
	if match.world.Decided() {
		banner := match.commentator.Banner()
		ended.Title = banner.Title
		if match.world.Over() {
			ended.Advice = banner.Detail
		}
	} else if match.leftRival {
		ended.Title = "You left the match"
	}
	return ended
}

func failure(err error) status {
	words, _ := advice.For(err)
	failed := status{Stage: "failed", Title: words.Happened, Advice: words.Remedy, Detail: err.Error()}
	switch {
	case errors.Is(err, p2p.ErrReplaced):
		failed.Title, failed.Again = "This match moved to another tab", "Play here"
		failed.Advice = "A duplicated tab takes over your seat. To play against yourself, paste the link into a new tab."
	case errors.As(err, new(*address.Error)):
		failed.Title, failed.Detail = "This link has a mistake", ""
		failed.Advice = fmt.Sprintf("Its %v. Correct the address, or start a new room.", err)
	case !words.Futile:
		failed.Again = "Try again"
	}
	return failed
}
