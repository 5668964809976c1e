// Gentables writes the tables of package fixed, in Go and in C. Run it from that
// package's directory. It computes with math/big alone, so its output is the
// same on every machine.
package main

import (
	"fmt"
	"log"
	"math/big"
	"os"
)

func main() {
	files, err := sources()
	if err != nil {
		log.Fatal(err)
	}
	for path, code := range files {
		if err := os.WriteFile(path, code, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// sources returns each generated file by its path from package fixed.
func sources() (map[string][]byte, error) {
	constants, tables := computeConstants(), computeTables()
	goCode, err := goSource(constants, tables)
	return map[string][]byte{
		"tables.go":                           goCode,
		"../bindings/c/tandem_fixed_tables.h": cSource(constants, tables),
	}, err
}

var (
	one   = number(1)
	pi    = mul(number(4), atan(one))
	twoPi = add(pi, pi)
	ln2   = ln(number(2))
)

type constant struct {
	name, meaning string
	value         *big.Int
}

func computeConstants() (constants []constant) {
	define := func(name string, x *big.Float, fracBits int, meaning string) {
		constants = append(constants, constant{fmt.Sprint(name, "Q", fracBits), meaning, scaled(x, fracBits)})
	}
	define("halfPi", div(pi, number(2)), 48, "π/2")
	define("turnsPerRadian", div(one, twoPi), 80, "1/2π")
	define("sineNodeGap", div(twoPi, number(512)), 60, "2π/512")
	define("ln2", ln2, 58, "ln 2")
	define("log2E", div(one, ln2), 42, "1/ln 2")
	define("log2E", div(one, ln2), 62, "1/ln 2")
	term := one
	for n := 1; n <= 4; n++ {
		term = div(mul(term, ln2), number(n))
		define(fmt.Sprint("exp2Term", n), term, 64, fmt.Sprintf("(ln 2)^%d/%d!", n, n))
	}
	return constants
}

type table struct {
	name, element, meaning string
	perLine                int
	entries                []entry
}

// entry is one number, or the fields of a struct.
type entry []*big.Int

func computeTables() (tables []table) {
	define := func(name, element, meaning string, size, perLine int, at func(i int) entry) {
		entries := make([]entry, size)
		for i := range entries {
			entries[i] = at(i)
		}
		tables = append(tables, table{name, element, meaning, perLine, entries})
	}
	define("sineArcs", "sineArc", "covers the turns from i/256 to (i+1)/256", 256, 2, sineArc)
	define("sineTable", "int64", "is sin(2πi/512) in Q62", 512, 5, func(i int) entry {
		return entry{scaled(sin(mul(twoPi, ratio(i, 512))), 62)}
	})
	define("atanTable", "atanNode", "is the Taylor series of atan at i/128", 129, 2, func(i int) entry {
		x := ratio(i, 128)
		slope := div(one, add(one, mul(x, x)))
		bend := mul(x, mul(slope, slope))
		return entry{scaled(atan(x), 48), scaled(slope, 30), scaled(bend, 30)}
	})
	define("exp2Table", "uint64", "is 2^(i/256) in Q62", 256, 5, func(i int) entry {
		return entry{scaled(exp(mul(ln2, ratio(i, 256))), 62)}
	})
	define("logTable", "logNode", "serves mantissas from 1+i/256", 256, 3, func(i int) entry {
		// Rounding up keeps mantissa × reciprocal at or above 1.
		node := int64(256 + i)
		reciprocal := (1<<39 + node - 1) / node
		logarithm := ln(div(newFloat().SetInt64(1<<31), newFloat().SetInt64(reciprocal)))
		return entry{big.NewInt(reciprocal), scaled(logarithm, 58)}
	})
	return tables
}

const sineStepBits = 19

// sineArc fits a quadratic to the sine over arc i of 256.
func sineArc(i int) entry {
	reach := div(pi, number(256)) // from the arc's middle to either end
	middle := mul(reach, number(2*i+1))
	sine, cosine := sin(middle), sin(add(middle, div(pi, number(2))))

	// Round the coefficients for t, the signed count of half steps from the middle
	// of the arc to the middle of a step. Mirrored arcs then round alike. The slope
	// absorbs most of the cubic term, as in a Chebyshev series.
	slope := mul(cosine, add(one, div(mul(reach, reach), number(-8))))
	a := scaled(sine, 62).Int64()
	b := scaled(mul(slope, reach), 62-sineStepBits).Int64()
	c := scaled(mul(sine, div(mul(reach, reach), number(-2))), 62-2*sineStepBits).Int64()
	if (a+b+c)%2 == 0 {
		a += int64(sine.Sign()) // t is odd, so now every value is, and none is a tie
	}

	// Substitute t = 2·step + first, which is exact.
	const first, halfULP = 1 - 1<<sineStepBits, 1 << 45
	return entry{big.NewInt(a + first*(b+first*c) + halfULP), big.NewInt(2*b + 4*c*first), big.NewInt(4 * c)}
}
