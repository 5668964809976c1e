package standin

import (
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange"
)

// audience is a session that only watches. Its one peer has the handle 0.
type audience struct {
	stage
	source source
	// wanting means that the game has asked for a frame that is not there.
	wanting bool
	endedAt time.Time
	failed  bool
	told    bool // of the end
}

// source is where an audience gets its frames: a host, or a recording.
type source interface {
	// poll tells the stage's game of its events. An error is final.
	poll() error
	// next gives the next frame's inputs, if they are there.
	next(into *inputs) bool
	// check compares the state after the frame that has just run.
	check()
	close()
}

// Spectate is ggpo_start_spectating.
func Spectate(cfg Config, port uint16, host string, hostPort uint16) (Session, error) {
	s, err := newStage(cfg, 2)
	if err != nil {
		return nil, err
	}
	a := &audience{stage: s}
	if cfg.Play != "" {
		a.source, err = openRecording(&a.stage)
	} else {
		a.source, err = follow(&a.stage, port, host, hostPort)
	}
	if err != nil {
		return nil, err
	}
	return a, nil
}

func (a *audience) Idle() Code {
	if a.busy {
		return OK
	}
	if a.endedAt.IsZero() {
		if err := a.source.poll(); err != nil {
			if a.endedAt, a.failed = a.Clock.Now(), !a.running; !errors.Is(err, tandem.ErrEnded) {
				a.warnf("%v", err)
			}
		}
	}
	// As for a player, an end that costs the game no frame is no news at first.
	if !a.endedAt.IsZero() && !a.told && (a.wanting || a.failed || a.Clock.Now().Sub(a.endedAt) >= defaultTimeout) {
		a.told = true
		a.tell(Disconnected, 0)
	}
	failed := a.failed
	if a.deliver(); failed {
		return GeneralFailure
	}
	return OK
}

// Synchronize moves on by itself if the game has not, since GGPO's does.
func (a *audience) Synchronize(dst []byte) (int, Code) {
	if code := a.refusal(); code != OK {
		return 0, code
	}
	if len(dst) < a.Players*a.InputSize {
		return 0, InvalidRequest
	}
	if a.given {
		a.finish()
	}
	if a.wanting = !a.endedAt.IsZero() || !a.source.next(&a.at(a.frame).used); a.wanting {
		return 0, PredictionThreshold
	}
	return a.give(dst)
}

// finish has each frame checked before the next, so that two states are enough.
func (a *audience) finish() {
	a.step()
	a.source.check()
}

func (a *audience) Advance() Code {
	if a.busy {
		return InRollback
	}
	if a.given {
		a.finish()
	}
	return a.Idle()
}

func (a *audience) Close() {
	a.source.close()
	a.stage.Close()
}

// follower is the source that is a host.
type follower struct {
	*stage
	finder   finder
	roster   roster
	mode     *mode // nil until the host has answered
	started  bool
	silentAt int64 // how many packets had come when the host fell silent, or 0
}

func follow(s *stage, port uint16, host string, hostPort uint16) (source, error) {
	finder, err := s.open(port)
	if err != nil {
		return nil, err
	}
	address, err := finder.locate(host, hostPort)
	if err != nil {
		finder.close()
		return nil, err
	}
	return &follower{stage: s, finder: finder, roster: roster{host: address}}, nil
}

func (f *follower) poll() error {
	now := f.Clock.Now()
	err := f.update(now)
	if err == nil || f.started {
		return err
	}
	if f.mode != nil {
		f.mode.discard()
		f.mode = nil
	}
	if f.finder.retry(now, err) {
		return nil
	}
	return err
}

func (f *follower) update(now time.Time) error {
	found, err := f.finder.find(now, &f.roster)
	if found != nil && f.mode == nil {
		f.mode, err = newMode(f.stage, found, exchange.Config{Options: tandem.Options{
			Role: tandem.Watching, MaxSpectators: -1, InterruptAfter: defaultTimeout / 2, ConnectTimeout: 2 * defaultTimeout,
		}})
	}
	if err != nil || f.mode == nil {
		return err
	}
	engine := f.mode.engine
	err = engine.Update(now)
	for _, event := range engine.Events() {
		switch event.Kind {
		case tandem.Started:
			f.started = true
			f.tellConnected(0)
			f.tell(Synchronized, 0)
			f.tell(Running)
		case tandem.Interrupted:
			f.silentAt = engine.Stats().PacketsReceived
			f.tell(Interrupted, 0, int(spectatorPatience.Milliseconds()))
		default:
			f.mode.noteEvent(&event)
		}
	}
	// The engine looks for a lost host anew, and says nothing of finding it.
	if f.silentAt > 0 && engine.Stats().PacketsReceived > f.silentAt {
		f.silentAt = 0
		f.tell(Resumed, 0)
	}
	return err
}

// spectatorPatience is what is left of a spectator's timeouts when it is first told of a silence.
const spectatorPatience = defaultTimeout/2 + 2*defaultTimeout

func (f *follower) next(into *inputs) bool {
	there := f.frame < f.mode.engine.Horizon(0)
	if there {
		f.mode.read(f.frame, into)
	}
	return there
}

func (f *follower) check() { f.mode.Advance(0) }

func (f *follower) close() {
	if f.mode != nil {
		f.mode.close()
	}
	f.finder.close()
}
