package rules

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

type peer struct {
	*table
	bot       *Bot
	session   *session.Session
	recording bytes.Buffer
	err       error
}

// playOnline has three bots play a minute over a bad link, and returns the first's figures.
func playOnline(t *testing.T, start func(*peer, tandem.Transport) (*session.Session, error)) tandem.Stats {
	const seed, seconds = 3, 60
	t.Log("seed", seed)
	network := netsim.New(seed, netsim.Link{Delay: 120 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.1})
	peers := make([]peer, 3)
	for i := range peers {
		p := &peers[i]
		p.table, p.bot = newTable(t, len(peers), seed, Setup{Army: 15, Seconds: seconds}), NewBot(tandem.Player(i), seed)
		p.session, p.err = start(p, network.Endpoint(tandem.PeerID(i)))
		require.NoError(t, p.err)
	}
	for range 2 * seconds * Rate {
		network.Advance(time.Second / Rate)
		for i := range peers {
			p := &peers[i]
			p.err = p.session.Update(network.Now())
			if p.err != nil {
				continue
			}
			for _, command := range p.bot.Commands(p.World) {
				require.NoError(t, p.session.Submit(tandem.Player(i), command))
			}
		}
	}
	for i := range peers {
		p := &peers[i]
		require.ErrorIs(t, p.err, tandem.ErrEnded)
		require.NoError(t, p.session.Close())
		assert.Equal(t, peers[0].game.AppendState(nil), p.game.AppendState(nil))
		report, err := replay.Verify(&p.recording, New)
		require.NoError(t, err)
		assert.EqualValues(t, seconds*Rate-p.Clock, report.Frames)
	}
	assert.True(t, peers[0].Over())
	assert.NotEqualValues(t, Nobody, peers[0].Winner, "without commands it would be a draw")
	return peers[0].session.Stats()
}

func TestASkirmishPlaysUnderLockstep(t *testing.T) {
	stats := playOnline(t, func(p *peer, link tandem.Transport) (*session.Session, error) {
		return lockstep.New(p.game, lockstep.Config{Match: p.match, Transport: link, Record: &p.recording})
	})
	assert.Zero(t, stats.Rollbacks)
}

func TestASkirmishPlaysUnderRollback(t *testing.T) {
	stats := playOnline(t, func(p *peer, link tandem.Transport) (*session.Session, error) {
		return rollback.New(p.game, rollback.Config{Match: p.match, Transport: link, Delay: inputbuf.Fixed(0), Record: &p.recording})
	})
	assert.Positive(t, stats.Rollbacks)
}
