package csvtable

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// maxMilliseconds admits Unix times, and leaves room to double a Duration.
const maxMilliseconds = 4e12

// Milliseconds reads a cell as a time that is not negative. A decimal comma is
// accepted unless it could separate thousands.
func (r Row) Milliseconds(column string) (time.Duration, error) {
	text := r.Text(column)
	if whole, fraction, ok := strings.Cut(text, ","); ok && len(fraction) != 3 {
		text = whole + "." + fraction
	}
	ms, err := strconv.ParseFloat(text, 64)
	if err != nil || !(ms >= 0 && ms <= maxMilliseconds) {
		return 0, r.Refuse(column, "milliseconds, such as 1250.5")
	}
	return time.Duration(math.Round(ms * float64(time.Millisecond))), nil
}
