package local

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/agenda"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/wire"
)

// EnqueueAt queues a copy of a command for the entry of frame f, in which it must fit.
func (s *Sampler) EnqueueAt(p tandem.Player, f tandem.Frame, command []byte) error {
	if err := cmp.Or(s.Plays(p), agenda.CheckFrame(f)); err != nil {
		return err
	}
	q := &s.queues[slices.Index(s.self.Seats(), p)]
	if f == q.reserved && f > 0 {
		return fmt.Errorf("%w: frame %d is kept for a large command, which has waited behind chosen ones", tandem.ErrBusy, f)
	}
	chosen := &q.chosen
	count, size := chosen.On(f)
	if err := limit.Within("size of a frame's chosen commands, with 11 bytes for each,", size+len(command)+(count+1)*wire.ChosenOverhead, 0, wire.MaxInline); err != nil {
		return err
	}
	err := chosen.Add(f, slices.Clone(command))
	if err == nil {
		s.chosen++
	}
	return err
}

// displace notes that chosen commands left no room for the next other one in the entry of frame f.
func (q *queue) displace(f tandem.Frame) {
	const patience = 8
	if q.displaced++; q.displaced < patience || q.reserved > f {
		return
	}
	for q.reserved = f + 1; ; q.reserved++ {
		if count, _ := q.chosen.On(q.reserved); count == 0 {
			return
		}
	}
}

// takeChosen returns the list of a seat's commands that chose the next entry's frame, and
// refuses those that chose an earlier one.
func (s *Sampler) takeChosen(p tandem.Player, q *queue) []byte {
	s.list = s.list[:0]
	for _, command := range q.chosen.Take(s.next) {
		if s.chosen--; command.Frame == s.next {
			s.list = wire.AppendChosen(s.list, command.Frame, command.Data)
		} else {
			s.refuse(p, command.Frame, tandem.ErrTooLate)
		}
	}
	return s.list
}

// refuseChosen is for when no more entries will be written.
func (s *Sampler) refuseChosen() {
	for i, p := range s.Seats() {
		for _, command := range s.queues[i].chosen.Take(wire.MaxFrame) {
			s.refuse(p, command.Frame, tandem.ErrEnded)
		}
	}
	s.chosen = 0
}

// RefuseUnplayed is for the session's end, when no more frames will be confirmed.
func (s *Sampler) RefuseUnplayed() {
	for _, p := range s.Seats() {
		s.unconfirmedLists(p, func(list []byte) {
			for _, f := range wire.MissedOn(list, -1) {
				s.refuse(p, f, tandem.ErrEnded)
			}
		})
	}
	s.refuseChosen()
}

func (s *Sampler) refuse(p tandem.Player, f tandem.Frame, cause error) {
	s.cfg.Emit(tandem.Event{Kind: tandem.CommandRefused, Frame: f, Peer: tandem.NoPeer, Player: p, Err: cause})
}
