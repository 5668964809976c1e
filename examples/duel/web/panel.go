//go:build js && wasm

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/commentary"
	"github.com/tandem/tandem/examples/duel/rules"
	"github.com/tandem/tandem/p2p"
)

// panel turns what a Lobby knows into the status beside the arena.
type panel struct {
	page    *page
	lobby   *p2p.Lobby
	relayed bool

	phase     p2p.Phase
	result    *status         // of the last match, until another rival comes
	seats     []tandem.PeerID // of the match that runs or whose result is shown, or else of the next
	you       p2p.Member
	rival     *p2p.Member
	rivalName string      // also of one who has gone
	announced *p2p.Member // the rival of whom the log has told
}

// member is a row of the list.
type member struct {
	Fighter string // CYAN or PINK; empty without a seat
	Name    string
	You     bool
	Ready   bool
	Mark    string
	Link    string // the ping, and whether it is relayed
}

func (p *panel) update(phase p2p.Phase, match *bout) {
	members, progress := p.lobby.Members(), p.lobby.Progress()
	switch {
	case phase == p2p.PhasePlay:
		p.result, p.seats = nil, match.seats
	case phase == p2p.PhaseResults && p.phase != phase:
		p.result = new(ending(match, p.lobby.Err()))
	}
	p.phase = phase
	p.findPlayers(members)
	if phase != p2p.PhasePlay { // there the session tells, and one who has only lost the server plays on
		p.announceRival()
	}

	var s status
	switch {
	case phase == p2p.PhaseSearch:
		s = searching(progress, p.relayed)
	case phase == p2p.PhasePlay:
		s = playing
		if p.rival != nil && p.rival.Ready {
			s.Offer = p.rivalName + " is ready for a new match. Esc ends this one."
		}
	case p.result != nil:
		s = rematch(*p.result, p.you, p.rival, p.rivalName)
	default:
		s = gathering(p.you, p.rival, p.rivalName)
	}
	if phase != p2p.PhaseSearch && phase != p2p.PhasePlay && p.relayed && !slices.ContainsFunc(members, isRelay) {
		s.lackRelay()
	}
	s.Reconnecting = progress.Reconnecting
	for _, m := range members {
		if !isRelay(m) {
			s.Members = append(s.Members, p.row(m))
		}
	}
	p.page.report(s)
}

func (p *panel) findPlayers(members []p2p.Member) {
	dealt := slices.Repeat([]tandem.PeerID{tandem.NoPeer}, rules.Players)
	p.rival = nil
	for _, m := range members {
		if m.Role != p2p.Playing {
			continue
		}
		if m.Seat >= 0 && int(m.Seat) < len(dealt) {
			dealt[m.Seat] = m.Peer
		}
		if m.Local {
			p.you = m
		} else {
			p.rival = &m
		}
	}
	if p.rival != nil && !slices.Contains(p.seats, p.rival.Peer) {
		p.result = nil
	}
	if p.result == nil && p.phase != p2p.PhasePlay {
		p.seats = dealt
	}
	if p.rival != nil {
		p.rivalName = cmp.Or(p.rival.Name, p.fighter(p.rival.Peer), "A rival")
	}
}

func (p *panel) announceRival() {
	if p.announced != nil && (p.rival == nil || p.rival.Peer != p.announced.Peer) {
		p.page.notify(p.announced.Name + " has left the room.")
		p.announced = nil
	}
	if p.announced == nil && p.rival != nil {
		p.page.notify(p.rivalName + " is in the room.")
		p.announced = &p2p.Member{Peer: p.rival.Peer, Profile: p2p.Profile{Name: p.rivalName}}
	}
}

func (p *panel) ownSeat() tandem.Player {
	return tandem.Player(max(0, slices.Index(p.seats, p.you.Peer)))
}

func (p *panel) fighter(peer tandem.PeerID) string {
	if seat := slices.Index(p.seats, peer); seat >= 0 && seat < len(commentary.Names) {
		return commentary.Names[seat]
	}
	return ""
}

func (p *panel) sender(message p2p.Message) member {
	return p.row(p2p.Member{Peer: message.From, Profile: p2p.Profile{Name: message.Name}})
}

func (p *panel) row(m p2p.Member) member {
	row := member{Fighter: p.fighter(m.Peer), Name: m.Name, You: m.Local, Ready: m.Ready}
	if row.Fighter == "" {
		row.Name = cmp.Or(row.Name, "Guest")
	}
	switch {
	case m.Role == p2p.Watching:
		row.Mark = "watching"
	case m.Away && p.phase != p2p.PhasePlay:
		row.Mark = "reconnecting"
	case m.Ready:
		row.Mark = "✓ ready"
	case p.phase == p2p.PhasePlay:
	case m.Declined && p.result != nil:
		row.Mark = "declined"
	default:
		row.Mark = "not ready"
	}
	var link []string
	if m.RoundTrip > 0 && p.phase != p2p.PhasePlay { // in a match it is stale, and the figures have the session's
		link = append(link, fmt.Sprintf("%d ms", max(1, m.RoundTrip.Milliseconds())))
	}
	if m.Relayed {
		link = append(link, "relayed")
	}
	row.Link = strings.Join(link, ", ")
	return row
}

func isRelay(m p2p.Member) bool { return m.Role == p2p.Relaying }
