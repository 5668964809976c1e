package exchange

import (
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/peers"
)

// compareHashes does the checks that had to wait for frames to be confirmed.
func (e *Engine) compareHashes() {
	for _, p := range e.peers.All() {
		if p.Hashes.Waiting() {
			e.detector.Recheck(p.Member(), &p.Hashes)
		}
	}
	e.detector.AnswerQuestions()
}

func (e *Engine) reviewHashes() {
	agreed := e.logs.Confirmed()
	for _, p := range e.peers.All() {
		switch p.Kind() {
		case peers.Upstream:
			agreed = e.detector.Agreed(nil, &p.Hashes)
		case peers.Member:
			agreed = min(agreed, e.detector.Agreed(p.Member(), &p.Hashes))
		}
	}
	e.detector.Review(agreed)
}

func (e *Engine) repair(repair *desync.Repair) {
	if err := e.runner.Repair(repair); err != nil {
		e.life.Fail(err)
		return
	}
	e.host.DropSnapshot() // it is of the bad state
	e.detector.Repaired()
}
