// Package journal collects what one Update has to tell the game.
package journal

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record"
)

// Counter knows the present frame.
type Counter interface{ Frame() tandem.Frame }

// Journal holds the events and effects of one Update. Once there is a recording, it
// gets each event that is emitted, in the game's order.
type Journal struct {
	recorder *record.Recorder
	present  Counter
	events   []tandem.Event
	effects  []tandem.EffectEvent
}

// New returns a journal that also writes to recorder. Call CountWith before Notify.
func New(recorder *record.Recorder) *Journal { return &Journal{recorder: recorder} }

// CountWith says where Notify learns the present frame.
func (j *Journal) CountWith(present Counter) { j.present = present }

// Frame is the present frame.
func (j *Journal) Frame() tandem.Frame { return j.present.Frame() }

// Clear begins an Update.
func (j *Journal) Clear() { j.events, j.effects = j.events[:0], j.effects[:0] }

// Emit adds an event.
func (j *Journal) Emit(event tandem.Event) {
	j.events = append(j.events, event)
	j.recorder.Event(event)
}

// Notify adds an event about a peer, on the present frame.
func (j *Journal) Notify(kind tandem.EventKind, peer tandem.PeerID) {
	j.Emit(tandem.Event{Kind: kind, Frame: j.Frame(), Peer: peer})
}

// Effect adds news of an effect.
func (j *Journal) Effect(news tandem.EffectEvent) { j.effects = append(j.effects, news) }

// CheckRecording adds a RecordingFailed event on frame f, the first time that it has.
func (j *Journal) CheckRecording(f tandem.Frame) { j.recorder.ReportFailure(&j.events, f) }

// Events are those since Clear.
func (j *Journal) Events() []tandem.Event { return j.events }

// Effects are those since Clear.
func (j *Journal) Effects() []tandem.EffectEvent { return j.effects }
