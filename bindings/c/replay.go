package main

// #include "border.h"
import "C"

import (
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/replay"
)

//export goReplayVerify
func goReplayVerify(path *C.char, theirs *C.tandem_game, out *C.tandem_report) result {
	return guard(func() (err error) {
		if out == nil {
			out = &C.tandem_report{size: C.sizeof_tandem_report}
		}
		unfilled := fill("report", out, func() (C.tandem_report, error) {
			var r replay.Report
			r, err = verify(C.GoString(path), theirs)
			return C.tandem_report{
				stored_start: flag(r.StoredStart), on_trust: flag(r.OnTrust), unfinished: flag(r.Relay != nil && (r.Relay.Partial || !r.Relay.Finished)),
				start: C.int64_t(r.Start), frames: C.int64_t(r.Frames), final_hash: C.uint64_t(r.FinalHash),
			}, nil
		})
		return cmp.Or(unfilled, err)
	})
}

func verify(path string, theirs *C.tandem_game) (replay.Report, error) {
	p, err := openReplay(path, theirs)
	if err != nil {
		return replay.Report{}, err
	}
	defer p.close()
	report, err := replay.Verify(p.file, p.game.start)
	return report, cmp.Or(p.game.failure, err)
}

var playbacks = kind[*playback]{name: "playback"}

type playback struct {
	turnstile
	*replay.Playback
	file *os.File
	game *game

	news
	emitted []tandem.EffectEvent
	match   loan
}

func openReplay(path string, theirs *C.tandem_game) (*playback, error) {
	if path == "" {
		return nil, badArgument("the path is empty")
	}
	game, err := newGame(theirs)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		game.free()
		return nil, err
	}
	return &playback{file: file, game: game}, nil
}

func (p *playback) close() error {
	p.game.free()
	endLoans(&p.event, &p.match)
	return p.file.Close()
}

//export goPlaybackOpen
func goPlaybackOpen(path *C.char, theirs *C.tandem_game, out *id) result {
	return playbacks.open(out, func() (*playback, error) {
		p, err := openReplay(C.GoString(path), theirs)
		if err != nil {
			return nil, err
		}
		p.Playback, err = replay.Open(p.file, p.game.start)
		if err = cmp.Or(p.game.failure, err); err != nil {
			_ = p.close()
			return nil, err
		}
		return p, nil
	})
}

// move runs a Step or a Seek, which take a failure of the game for a divergence.
func (p *playback) move(move func() error) error {
	if p.events, p.effects = nil, nil; p.game.failure != nil {
		return p.game.failure
	}
	err := move()
	return cmp.Or(p.game.failure, err)
}

//export goPlaybackStep
func goPlaybackStep(of id) result {
	return playbacks.call(of, func(p *playback) error {
		return p.move(func() error {
			err := p.Step()
			p.emitted = p.emitted[:0]
			for _, effect := range p.Tick().Emitted {
				p.emitted = append(p.emitted, tandem.EffectEvent{Effect: effect, Frame: p.Tick().Frame, Status: tandem.EffectAppeared})
			}
			if p.events, p.effects = p.Events(), p.emitted; errors.Is(err, io.EOF) {
				return tandem.ErrEnded
			}
			return err
		})
	})
}

//export goPlaybackSeek
func goPlaybackSeek(of id, frame C.int64_t) result {
	return playbacks.call(of, func(p *playback) error {
		return p.move(func() error {
			err := p.Seek(tandem.Frame(frame))
			return blame(C.TANDEM_ERROR_LIMIT, err) // the frame is outside the recording
		})
	})
}

//export goPlaybackGetStatus
func goPlaybackGetStatus(of id, out *C.tandem_playback_status) result {
	return playbacks.call(of, func(p *playback) error {
		return fill("status", out, func() (C.tandem_playback_status, error) {
			end, err := p.End()
			return C.tandem_playback_status{whole: flag(err == nil), start: C.int64_t(p.Start()), end: C.int64_t(end), frame: C.int64_t(p.Frame())}, nil
		})
	})
}

//export goPlaybackGetMatch
func goPlaybackGetMatch(of id, out *C.tandem_match) result {
	return playbacks.call(of, func(p *playback) error {
		return fill("match", out, func() (C.tandem_match, error) { return p.match.renew().match(p.Match()), nil })
	})
}

//export goPlaybackNextEvent
func goPlaybackNextEvent(of id, out *C.tandem_event) result {
	return playbacks.call(of, func(p *playback) error { return p.fillEvent(out) })
}

//export goPlaybackNextEffect
func goPlaybackNextEffect(of id, out *C.tandem_effect_event) result {
	return playbacks.call(of, func(p *playback) error { return p.fillEffect(out) })
}

//export goPlaybackClose
func goPlaybackClose(of id) result { return playbacks.close(of) }
