package traces

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// A maker writes a file's text. It uses integers only, to give the same bytes on
// every platform.
type maker func(*rand.Rand) []byte

var madeUp = map[string]maker{
	"pads/duel-a.csv":         makePads(2, 10373),
	"pads/duel-b.csv":         makePads(2, 9277),
	"pads/doubles.csv":        makePads(4, 8332),
	"orders/2v2.csv":          makeOrders(4, 1_117_000, 57, true),
	"orders/eight.csv":        makeOrders(8, 660_000, 23, false),
	"links/starlink.csv":      makeStarlink,
	"links/wifi-2ghz.csv":     makeWiFi,
	"maps/8room_000.map":      makeRooms,
	"maps/8room_000.map.scen": makeJourneys,
}

// makePads changes the digital pad on one frame in seven and the analog on one in three.
func makePads(players, frames int) maker {
	return func(random *rand.Rand) (csv []byte) {
		for player := range players {
			csv = fmt.Appendf(csv, "digital%d,analog%[1]d,", player)
		}
		pads := make([][padSize]byte, players)
		for range frames {
			csv[len(csv)-1] = '\n'
			for player := range pads {
				digital, analog := pads[player][:digitalSize], pads[player][digitalSize:]
				if random.IntN(7) == 0 {
					held := press(random, binary.LittleEndian.Uint16(digital))
					binary.LittleEndian.PutUint16(digital, held)
					binary.LittleEndian.PutUint16(analog, held&^0xF)
				}
				if random.IntN(11) < 3 {
					analog[2+random.IntN(2)] = byte(random.IntN(161) - 80)
				}
				csv = fmt.Appendf(csv, "%x,%x,", digital, analog)
			}
		}
		csv[len(csv)-1] = '\n'
		return csv
	}
}

// press moves the stick to another direction, or presses or releases a button.
func press(random *rand.Rand, held uint16) uint16 {
	directions := [...]uint16{0, 0, 0, 1, 1, 2, 2, 4, 8, 5, 6, 9, 10}
	buttons := [...]uint16{1 << 4, 1 << 5, 1 << 6, 1 << 8, 1 << 8, 1 << 9, 1 << 10, 1 << 11}
	if random.IntN(5) < 2 {
		if held > 0xF {
			return held & 0xF
		}
		return held | buttons[random.IntN(len(buttons))]
	}
	for {
		if next := held&^0xF | directions[random.IntN(len(directions))]; next != held {
			return next
		}
	}
}

// makeOrders gives orders of 27 bytes on average, with a tail to under 200.
func makeOrders(players, lengthMS, meanGapMS int, leave bool) maker {
	return func(random *rand.Rand) []byte {
		csv := []byte("ms,player,order\n")
		for ms := 700; ms < lengthMS; ms += random.IntN(2*meanGapMS + 1) {
			order := make([]byte, 3+random.IntN(38))
			if random.IntN(14) == 0 {
				order = make([]byte, 40+random.IntN(140))
			}
			for i := range order {
				if i%4 < 2 { // like small 32-bit ids
					order[i] = byte(random.Uint32())
				}
			}
			csv = fmt.Appendf(csv, "%d,%d,%x\n", ms, random.IntN(players), order)
		}
		for player := 0; leave && player < players; player++ {
			csv = fmt.Appendf(csv, "%d,%d,leave\n", lengthMS+100*player, player)
		}
		return csv
	}
}

// makeStarlink has a median of 76 ms, and loses 3% of its packets in 20 outages.
func makeStarlink(random *rand.Rand) []byte {
	csv := []byte("sent_ms,delay_ms\n")
	const rowsPerOutage = 512
	for stretch := range 20 {
		floor, outage := 58+random.IntN(17), 1+random.IntN(33)
		for row := range rowsPerOutage {
			csv = fmt.Appendf(csv, "%d,", (stretch*rowsPerOutage+row)*15)
			delay := floor + random.IntN(20)
			if random.IntN(70) == 0 {
				delay += random.IntN(100)
			}
			if row >= rowsPerOutage-outage {
				csv = append(csv, "lost\n"...)
			} else {
				csv = fmt.Appendf(csv, "%d\n", delay)
			}
		}
	}
	return csv
}

// makeWiFi has a median of 10 ms, and stalls of up to 934 ms that then drain.
func makeWiFi(random *rand.Rand) []byte {
	csv := []byte("sent_ms,delay_ms\n")
	stalledUntil := 0
	for ms := 0; ms < 390_000; ms += 12 {
		if random.IntN(6000) == 0 {
			stalledUntil = ms + 200 + random.IntN(717)
		} else if random.IntN(500) == 0 {
			stalledUntil = max(stalledUntil, ms+random.IntN(80))
		}
		csv = fmt.Appendf(csv, "%d,%d\n", ms, max(stalledUntil-ms, 0)+2+random.IntN(17))
	}
	return csv
}
