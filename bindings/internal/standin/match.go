package standin

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange"
)

const (
	maxSpectators = 32
	// GGPO's defaults.
	defaultTimeout, defaultNotifyStart = 5 * time.Second, 750 * time.Millisecond
)

// match is a player's session. This file has the game's calls, leave.go those that end something, and news.go
// what the game is told.
type match struct {
	stage
	roster
	finder finder
	mode   *mode // nil until the machines have met

	notifyStart time.Duration
	polledAt    time.Time
	waited      time.Duration // for the engine to start, without our own pauses
	started     bool          // the engine has
	announced   bool          // the game has been sent Running
	startedAt   time.Time
	// alone means that the engine has ended. As in GGPO, the game goes on without the others.
	alone     bool
	unsettled bool // its frames are yet to be corrected for that
	failed    bool // before it began
	pace      pace

	sent      tandem.Frame // how many frames' local inputs the engine has
	permitted tandem.Frame // how many the game has been allowed to run
}

// Start is ggpo_start_session.
func Start(cfg Config, port uint16) (Session, error) {
	m, err := newMatch(cfg)
	if err == nil {
		m.finder, err = m.open(port)
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func newMatch(cfg Config) (*match, error) {
	s, err := newStage(cfg, window+2)
	if err != nil {
		return nil, err
	}
	return &match{stage: s, roster: roster{seats: make([]seat, cfg.Players), timeout: defaultTimeout}, notifyStart: defaultNotifyStart, pace: pace{rate: float64(s.Rate)}}, nil
}

func (m *match) seat(player Handle) *seat {
	if player < 1 || int(player) > len(m.seats) {
		return nil
	}
	return &m.seats[player-1]
}

func (m *match) AddPlayer(p Player) (Handle, Code) {
	s := m.seat(Handle(p.Number))
	switch {
	case p.Type == Spectator && len(m.spectators) == maxSpectators:
		return -1, TooManySpectators
	case p.Type != Spectator && s == nil:
		return -1, PlayerOutOfRange
	case p.Type < Local || p.Type > Spectator, m.announced, p.Type != Spectator && m.complete():
		return -1, InvalidRequest
	case p.Type == Local:
		*s = seat{added: true, local: true, delay: s.delay, queue: queue{ring: make([]byte, queued*m.InputSize)}}
		return Handle(p.Number), OK
	}
	address, err := m.finder.locate(p.Host, p.Port)
	switch {
	case err != nil:
		m.warnf("ggpo_add_player: %v", err)
		return -1, InvalidRequest
	case p.Type == Spectator:
		m.spectators = append(m.spectators, spectator{address: address, peer: tandem.NoPeer})
		return Handle(firstSpectator + len(m.spectators) - 1), OK
	}
	*s = seat{added: true, address: address}
	return Handle(p.Number), OK
}

// complete reports whether every seat has its player.
func (m *match) complete() bool {
	return !slices.ContainsFunc(m.seats, func(s seat) bool { return !s.added })
}

func (m *match) SetFrameDelay(player Handle, frames int) Code {
	s := m.seat(player)
	switch {
	case s == nil:
		return InvalidPlayerHandle
	case frames < 0 || frames > tandem.MaxDelay:
		return InvalidRequest
	}
	s.delay = tandem.Frame(frames)
	return OK
}

func (m *match) SetDisconnectTimeout(d time.Duration) Code { return m.setSilence(&m.timeout, d) }
func (m *match) SetDisconnectNotifyStart(d time.Duration) Code {
	return m.setSilence(&m.notifyStart, d)
}

func (m *match) setSilence(setting *time.Duration, d time.Duration) Code {
	if d < 0 {
		return InvalidRequest
	}
	if *setting = d; m.mode != nil {
		m.applySilences()
	}
	return OK
}

// applySilences takes 0 for never. Without a timeout GGPO does not warn of one either.
func (m *match) applySilences() {
	interruptAfter, dropAfter := never, never
	if m.timeout > 0 {
		if dropAfter = m.timeout; m.notifyStart > 0 {
			interruptAfter = m.notifyStart
		}
	}
	m.mode.engine.SetSilences(interruptAfter, dropAfter)
}

// connect starts the engine once it can.
func (m *match) connect(now time.Time) error {
	if !m.complete() {
		return nil
	}
	if !slices.ContainsFunc(m.seats, func(s seat) bool { return s.local }) {
		return errors.New("the session has no local player")
	}
	found, err := m.finder.find(now, &m.roster)
	if m.mode != nil && !m.started {
		m.waited += min(now.Sub(m.polledAt), time.Second)
	}
	if m.polledAt = now; !m.started && m.timeout > 0 && m.waited > m.timeout+defaultTimeout {
		return fmt.Errorf("%w: a player went silent just before the start", tandem.ErrTimeout)
	}
	if found == nil || m.mode != nil {
		return err
	}
	for p, peer := range found.seats {
		m.seats[p].peer = peer
	}
	m.mode, err = newMode(&m.stage, found, exchange.Config{
		Input: func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			return append(dst, m.seats[p].queue.at(f)...)
		},
		// GGPO waits for ever, both for a peer to come and for one that talks to move on.
		Options: tandem.Options{ConnectTimeout: never, MaxSpectators: maxSpectators, Admit: m.admit},
	})
	if err == nil {
		m.mode.amend = m.amend
		m.applySilences()
	}
	return err
}

func (m *match) Idle() Code {
	if m.busy {
		return OK
	}
	if !m.failed && !m.alone {
		if err := m.connect(m.Clock.Now()); err != nil && (m.mode != nil || !m.finder.retry(m.Clock.Now(), err)) {
			m.end(err)
		}
	}
	if m.update(); m.online() {
		m.mode.correct()
		m.review()
	} else if m.unsettled { // the last inputs that came still count
		m.unsettled = false
		m.mode.correct()
	}
	failed := m.failed
	if m.deliver(); failed {
		return GeneralFailure
	}
	return OK
}

func (m *match) online() bool { return m.mode != nil && !m.alone && !m.failed }

// update lets the engine receive and send. It calls nothing of the game.
func (m *match) update() {
	if m.online() {
		err := m.mode.engine.Update(m.Clock.Now())
		for _, event := range m.mode.engine.Events() {
			m.noteEvent(&event)
		}
		if err != nil {
			m.end(err)
		}
	}
}

// permit lets the game run a new frame, or says why not. It takes nothing back.
func (m *match) permit() Code {
	if code := m.refusal(); code != OK || m.permitted > m.frame {
		return code
	}
	if m.online() && (m.frame >= m.mode.engine.Confirmed()+window || m.tellWhoIsMissing(m.frame)) {
		return PredictionThreshold
	}
	m.permitted = m.frame + 1
	m.begin()
	return OK
}

func (m *match) AddLocalInput(player Handle, input []byte) Code {
	s := m.seat(player)
	switch code := m.refusal(); {
	case code != OK:
		return code
	case s == nil:
		return InvalidPlayerHandle
	case !s.local:
		return InvalidRequest
	}
	if code := m.permit(); code != OK {
		return code
	}
	s.queue.put(m.frame+s.delay, input)
	m.send()
	return OK
}

// written is the number of frames for which every local player has input.
func (m *match) written() tandem.Frame {
	written := m.frame + queued
	for p := range m.seats {
		if s := &m.seats[p]; s.local {
			written = min(written, s.queue.next)
		}
	}
	return written
}

// send passes new inputs on at once.
func (m *match) send() {
	if written := m.written(); m.online() && written > m.sent {
		m.sent = written
		m.mode.engine.Sample(written - 1)
		m.update()
	}
}

func (m *match) Synchronize(dst []byte) (int, Code) {
	if !m.replaying {
		if code := m.ready(); code != OK {
			return 0, code
		}
	}
	return m.give(dst)
}

// ready finds the inputs of a new frame.
func (m *match) ready() Code {
	if code := m.permit(); code != OK {
		return code
	}
	if used := &m.at(m.frame).used; m.online() {
		m.mode.read(m.frame, used)
	} else {
		m.amend(m.frame, used)
	}
	return OK
}

// amend puts in the local players' inputs, which the logs get only once all have given theirs. Once
// we are alone, it also takes out those who have not given us theirs.
func (m *match) amend(f tandem.Frame, in *inputs) {
	for p := range m.seats {
		s, slot := &m.seats[p], in.data[p*m.InputSize:][:m.InputSize]
		switch {
		case s.local:
			copy(slot, s.queue.at(min(f, s.queue.next-1)))
			in.absent &^= 1 << p
		case m.alone && f >= s.absentFrom:
			clear(slot)
			in.absent |= 1 << p
		}
	}
}

func (m *match) Advance() Code {
	if m.replaying {
		return m.stepAgain()
	}
	if !m.given || m.busy {
		if code := m.ready(); code != OK {
			return code
		}
	}
	for p := range m.seats { // a local player who gave no input repeats the last
		if s := &m.seats[p]; s.local {
			s.queue.fill(m.frame + 1)
		}
	}
	m.step()
	m.send()
	return m.Idle()
}

func (m *match) Stats(player Handle) (Stats, Code) {
	s := m.seat(player)
	if s == nil {
		return Stats{}, InvalidPlayerHandle
	}
	var stats Stats
	if !m.online() || !m.started {
		return stats, OK
	}
	all := m.mode.engine.Stats()
	for _, link := range all.Peers {
		if link.Peer == s.peer {
			const headers = 28 // of IP and UDP
			bits, seconds := 8*(all.BytesSent+headers*all.PacketsSent), max(m.Clock.Now().Sub(m.startedAt).Seconds(), 1)
			ahead := int(math.Round(s.lead.frames))
			stats = Stats{
				SendQueue: link.UnackedFrames, ReceiveQueue: int(max(m.frame-s.lead.held, 0)), Ping: int(link.RoundTrip.Milliseconds()),
				KilobitsSent: int(float64(bits) / 1000 / seconds / float64(len(all.Peers))), LocalFramesBehind: -ahead, RemoteFramesBehind: ahead,
			}
		}
	}
	return stats, OK
}
