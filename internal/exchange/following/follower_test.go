package following_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/following"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

// spectator may ask peers 0 and 1.
type spectator struct {
	*parts.Set
	*following.Follower
}

func newSpectator() spectator {
	s := parts.New(parts.Setup{Role: lifecycle.Spectator, Local: 7, Seats: rig.Seats(2)})
	return spectator{s, following.New(following.Config{
		Local: s.Local, Rate: parts.Rate, Options: s.Options,
		Endpoint: s.Endpoint, Life: s.Life, Logs: s.Logs, Peers: s.Peers, Mail: s.Mail, Greeter: s.Greeter, Chain: s.Chain,
	})}
}

func (s spectator) hear(from tandem.PeerID, h wire.Hello) bool {
	h.Protocol, h.Run, h.Echo, h.Terms = wire.Protocol, parts.RunOf(from), h.Echo+s.Greeter.Run(), *s.Greeter.Terms()
	return s.OnHello(from, &h)
}

func (s spectator) follow(host tandem.PeerID) {
	s.hear(host, wire.Hello{})
	s.hear(host, wire.Hello{Settled: true})
	s.Life.Run()
}

func TestTheFirstHostToAnswerIsFollowed(t *testing.T) {
	s := newSpectator()
	s.Review()
	require.Len(t, slices.Concat(s.Hellos(0), s.Hellos(1)), 2)
	for _, c := range []struct {
		name  string
		from  tandem.PeerID
		hello wire.Hello
		host  tandem.PeerID
		start bool
	}{
		{"a stranger", 5, wire.Hello{}, tandem.NoPeer, false},
		{"an answer to an earlier run", 0, wire.Hello{Echo: 1}, tandem.NoPeer, false},
		{"the first", 1, wire.Hello{}, 1, false},
		{"the second", 0, wire.Hello{}, 1, false},
		{"a yes from the second", 0, wire.Hello{Settled: true}, 1, false},
		{"a no from the second", 0, wire.Hello{Refusal: wire.RefusedFull}, 1, false},
		{"a yes from the first", 1, wire.Hello{Settled: true}, 1, true},
		{"a late no from the first", 1, wire.Hello{Refusal: wire.RefusedFull}, 1, false},
	} {
		assert.Equal(t, c.start, s.hear(c.from, c.hello), c.name)
		assert.Equal(t, c.host, s.Peers.UpstreamID(), c.name)
	}
}

func TestAHostWithASnapshotMakesUsWait(t *testing.T) {
	s := newSpectator()
	s.hear(0, wire.Hello{})
	assert.False(t, s.hear(0, wire.Hello{Settled: true, UsesSnapshot: true}))
	assert.True(t, s.AwaitsSnapshot())
}

func TestHowASearchEnds(t *testing.T) {
	full := wire.Hello{Refusal: wire.RefusedFull}
	for _, c := range []struct {
		name   string
		before func(spectator)
		after  time.Duration
		want   error // nil if it leaves in good order
	}{
		{"nobody answers", func(spectator) {}, 10 * time.Second, tandem.ErrTimeout},
		{"one refuses", func(s spectator) { s.hear(0, full) }, time.Second, tandem.ErrRefused},
		{"all refuse", func(s spectator) { s.hear(0, full); s.hear(1, full) }, 0, tandem.ErrRefused},
		{"the host falls silent", func(s spectator) { s.follow(0); s.LoseHost(false) }, 10 * time.Second, tandem.ErrTimeout},
		{"the host says goodbye", func(s spectator) { s.follow(0); s.LoseHost(true) }, 10 * time.Second, nil},
	} {
		s := newSpectator()
		c.before(s)
		if c.after > 0 {
			s.Pass(c.after - 1)
			s.Review()
			require.False(t, s.Life.Err() != nil || s.Life.Leaving(), c.name)
			s.Pass(1)
		}
		s.Review()
		assert.ErrorIs(t, s.Life.Err(), c.want, c.name)
		assert.Equal(t, c.want == nil, s.Life.Leaving(), c.name)
	}
}

func TestANewHostIsAskedUnderANewRunForTheFramesAfterAllThatWeHold(t *testing.T) {
	s := newSpectator()
	s.follow(0)
	s.Write(1)
	run := s.Greeter.Run()
	s.LoseHost(false)
	s.Review()
	require.Empty(t, s.Hellos(1), "the frame has not run")
	s.Logs.Confirm()
	s.Review()
	h := s.Hellos(1)[0]
	assert.True(t, h.Run != run && h.Have == 1 && !h.UsesSnapshot, "%+v", h)
}

func TestAHostThatNeverSaysYesIsGivenUpWithOurRun(t *testing.T) {
	s := newSpectator()
	s.hear(0, wire.Hello{})
	run := s.Greeter.Run()
	s.Pass(2 * time.Second)
	s.Review()
	assert.Nil(t, s.Peers.Upstream())
	assert.NotEqual(t, run, s.Hellos(1)[0].Run)
}
