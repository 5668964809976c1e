package desync_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

const frames = 20

// peer is a detector of peer 0, with a mailbox in place of a network.
type peer struct {
	*parts.Set
	*desync.Detector
	told    map[tandem.PeerID][]wire.Message
	replies []wire.Message
}

func (p *peer) Tell(to *agree.Member, m wire.Message) {
	p.told[to.Peer()] = append(p.told[to.Peer()], m)
}
func (p *peer) TellUpstream(wire.Message) { panic("there is none") }
func (p *peer) UpstreamID() tandem.PeerID { return tandem.NoPeer }
func (p *peer) AdvancedAt() time.Duration { return 0 }
func (p *peer) Reachable() bool           { return true }
func (p *peer) Reply(m wire.Message)      { p.replies = append(p.replies, m) }

// newPeer has confirmed frames, after each of which the state is its number.
func newPeer(players int) *peer {
	p := &peer{Set: parts.Running(parts.Setup{Seats: rig.Seats(players)}), told: map[tandem.PeerID][]wire.Message{}}
	p.Detector = desync.New(desync.Config{
		Rate: parts.Rate, HashEvery: 1, DropAfter: parts.DropAfter, Repair: true,
		Differences: func(own, theirs []byte) []tandem.Difference {
			return []tandem.Difference{{Local: fmt.Sprintf("%v", own), Remote: fmt.Sprintf("%v", theirs)}}
		},
		Time: &p.Endpoint.Uptime, Life: p.Life, Logs: p.Logs, Members: p.Members, Chain: p.Chain, Journal: p.Journal, Mail: p,
	})
	p.confirm(frames)
	return p
}

func (p *peer) confirm(count int) {
	p.Write(count)
	for range count {
		state := []byte{byte(p.Logs.Confirmed())}
		p.Logs.Confirm()
		p.Chain.Fold(state)
		p.Chain.Mark(p.Logs.Confirmed())
		p.Keep(state)
	}
}

// showWrongHash has a member's packet differ from our last hash.
func (p *peer) showWrongHash(from tandem.PeerID) {
	hash := p.Hash(frames)
	hash.Hash++
	p.OnHash(p.Members.At(from), new(desync.Track), hash)
}

// answer replies to our first question with a chain that is off by some amount from frame 7 on.
func (p *peer) answer(t *testing.T, from tandem.PeerID, off uint64) {
	question := p.told[from][0]
	marks, err := wire.ParseMarks(question.Body)
	require.NoError(t, err)
	for i := range marks {
		if marks[i].At > 7 {
			marks[i].Chain += off
		}
	}
	require.True(t, p.OnAnswer(p.Members.At(from), &wire.Message{Number: question.Number, Body: wire.AppendMarks(nil, marks)}))
}

func TestTheMajoritySaysWhoIsOdd(t *testing.T) {
	const nobody = tandem.NoPeer
	for _, c := range []struct {
		name string
		off  []uint64 // of peers 1, 2 and so on
		odd  tandem.PeerID
	}{
		{"one against one", []uint64{1}, nobody},
		{"another against two", []uint64{1, 0}, 1},
		{"we against two", []uint64{1, 1}, 0},
		{"three chains", []uint64{1, 2}, nobody},
		{"two against two", []uint64{1, 1, 0}, nobody},
		{"two others against three", []uint64{1, 1, 0, 0}, nobody},
		{"we and another against three", []uint64{1, 1, 1, 0}, 0},
	} {
		p := newPeer(1 + len(c.off))
		p.showWrongHash(1)
		for i, off := range c.off {
			require.Empty(t, p.Kinds(), c.name)
			p.answer(t, tandem.PeerID(1+i), off)
		}
		require.Equal(t, []tandem.EventKind{tandem.Desync}, p.Kinds(), c.name)
		assert.Equal(t, &tandem.DesyncReport{Frame: 7, Compared: 7, Peer: 1, Odd: c.odd}, p.Journal.Events()[0].Report, c.name)
		assert.Equal(t, c.odd == 0, p.Odd(), c.name)
		assert.Equal(t, c.odd != 0, p.Hash(frames).Valid, c.name)
	}
}

func TestOneInquiryIsOpenAtATimeAndADesyncIsReportedOnce(t *testing.T) {
	p := newPeer(3)
	p.showWrongHash(1)
	p.showWrongHash(2)
	require.Len(t, p.told[2], 1)
	p.answer(t, 1, 1)
	p.answer(t, 2, 0)
	p.showWrongHash(1)
	assert.Len(t, p.told[2], 1)
}

func TestAnInquiryEndsWithoutAnAnswerAtItsDeadline(t *testing.T) {
	p := newPeer(2)
	p.showWrongHash(1)
	p.Pass(2*parts.DropAfter - 1)
	p.Review(0)
	require.Empty(t, p.Kinds())
	p.Pass(1)
	p.Review(0)
	require.Len(t, p.Kinds(), 1)
	assert.EqualValues(t, frames-1, p.Journal.Events()[0].Frame)
}

func TestAHashOrAQuestionWaitsForItsFrame(t *testing.T) {
	p := newPeer(2)
	m, track := p.Members.At(1), new(desync.Track)
	ahead := newPeer(2)
	ahead.confirm(1)
	chain, _ := ahead.Chain.At(frames + 1)
	marks := wire.AppendMarks(nil, []wire.Mark{{At: frames + 1, Chain: chain}})
	p.OnHash(m, track, ahead.Hash(frames+1))
	require.True(t, p.OnQuestion(p, m, &wire.Message{Number: 9, Body: marks}))

	for _, confirmed := range []bool{false, true} {
		p.Recheck(m, track)
		p.AnswerQuestions()
		assert.Equal(t, !confirmed, track.Waiting())
		assert.Equal(t, !confirmed, p.Busy())
		p.confirm(1)
	}
	assert.EqualValues(t, frames+1, p.Agreed(m, track))
	assert.Equal(t, []wire.Message{{Topic: wire.TopicMarks, Number: 9, Body: marks}}, p.replies)
}

func TestAStateIsKeptUntilAllAgreeAndHandedOutSparingly(t *testing.T) {
	p := newPeer(2)
	p.Review(10)
	for _, c := range []struct {
		name  string
		after time.Duration
		at    tandem.Frame
		given bool
	}{
		{"one that all agreed on", 0, 9, false},
		{"a later one", time.Second, 10, true},
		{"too soon again", time.Second - 1, 10, false},
	} {
		p.Pass(c.after)
		p.replies = nil
		require.True(t, p.OnAskState(p, p.Members.At(1), &wire.Message{Body: wire.AppendMarks(nil, []wire.Mark{{At: c.at}})}))
		assert.Equal(t, c.given, p.replies[0].Body != nil, c.name)
	}
}

func TestTheOddPeerGetsEvidenceAndARepairFromItsWitnessAlone(t *testing.T) {
	p := newPeer(3)
	p.showWrongHash(1)
	p.answer(t, 1, 1)
	p.answer(t, 2, 1)
	witness, other := p.Members.At(1), p.Members.At(2)

	state := &wire.Message{Number: 8, Body: wire.Pack([]byte{99})}
	assert.False(t, p.OnState(other, state))
	require.True(t, p.OnState(witness, state))
	assert.Equal(t, []tandem.Difference{{Local: "[7]", Remote: "[99]"}}, p.Journal.Events()[1].Report.Differences)

	snapshot := p.Logs.Snapshot()
	snapshot.Frame, snapshot.Packed = frames+1, wire.Pack([]byte{42})
	assert.False(t, p.OnSnapshot(other, snapshot.Append(nil)))
	require.True(t, p.OnSnapshot(witness, snapshot.Append(nil)))
	require.Nil(t, p.TakeRepair(), "its frame is not confirmed")
	p.confirm(1)
	assert.Equal(t, []byte{42}, p.TakeRepair().State)
	p.Repaired()
	assert.False(t, p.Odd())
	assert.Equal(t, wire.Message{Topic: wire.TopicRepaired, Number: frames + 2}, p.told[2][1])
}

func TestAChainRemembersItsLastFramesWhenItGrows(t *testing.T) {
	var chain desync.Chain
	chain.Open(100, 0, 4)
	for at := tandem.Frame(101); at <= 112; at++ {
		if at == 111 {
			chain.Reserve(16)
		}
		chain.Replace(uint64(at))
		chain.Mark(at)
	}
	for at, known := range map[tandem.Frame]bool{106: false, 107: true, 110: true, 112: true, 113: false} {
		value, ok := chain.At(at)
		assert.Equal(t, known, ok, at)
		assert.True(t, !ok || value == uint64(at), at)
	}
}

func TestAnAnswerToAnotherInquiryIsIgnored(t *testing.T) {
	p := newPeer(2)
	p.showWrongHash(1)
	p.told[1][0].Number++
	p.answer(t, 1, 1)
	assert.Empty(t, p.Kinds())
}

// asker is one of many places, whose replies all go to one peer.
type asker struct {
	*peer
	place int
}

func TestOnlySoManyQuestionsWait(t *testing.T) {
	p := newPeer(2)
	for place := range 1000 {
		p.OnQuestion(asker{p, place}, nil, &wire.Message{Body: wire.AppendMarks(nil, []wire.Mark{{At: 1}})})
	}
	p.Review(lifecycle.NoLimit) // a follower is told only what the others bear out
	p.AnswerQuestions()
	assert.Len(t, p.replies, 2*tandem.MaxPlayers)
}

func TestAPrunedMemberIsForgotten(t *testing.T) {
	p := newPeer(2)
	p.showWrongHash(1)
	p.answer(t, 1, 1)
	m, track := p.Members.At(1), new(desync.Track)
	p.Review(0)
	require.Equal(t, lifecycle.NoLimit, p.Agreed(m, track), "it has diverged")
	p.Members.Open() // replaces them all
	p.Review(0)
	assert.Zero(t, p.Agreed(m, track))
}
