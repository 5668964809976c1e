package simulation

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/shootout"
	"github.com/tandem/tandem/netsim"
)

func TestAuthority(t *testing.T) {
	eachSeed(t, func(j *journal, seed uint64) { newHosted(j, seed).play() })
}

// hosted is a match on a server. Its seats' owners, and perhaps a spectator, come and go.
type hosted struct {
	*shootout.Table
	story *journal
	dice  *rand.Rand
	cfg   authority.ServerConfig

	ticks, frameTicks int

	hands   int      // seats for each owner
	people  []*visit // the latest of each; nil before the first
	players int      // how many of those, the first, have seats
	kicks   [4]int   // of each
	visits  []*visit
	thawAt  int
	uneven  bool // the server's loop, until the calm

	states  map[shown]bool   // all that the server has had
	presses map[int32]*press // by the Aim that numbers them
	holding [tandem.MaxPlayers]int32
	scratch []byte
}

type shown struct {
	frame  tandem.Frame
	viewer tandem.Player
	hash   uint64
}

// visit is one run of a client.
type visit struct {
	*shootout.Guest
	number  int
	peer    tandem.PeerID
	gone    bool
	thawAt  int
	loadsAt int

	press          *press
	readAt, seenAt int // of its last input, and its last snapshot
	submitted, ran int
	lastRan        uint32
	sent           [][]byte // by the server

	confirmed tandem.Frame
	viewed    float64
	starts    int
}

// press is a short one of the trigger, by a visit's first player.
type press struct {
	number                  int32
	until, readAt, playedAt int
	played                  int
}

func choose[T any](h *hosted, options ...T) T { return options[h.dice.IntN(len(options))] }

func newHosted(j *journal, seed uint64) *hosted {
	h := &hosted{story: j, dice: rand.New(rand.NewPCG(seed, 7)), states: map[shown]bool{}, presses: map[int32]*press{}}
	h.players, h.hands = 1+h.dice.IntN(3), choose(h, 1, 1, 1, 2)
	match := shootout.Match(h.players*h.hands, choose(h, 0, 0, 10, 300))
	match.Seed, match.Rate = seed, choose(h, 20, 30, 60, 60)
	h.frameTicks = 60 / match.Rate
	h.cfg = authority.ServerConfig{
		SnapshotEvery: h.dice.IntN(match.Rate/10 + 1), DropAfter: 3 * time.Second, HashEvery: h.dice.IntN(4), RecordStates: choose(h, 0, 0, 0, 7),
		Variable: h.dice.IntN(6) == 0, Bots: choose(h, 0, 0, 1, len(match.Seats)), MaxLocalPlayers: h.hands,
		MaxSpectators: choose(h, 0, 0, 9), SpectatorDelay: choose(h, 0, time.Second),
		Phases: choose(h, nil, &authority.Phases{Players: h.hands, Load: 3 * time.Second, Results: 3 * time.Second}),
	}
	h.people = make([]*visit, h.players+min(h.cfg.MaxSpectators, 1))
	if seed%3 == 0 {
		h.cfg.Tickets = func(ticket string, _ time.Time) (authority.Pass, error) {
			return authority.Pass{Identity: ticket, Watch: int(ticket[0]-'0') >= h.players}, nil
		}
	}
	h.uneven = seed%2 == 0
	hidden := h.dice.IntN(2) == 0
	j.Logf("%d seats at %d Hz, hidden %t: %+v", len(match.Seats), match.Rate, hidden, h.cfg)
	h.Table = shootout.NewTable(j, netsim.New(seed, h.weather()), match, func(cfg *authority.ServerConfig, w *shootout.World) {
		h.cfg.Match, h.cfg.Transport, h.cfg.Record, h.cfg.From = cfg.Match, j.tap(cfg.Transport), cfg.Record, cfg.From
		if w.OnStep = h.onStep; hidden {
			h.cfg.View = w.View
		}
		*cfg = h.cfg
	})
	h.noteState(0)
	j.recordings = append(j.recordings, &h.Replay)
	return h
}

func (h *hosted) weather() netsim.Link {
	link := netsim.Link{
		Delay: time.Duration(h.dice.IntN(150)) * time.Millisecond, Jitter: time.Duration(h.dice.IntN(30)) * time.Millisecond,
		Loss: h.dice.Float64() * 0.25, Burst: h.dice.Float64() * 4, Duplicate: h.dice.Float64() * 0.1, Reorder: h.dice.Float64() * 0.1,
		Bandwidth: choose(h, 0, 0, 0, 20_000),
	}
	h.story.Logf("links: %+v", link)
	return link
}

func (h *hosted) require(ok bool, format string, args ...any) {
	if !ok {
		h.story.Fatalf("tick %d, frame %d: %s", h.ticks, h.Frame(), fmt.Sprintf(format, args...))
	}
}

func (h *hosted) say(format string, args ...any) {
	h.story.Logf("tick %d: %s", h.ticks, fmt.Sprintf(format, args...))
}

// noteState remembers what each viewer may be shown after so many frames.
func (h *hosted) noteState(f tandem.Frame) {
	if h.cfg.View == nil {
		h.scratch = h.Game.AppendState(h.scratch[:0])
		h.states[shown{f, 0, xxh3.Hash(h.scratch)}] = true
		return
	}
	for viewer := authority.Spectator; int(viewer) < len(h.World.Players); viewer++ {
		h.scratch = h.World.View(viewer, h.scratch[:0])
		h.states[shown{f, viewer, xxh3.Hash(h.scratch)}] = true
	}
}

// holdsTrueState reports whether a client's game is what the server had after so many frames.
func (h *hosted) holdsTrueState(v *visit, f tandem.Frame) bool {
	viewer := tandem.Player(0)
	if h.cfg.View != nil {
		viewer = append(slices.Clip(v.Players()), authority.Spectator)[0]
	}
	h.scratch = v.Game.AppendState(h.scratch[:0])
	return h.states[shown{f, viewer, xxh3.Hash(h.scratch)}]
}

// onStep checks that no press counts twice, and that no command runs twice, out of order or off its frame.
func (h *hosted) onStep(t *tandem.Tick) {
	h.noteState(t.Frame + 1)
	for p, in := range t.Inputs {
		var number int32
		if len(in.Data) == 7 {
			number = int32(binary.LittleEndian.Uint32(in.Data[1:]))
		}
		if press := h.presses[number]; press != nil && h.holding[p] != number {
			press.played, press.playedAt = press.played+1, h.ticks
			h.require(press.played == 1, "press %d counts twice", number)
		}
		h.holding[p] = number
		for _, command := range in.Commands {
			v, order := h.visits[command[0]], binary.LittleEndian.Uint32(command[2:])
			if v.ran++; command[1] == 1 {
				h.require(tandem.Frame(order) == t.Frame, "peer %d's command for frame %d", v.peer, order)
			} else {
				h.require(order > v.lastRan, "peer %d's command %d runs after %d", v.peer, order, v.lastRan)
				v.lastRan = order
			}
		}
	}
}

// arrive starts a person's client, in place of any earlier one.
func (h *hosted) arrive(person int) {
	v := &visit{number: len(h.visits), peer: tandem.PeerID(1 + len(h.visits)), loadsAt: h.ticks + choose(h, 0, 0, 40)}
	if old := h.people[person]; old != nil {
		if old.gone, old.Frozen = true, true; errors.Is(old.Err, authority.ErrTicket) {
			h.kicks[person]++
		}
		v.peer = choose(h, v.peer, old.peer)
	}
	v.Guest = h.Join(v.peer, func(cfg *authority.ClientConfig, _ *shootout.Guest) {
		cfg.Secret, cfg.Delay = bytes.Repeat([]byte{byte(person)}, 16), inputbuf.Fixed(h.dice.IntN(3))
		cfg.Nonce, cfg.Transport, cfg.Reconnect = uint64(len(h.visits)), h.story.tap(cfg.Transport), choose(h, 0, time.Minute)
		cfg.Ticket = fmt.Sprint(person, "/", h.kicks[person]) // a kicked identity stays out
		if cfg.Watch = person >= h.players; !cfg.Watch {
			cfg.LocalPlayers = h.hands
		}
		cfg.DropAfter, cfg.Loaded = 3*time.Second, func() bool { return h.ticks >= v.loadsAt }
		cfg.Input = func(p tandem.Player, _ tandem.Frame, dst []byte) []byte { return h.read(v, p).Append(dst) }
		cfg.OnSnapshot = func(f tandem.Frame) {
			v.seenAt = h.ticks
			h.require(h.holdsTrueState(v, f), "peer %d has a wrong state after %d frames", v.peer, f)
		}
		h.say("person %d arrives as peer %d, with a Reconnect of %v", person, v.peer, cfg.Reconnect)
	})
	h.people[person], h.visits = v, append(h.visits, v)
}

func (h *hosted) read(v *visit, p tandem.Player) shootout.Controls {
	v.readAt = h.ticks
	if v.press == nil || h.ticks >= v.press.until || p != v.Players()[0] {
		return v.Controls
	}
	if v.press.readAt == 0 {
		v.press.readAt = h.ticks
	}
	return shootout.Controls{Fire: true, Aim: 1<<30 + v.press.number}
}

// tap presses the trigger for 50 ms, if it has been up for long enough.
func (h *hosted) tap(v *visit) {
	if v.press == nil || h.ticks > v.press.until+9 {
		v.press = &press{number: int32(len(h.presses)), until: h.ticks + 4}
		h.presses[1<<30+v.press.number] = v.press
	}
}

// submit gives a command that names its visit, and its place in order or else its frame.
func (h *hosted) submit(v *visit) {
	p, command := v.Players()[0], make([]byte, choose(h, 6, 6, 40, 2500))
	command[0] = byte(v.number)
	var err error
	if h.dice.IntN(3) == 0 {
		f := max(v.Frame()+tandem.Frame(h.dice.IntN(30)-5), 0)
		command[1] = 1
		binary.LittleEndian.PutUint32(command[2:], uint32(f))
		err = v.SubmitAt(p, f, command)
	} else {
		binary.LittleEndian.PutUint32(command[2:], uint32(v.submitted+1))
		err = v.Submit(p, command)
	}
	if err == nil {
		v.submitted++
	}
}

func (h *hosted) send(v *visit, size int) {
	message := binary.AppendUvarint(make([]byte, size), h.dice.Uint64())
	if h.SendTo(v.peer, message) == nil {
		v.sent = append(v.sent, message)
	}
}

// act is the people's ordinary doings.
func (h *hosted) act() {
	for _, v := range h.people {
		if v == nil || v.Err != nil || v.gone || v.Count(tandem.Started) == 0 {
			continue
		}
		switch roll := h.dice.IntN(40); {
		case roll == 0 && v.Phase() != authority.Connecting:
			h.send(v, choose(h, 0, 40, 2500))
		case len(v.Players()) == 0:
		case roll == 1:
			h.submit(v)
		case roll < 4:
			v.Controls.Move = int8(h.dice.IntN(9) - 4)
		case roll < 8:
			h.tap(v)
		}
	}
}

// run plays on, and checks what must hold at any time.
func (h *hosted) run(ticks int, each ...func()) {
	for range ticks {
		for _, do := range each {
			do()
		}
		h.ticks++
		h.Frozen = h.ticks < h.thawAt || h.uneven && h.dice.IntN(3) == 0
		for _, v := range h.visits {
			v.Frozen = v.gone && v.Frozen || h.ticks < v.thawAt
		}
		h.Tick()
		h.UpdateGuests()
		h.transcribe()
		for _, v := range h.visits {
			if v.Frozen {
				continue
			}
			if starts := v.Count(tandem.Started); starts != v.starts || v.Confirmed() == 0 {
				v.starts, v.confirmed, v.viewed = starts, 0, 0
			}
			h.require(v.confirmed <= v.Confirmed() && v.Confirmed() <= v.Frame() && v.viewed <= v.Viewed(),
				"peer %d had %d frames confirmed and viewed %v, and now has %d of %d and views %v", v.peer, v.confirmed, v.viewed, v.Confirmed(), v.Frame(), v.Viewed())
			v.confirmed, v.viewed = v.Confirmed(), v.Viewed()
		}
	}
}

// transcribe notes what the last tick showed on every machine.
func (h *hosted) transcribe() {
	t := h.story.transcript
	if t == nil {
		return
	}
	withStats := h.Frame()%statsEvery == 0
	t.events(h.Server.Events(), h.Server.Effects())
	t.bytes(nil, int64(h.Frame()), int64(h.Replay.Len()))
	if withStats {
		t.printf("%v %v", h.Stats(), h.Err)
	}
	for _, v := range h.visits {
		t.events(v.Client.Events(), v.Client.Effects())
		t.bytes(nil, int64(v.Frame()), int64(v.Confirmed()))
		if withStats {
			t.printf("%v %v %v", v.Stats(), v.Viewed(), v.Err)
		}
	}
}
