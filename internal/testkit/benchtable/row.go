package main

import (
	"fmt"
	"strconv"
)

const tableHead = "| figure | measured | target | met |\n|---|--:|--:|---|\n"

// row is a line of the table. Without a target it is only for information.
type row struct{ what, measured, target, met string }

func (r row) String() string {
	return fmt.Sprintf("| %s | %s | %s | %s |", r.what, r.measured, r.target, r.met)
}

func figure(what string, value float64) row {
	text := strconv.FormatFloat(value, 'f', 2, 64)
	if value >= 100 || value == 0 {
		text = strconv.FormatFloat(value, 'f', 0, 64)
	}
	return row{what: what, measured: text}
}

func atMost(what string, value, limit float64) row {
	return figure(what, value).judged(fmt.Sprint("≤ ", limit), value <= limit)
}

func under(what string, value, limit float64) row {
	return figure(what, value).judged(fmt.Sprint("< ", limit), value < limit)
}

func atLeast(what string, value, limit float64) row {
	return figure(what, value).judged(fmt.Sprint("≥ ", limit), value >= limit)
}

func allOf(what string, count, total int) row {
	return row{what: what, measured: strconv.Itoa(count)}.judged(strconv.Itoa(total), count == total)
}

func (r row) judged(target string, met bool) row {
	r.target, r.met = target, "**no**"
	if met {
		r.met = "yes"
	}
	return r
}

// lacking withdraws a figure that this machine cannot give.
func (r row) lacking(need string) row {
	r.measured, r.met = "needs "+need, ""
	return r
}
