package replayfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"

	"github.com/tandem/tandem"
)

const (
	maxText        = 1024 // bytes of an event's text; the writer cuts off the rest
	maxDifferences = 256  // likewise
	sampleFigures  = 7
	durationUnit   = 100 * time.Microsecond
	lossUnits      = 1000
	// No Snappy element yields more than 64 bytes from 3.
	maxSnappyRatio = 22
)

// An event's flags. Readers ignore those that they do not know.
const (
	hasReport = 1 << iota
	hasError
	isApproximate // of the report; no bytes follow for it
)

func (e *encoder) seats(seats []tandem.PeerID) {
	for _, peer := range seats {
		e.u16(uint16(peer))
	}
}

func (d *decoder) peer() tandem.PeerID { return tandem.PeerID(d.u16()) }

func (d *decoder) seats(dst []tandem.PeerID, players int) []tandem.PeerID {
	for range players {
		dst = append(dst, d.peer())
	}
	return dst
}

func (d *decoder) frame() tandem.Frame { return tandem.Frame(d.uvarint("frame", maxFrame)) }

func (e *encoder) header(h Header) {
	e.text(h.Match.Game)
	e.text(h.Match.Version)
	e.u64(h.Match.Seed)
	e.count(h.Match.Rate)
	e.count(len(h.Match.Seats))
	e.seats(h.Match.Seats)
	e.blob(h.Match.Setup)
	e.text(h.Mode)
	e.blob(h.Params)
	e.count(h.HashEvery)
	e.u16(uint16(h.Recorder))
}

func (d *decoder) header() (h Header) {
	h.Match.Game = d.text("length of the game's name", tandem.MaxName)
	h.Match.Version = d.text("length of the game's version", tandem.MaxName)
	h.Match.Seed = d.u64()
	h.Match.Rate = d.count("rate", tandem.MaxRate)
	h.Match.Seats = d.seats(nil, d.count("number of players", tandem.MaxPlayers))
	h.Match.Setup = append([]byte(nil), d.blob("size of the setup", tandem.MaxSetup)...)
	h.Mode = d.text("length of the mode's name", tandem.MaxName)
	h.Params = append([]byte(nil), d.blob("size of the mode's parameters", tandem.MaxSetup)...)
	h.HashEvery = d.count("hash interval", math.MaxInt32)
	h.Recorder = d.peer()
	if err := h.validate(); err != nil {
		d.fail(err)
	}
	return h
}

// keyframeHead is all of a keyframe but its state.
func (e *encoder) keyframeHead(k Keyframe) {
	e.uvarint(uint64(k.Frame))
	e.u64(k.Chain)
	e.seats(k.Seats)
	paused := 0
	if k.Paused {
		paused = 1
	}
	e.count(paused)
}

func (d *decoder) keyframeHead(k *Keyframe, players int) {
	k.Frame = d.frame()
	k.Chain = d.u64()
	k.Seats = d.seats(k.Seats[:0], players)
	k.Paused = d.count("pause flag", 1) == 1
}

// state compresses straight into the buffer, and must come last in its record.
func (e *encoder) state(state []byte) {
	buf := slices.Grow(e.buf, s2.MaxEncodedLen(len(state))+sumSize)
	packed := s2.EncodeSnappy(buf[len(buf):cap(buf)], state)
	e.set(buf[:len(buf)+len(packed)])
}

func (d *decoder) state(dst []byte) []byte { return d.unpack(dst, tandem.MaxState) }

func (d *decoder) unpack(dst []byte, limit int) []byte {
	packed := d.raw(d.bytesLeft())
	claim := newDecoder(packed)
	size := claim.count("size of a state", min(limit, maxSnappyRatio*len(packed)))
	if claim.err != nil {
		d.fail(claim.err)
		return dst
	}
	state, err := snappy.DecodeStrict(slices.Grow(dst[:0], size)[:size], packed)
	if err != nil {
		d.fail(fmt.Errorf("unpacking a state: %w", err))
	}
	return state
}

func (e *encoder) shortText(s string) { e.text(s[:min(len(s), maxText)]) }
func (d *decoder) shortText() string  { return d.text("length of a text", maxText) }

func (e *encoder) event(event tandem.Event) {
	e.count(int(event.Kind))
	e.varint(int64(event.Frame))
	e.u16(uint16(event.Peer))
	e.varint(int64(event.Player))
	e.count(int(event.Reason))
	flags := 0
	if event.Report != nil {
		flags |= hasReport
		if event.Report.Approximate {
			flags |= isApproximate
		}
	}
	if event.Err != nil {
		flags |= hasError
	}
	e.count(flags)
	if report := event.Report; report != nil {
		e.varint(int64(report.Frame))
		e.varint(int64(report.Compared))
		e.u16(uint16(report.Peer))
		e.u16(uint16(report.Odd))
		kept := report.Differences[:min(len(report.Differences), maxDifferences)]
		e.count(len(kept))
		for _, difference := range kept {
			e.shortText(difference.Path)
			e.shortText(difference.Local)
			e.shortText(difference.Remote)
		}
	}
	if event.Err != nil {
		e.shortText(event.Err.Error())
	}
}

func (d *decoder) event() (event tandem.Event) {
	event.Kind = tandem.EventKind(d.count("kind of event", math.MaxUint8))
	event.Frame = tandem.Frame(d.varint("event's frame"))
	event.Peer = d.peer()
	player := d.varint("event's player")
	if player != int64(int32(player)) {
		d.fail(fmt.Errorf("there is no player %d", player))
	}
	event.Player = tandem.Player(player)
	event.Reason = tandem.Reason(d.count("reason", math.MaxUint8))
	flags := d.count("event's flags", math.MaxUint8)
	if flags&hasReport != 0 {
		report := &tandem.DesyncReport{
			Frame:    tandem.Frame(d.varint("desync's frame")),
			Compared: tandem.Frame(d.varint("compared frame")),
			Peer:     d.peer(),
			Odd:      d.peer(),

			Approximate: flags&isApproximate != 0,
		}
		for range d.count("number of differences", maxDifferences) {
			report.Differences = append(report.Differences,
				tandem.Difference{Path: d.shortText(), Local: d.shortText(), Remote: d.shortText()})
		}
		event.Report = report
	}
	if flags&hasError != 0 {
		event.Err = errors.New(d.shortText())
	}
	return event
}

// network is the body of a record with one sample.
func (e *encoder) network(s Sample) {
	e.count(sampleFigures)
	e.varint(int64(s.Frame))
	var loss int64
	if s.Loss > 0 { // false for NaN too
		loss = int64(math.Round(min(s.Loss, 1) * lossUnits))
	}
	for _, figure := range [sampleFigures]int64{
		int64(s.RoundTrip.Round(durationUnit) / durationUnit), int64(s.Jitter.Round(durationUnit) / durationUnit),
		loss, int64(s.Delay), int64(s.RollbackDepth), int64(s.Stalls), int64(s.BytesPerSecond),
	} {
		e.uvarint(uint64(min(max(figure, 0), math.MaxInt32)))
	}
}

// sample reads the one after previous. Figures beyond those it knows are skipped.
func (d *decoder) sample(previous Sample, figures int) Sample {
	frame := previous.Frame + tandem.Frame(d.varint("sample's frame"))
	var known [sampleFigures]int
	for i := range figures {
		if figure := d.count("network figure", math.MaxInt32); i < len(known) {
			known[i] = figure
		}
	}
	return Sample{
		Frame:     frame,
		RoundTrip: time.Duration(known[0]) * durationUnit, Jitter: time.Duration(known[1]) * durationUnit,
		Loss:  float64(min(known[2], lossUnits)) / lossUnits,
		Delay: known[3], RollbackDepth: known[4], Stalls: known[5], BytesPerSecond: known[6],
	}
}
