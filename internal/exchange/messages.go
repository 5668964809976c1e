package exchange

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/deadline"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/relaying"
	"github.com/tandem/tandem/internal/wire"
)

// onMessage hands a message from a link's stream to the part that it is for.
func (e *Engine) onMessage(p *peers.Peer, m *wire.Message) bool {
	role := e.life.Role()
	switch {
	case p.Kind() == peers.Returning:
		return e.rebuilder.OnMessage(p, m)
	case m.Topic == wire.TopicBatch:
		return e.feed.OnBatch(p, m)
	case m.Topic == wire.TopicReady:
		p.OnReady(e.endpoint.Now())
		return true
	case role == lifecycle.Relay && m.Topic == wire.TopicKick:
		return p.Kind() == peers.Member && e.warden.OnMessage(p.Member(), m)
	case role == lifecycle.Relay:
		e.scribe.OnMessage(p.Member(), m)
		return e.relay.OnMessage(p, m)
	}

	// sender is nil for a follower, a follower's host, and the relay itself.
	back, sender, upstream := e.mail.Return(p, m.OtherEnd), p.Member(), p.Kind() == peers.Upstream
	viaRelay := upstream && p.ID() == e.greeter.Terms().Relay
	if viaRelay {
		sender = e.members.At(m.OtherEnd)
	} else if m.OtherEnd != tandem.NoPeer {
		return false
	}
	switch m.Topic {
	case wire.TopicAskMarks:
		return e.detector.OnQuestion(back, sender, m)
	case wire.TopicMarks:
		return (sender != nil || upstream) && e.detector.OnAnswer(sender, m)
	case wire.TopicAskState:
		return sender != nil && e.detector.OnAskState(back, sender, m)
	case wire.TopicState:
		return sender != nil && e.detector.OnState(sender, m)
	case wire.TopicRepaired:
		return sender != nil && e.detector.OnRepaired(sender, m)
	case wire.TopicVote:
		return sender != nil && e.warden.OnMessage(sender, m)
	case wire.TopicRival:
		allowed := sender != nil || upstream && !viaRelay
		if allowed {
			e.judge.OnRival(m)
		}
		return allowed
	case wire.TopicAskSnapshot:
		allowed := role == lifecycle.Player && (sender != nil || viaRelay)
		if allowed {
			e.host.Order(back, tandem.Frame(min(m.Number, uint64(e.logs.Confirmed()))))
		}
		return allowed
	case wire.TopicSnapshot:
		if upstream && role.Follows() && e.follower.AwaitsSnapshot() {
			return e.onFirstSnapshot(p, m.Body)
		}
		return sender != nil && e.detector.OnSnapshot(sender, m.Body)
	}
	return viaRelay && m.OtherEnd == tandem.NoPeer && e.onRelayMessage(m)
}

// onRelayMessage handles what a relay itself says.
func (e *Engine) onRelayMessage(m *wire.Message) bool {
	switch m.Topic {
	case wire.TopicBatchHeld:
		return e.feed.OnBatchHeld(m)
	case wire.TopicAdmit:
		join, err := wire.ParseJoin(m.Body)
		if err == nil {
			e.sampler.Propose(join)
		}
		return err == nil
	case wire.TopicStandIns:
		return deadline.TakeStandIns(e.standIns, m)
	case wire.TopicOwners:
		return relaying.TakeOwners(m, e.logs)
	case wire.TopicAskAccount:
		if e.life.Role() == lifecycle.Player {
			e.caller.Testify(e.mail.Return(e.peers.Upstream(), tandem.NoPeer), m)
		}
		return e.life.Role() == lifecycle.Player
	case wire.TopicNews:
		if relay := e.peers.Upstream(); m.Seat == relaying.Reassurance {
			relay.NoteAdvance(e.endpoint.Now())
		}
		relaying.TakeNews(m, e.members, e.peers, e.journal)
		return true
	}
	return false
}

// onFirstSnapshot starts a follower in the middle of a match.
func (e *Engine) onFirstSnapshot(host *peers.Peer, body []byte) bool {
	snapshot, state, err := e.logs.ReadSnapshot(body)
	if err == nil {
		err = e.runner.LoadFirst(snapshot, state)
	}
	if err != nil {
		e.life.Fail(fmt.Errorf("the snapshot from peer %d: %w", host.ID(), err))
		return false
	}
	e.follower.GotSnapshot()
	e.open(snapshot)
	host.Hashes.Skip(snapshot.Frame)
	e.mode.Restart()
	e.runner.StartRecording(state, false)
	e.start()
	return true
}
