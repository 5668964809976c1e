//go:build js && wasm

package main

import (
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
	Stage  string // joining, waiting, playing, ended or failed
	Title  string
	Advice string
	Detail string // for a developer, and folded away
	Again  string // the label of the link that reloads the page; empty for none
}

func progressOf(progress p2p.Progress, relayed bool) status {
	isRelay := func(member p2p.Member) bool { return member.Role == p2p.Relaying }
	waiting := status{Stage: "waiting", Title: "Waiting for a rival", Advice: "Meanwhile, warm up against a bot."}
	switch {
	case progress.Stage < p2p.StageWait:
		return status{Stage: "joining", Title: "Entering the room"}
	case progress.Stage > p2p.StageWait:
		return status{Stage: "joining", Title: "Connecting to your rival"}
	case !relayed || slices.ContainsFunc(progress.Members, isRelay):
	case progress.Taken < rules.Players:
		waiting.Title = "Waiting for a rival and a relay"
	default:
		waiting.Title = "Waiting for a relay"
	}
	return waiting
}

// ending is for a match that had no failure. Its Detail is in the words of the terminal's duel.
func ending(l *loop) status {
	ended := status{
		Stage: "ended", Title: "The match was stopped", Again: "Play again",
		Detail: fmt.Sprintf("last frame %d, hash %016x", l.session.Confirmed()-1, l.session.Hash()),
	}
	if l.world.Decided() {
		banner := l.commentator.Banner()
		ended.Title = banner.Title
		if l.world.Over() {
			ended.Advice = banner.Detail
		}
	} else if l.left {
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
