package geom

// maxAxisBits tells apart middles that are 1/16 apart, however far others lie.
const maxAxisBits = 20

// hilbert returns how far along a Hilbert curve a point lies, in a square with an even number of
// bits to a side.
func hilbert(x, y uint32, axisBits int) (distance uint64) {
	var turn uint8
	for shift := axisBits - 2; shift >= 0; shift -= 2 {
		next := hilbertSteps[turn<<4|uint8(x>>(shift&31)&3<<2|y>>(shift&31)&3)]
		distance, turn = distance<<4|uint64(next&15), next>>4
	}
	return distance
}

// hilbertSteps maps how the curve is turned and two bits of each coordinate to how it is turned
// within that square, and four bits of the distance.
var hilbertSteps = func() (steps [256]uint8) {
	const swapped, flipped = 1, 2
	for i := range uint8(64) {
		turn, distance := i>>4, uint8(0)
		for _, bit := range [...]uint8{1, 0} {
			x, y := i>>(2+bit)&1^turn>>1, i>>bit&1^turn>>1
			if turn&swapped != 0 {
				x, y = y, x
			}
			if distance = distance<<2 | 3*x ^ y; y == 0 {
				turn ^= swapped | x*flipped
			}
		}
		steps[i] = turn<<4 | distance
	}
	return steps
}()

// sortKeys sorts keys by the bits from low up to high, in linear time.
func (p *BroadPhase) sortKeys(low, high int) {
	p.spare = resize(p.spare, len(p.keys))
	if cap(p.spare) < cap(p.keys) { // they change places
		p.spare = make([]uint64, len(p.keys), cap(p.keys))
	}
	for shift := low; shift < high && len(p.keys) > 1; shift += 8 {
		var starts [256]int32
		for _, key := range p.keys {
			starts[uint8(key>>(shift&63))]++
		}
		var total int32
		for digit, count := range starts {
			starts[digit], total = total, total+count
		}
		for _, key := range p.keys {
			start := &starts[uint8(key>>(shift&63))]
			p.spare[*start] = key
			*start++
		}
		p.keys, p.spare = p.spare, p.keys
	}
}
