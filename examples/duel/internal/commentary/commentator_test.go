package commentary

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

const relayID tandem.PeerID = 9

// booth is a match in virtual time, and what CYAN is told of it.
type booth struct {
	*Commentator
	t          *testing.T
	network    *netsim.Network
	cyan, pink *session.Session
	others     []interface{ Update(time.Time) error }
	notices    []string
}

// newBooth starts a fight in which PINK is a bot and CYAN stands still. A nil relay is none.
func newBooth(t *testing.T, through *relay.Config) *booth {
	b := &booth{t: t, network: netsim.New(1, netsim.Link{Delay: 20 * time.Millisecond})}
	match := tandem.Match{Game: rules.Name, Version: rules.LatestVersion, Rate: rules.Rate, Seed: 1, Seats: []tandem.PeerID{0, 1}}
	var options tandem.Options
	if through != nil {
		options.Relay = new(relayID)
		through.Match, through.Transport, through.Options = match, b.network.Endpoint(relayID), options
		r, err := relay.New(*through)
		require.NoError(t, err)
		b.others = append(b.others, r)
	}
	start := func(id tandem.PeerID, bot *rules.Bot) (*session.Session, *rules.World) {
		game, err := rules.New(match)
		require.NoError(t, err)
		world, _ := tandem.As[*rules.World](game)
		config := rollback.Config{Match: match, Transport: b.network.Endpoint(id), Options: options}
		if bot != nil {
			config.Input = func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return bot.Buttons(world).Append(dst) }
		}
		s, err := rollback.New(game, config)
		require.NoError(t, err)
		return s, world
	}
	cyan, world := start(0, nil)
	b.cyan, b.Commentator = cyan, New(world, options)
	b.pink, _ = start(1, rules.NewBot(1, 1))
	b.others = append(b.others, b.pink)
	require.Zero(t, b.after(2*time.Second))
	return b
}

func (b *booth) after(wait time.Duration) Banner {
	for end := b.network.Now().Add(wait); b.network.Now().Before(end); {
		b.network.Advance(time.Second / rules.Rate)
		for _, other := range b.others {
			_ = other.Update(b.network.Now()) // some are meant to be dropped
		}
		if err := b.cyan.Update(b.network.Now()); !errors.Is(err, tandem.ErrEnded) {
			require.NoError(b.t, err)
		}
		b.Track(b.cyan, b.network.Now())
		for _, event := range b.cyan.Events() {
			if notice := Notice(event); notice != "" {
				b.notices = append(b.notices, notice)
			}
		}
		require.LessOrEqual(b.t, len(b.Banner().Detail), 78, "wider than the terminal's picture")
	}
	return b.Banner()
}

func TestALeaverIsAnnouncedInAPause(t *testing.T) {
	b := newBooth(t, nil)
	require.NoError(t, b.cyan.Pause())
	assert.Equal(t, "PAUSED", b.after(time.Second).Title)
	b.pink.Leave()
	assert.Equal(t, Banner{"PINK HAS LEFT", "Paused. After P, CYAN wins in 20 s unless PINK comes back."}, b.after(time.Minute))
	require.NoError(t, b.cyan.Resume())
	assert.Equal(t, Banner{"PINK HAS LEFT", "CYAN wins in 15 s unless PINK comes back."}, b.after(5500*time.Millisecond))
	assert.Equal(t, Banner{"CYAN WINS THE MATCH", "PINK did not come back."}, b.after(15*time.Second))
	assert.Equal(t, []string{"CYAN paused the match.", "PINK has left.", "CYAN resumed the match."}, b.notices)
}

func TestASilenceIsCountedDown(t *testing.T) {
	for name, through := range map[string]*relay.Config{"in a mesh": nil, "through a relay": {}} {
		t.Run(name, func(t *testing.T) {
			b := newBooth(t, through)
			b.network.Partition(1)
			assert.Equal(t, Banner{"PINK IS NOT ANSWERING", "Waiting 4 s more."}, b.after(1500*time.Millisecond))
			b.network.Heal()
			assert.Zero(t, b.after(2*time.Second))

			b.network.Partition(1)
			assert.Equal(t, Banner{"PINK IS NOT ANSWERING", "Waiting 1 s more."}, b.after(4500*time.Millisecond))
			assert.Equal(t, "PINK LOST THE CONNECTION", b.after(time.Second).Title)
			end := b.after(21 * time.Second)
			assert.Equal(t, "CYAN WINS THE MATCH", end.Title)
			if through == nil {
				assert.Contains(t, end.Detail, "both of you see a win")
			} else {
				assert.Equal(t, "PINK did not come back.", end.Detail)
			}
		})
	}
}

func TestASilenceBehindADeadlineIsNamed(t *testing.T) {
	b := newBooth(t, &relay.Config{Deadline: 50 * time.Millisecond})
	b.network.Partition(1)
	assert.Equal(t, Banner{Detail: "PINK's input is late, so the relay stands in."}, b.after(2*time.Second))
	assert.Equal(t, "PINK LOST THE CONNECTION", b.after(4*time.Second).Title)
}

func TestALostRelayIsNoWin(t *testing.T) {
	b := newBooth(t, &relay.Config{})
	b.network.Partition(relayID)
	assert.Equal(t, Banner{"THE RELAY IS NOT ANSWERING", "Waiting 4 s more."}, b.after(1500*time.Millisecond))
	assert.Equal(t, "THE RELAY IS GONE", b.after(30*time.Second).Title)
	assert.True(t, b.world.Over())
}

func TestAWinnerWhoLeavesIsStillTheWinner(t *testing.T) {
	b := newBooth(t, nil)
	for !b.world.Decided() {
		b.after(time.Second / 2)
	}
	b.pink.Leave()
	for range 30 {
		require.Equal(t, Banner{Title: "PINK WINS THE MATCH"}, b.after(time.Second/10))
	}
	assert.Contains(t, b.notices, "PINK has left.")
	assert.Equal(t, tandem.Agreed, b.cyan.Ending().Kind)
}
