package fixed

import (
	"fmt"
	"strconv"
	"strings"
)

// Parse returns the Num nearest to a decimal such as "-1.5", ".25" or "1e-3",
// exactly, however many digits it has. It ignores surrounding white space.
//
// An error wraps strconv.ErrSyntax, or strconv.ErrRange if the rounded value
// does not fit; the result is then 0, or Max or Min by sign.
func Parse(text string) (Num, error) { return parse(text, Min, Max) }

// ParseWide is [Parse] for a Wide.
func ParseWide(text string) (Wide, error) { return parse(text, WideMin, WideMax) }

func parse[T Num | Wide](text string, lowest, highest T) (T, error) {
	number, ok := scanDecimal(strings.TrimSpace(text))
	if !ok {
		return 0, fmt.Errorf("fixed: parsing %.40q: %w: want a decimal number such as -1.5", text, strconv.ErrSyntax)
	}
	raw, limit, sign := number.magnitude(), highest, T(1)
	if number.negative {
		limit, sign = lowest, -1
	}
	if raw > magnitude(int64(limit)) {
		return limit, fmt.Errorf("fixed: parsing %.40q: %w: want %v to %v", text, strconv.ErrRange, lowest, highest)
	}
	return sign * T(raw), nil
}

// decimal is a number as it was written.
type decimal struct {
	negative bool
	digits   string // without leading zeros
	point    int64  // how many digits precede the point; may lie outside them
}

func scanDecimal(text string) (number decimal, ok bool) {
	var exponent int64
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		digits, _ := cutSign(text[i+1:])
		if !isDigits(digits) {
			return decimal{}, false
		}
		// ParseInt can now fail only by saturating, which is as good.
		exponent, _ = strconv.ParseInt(text[i+1:], 10, 48)
		text = text[:i]
	}
	text, number.negative = cutSign(text)
	whole, fraction, _ := strings.Cut(text, ".")
	digits := whole + fraction
	number.digits = strings.TrimLeft(digits, "0")
	number.point = int64(len(number.digits)-len(fraction)) + exponent
	return number, isDigits(digits)
}

func cutSign(text string) (rest string, negative bool) {
	if rest, negative = strings.CutPrefix(text, "-"); negative {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// magnitude returns that of the nearest raw value, or one that is out of range if that is.
func (d decimal) magnitude() uint64 {
	if d.digits == "" {
		return 0
	}
	// Half an ULP is 5¹⁷/10¹⁷, so every tie ends within 17 places, and since
	// ties round away from zero no later digit can matter.
	const places, halfULP = 17, 762_939_453_125
	const wholeDigits, tooLarge = 16, 1<<47 + 1 // each enough to overflow
	point := min(d.point, wholeDigits)
	whole := min(d.span(point-wholeDigits, point), tooLarge)
	return uint64(whole)<<fracBits + uint64(d.span(point, point+places)/halfULP+1)/2
}

// span reads digits[from:to] as an integer, with zeros beyond either end.
func (d decimal) span(from, to int64) (value int64) {
	for i := from; i < to; i++ {
		value *= 10
		if 0 <= i && i < int64(len(d.digits)) {
			value += int64(d.digits[i] - '0')
		}
	}
	return value
}

// String returns the shortest decimal that [Parse] turns back into a, and the
// nearest if there are several. It has at most five places and no exponent.
func (a Num) String() string { return a.Wide().String() }

// String is as [Num.String].
func (a Wide) String() string {
	return string(a.appendDecimal(make([]byte, 0, len("-140737488355327.99998"))))
}

func (a Wide) appendDecimal(dst []byte) []byte {
	if a < 0 {
		dst = append(dst, '-')
	}
	raw := magnitude(int64(a))
	dst = strconv.AppendUint(dst, raw>>fracBits, 10)
	fraction := int64(raw % uint64(One))
	if fraction == 0 {
		return dst
	}
	for scale := int64(10); ; scale *= 10 {
		digits := roundShift(fraction*scale, fracBits)
		if int64(Ratio(int(digits), int(scale))) == fraction {
			// Adding scale keeps the leading zeros, behind a 1 that becomes the point.
			point := len(dst)
			dst = strconv.AppendInt(dst, scale+digits, 10)
			dst[point] = '.'
			return dst
		}
	}
}

// AppendText appends [Num.String] to dst. The error is always nil.
func (a Num) AppendText(dst []byte) ([]byte, error) { return a.Wide().AppendText(dst) }

// MarshalText returns [Num.String]. The error is always nil.
func (a Num) MarshalText() ([]byte, error) { return a.AppendText(nil) }

// UnmarshalText sets a as [Parse] does. An error leaves a unchanged.
func (a *Num) UnmarshalText(text []byte) error { return set(a, string(text), Parse) }

// UnmarshalJSON accepts a number, 1.5, as well as the string that marshalling
// writes, "1.5". Neither passes through a float. A null leaves a unchanged.
func (a *Num) UnmarshalJSON(data []byte) error { return setFromJSON(a, string(data), Parse) }

// AppendText is as [Num.AppendText].
func (a Wide) AppendText(dst []byte) ([]byte, error) { return a.appendDecimal(dst), nil }

// MarshalText is as [Num.MarshalText].
func (a Wide) MarshalText() ([]byte, error) { return a.AppendText(nil) }

// UnmarshalText is as [Num.UnmarshalText].
func (a *Wide) UnmarshalText(text []byte) error { return set(a, string(text), ParseWide) }

// UnmarshalJSON is as [Num.UnmarshalJSON].
func (a *Wide) UnmarshalJSON(data []byte) error { return setFromJSON(a, string(data), ParseWide) }

func set[T Num | Wide](a *T, text string, parse func(string) (T, error)) error {
	parsed, err := parse(text)
	if err == nil {
		*a = parsed
	}
	return err
}

func setFromJSON[T Num | Wide](a *T, text string, parse func(string) (T, error)) error {
	if text == "null" {
		return nil
	}
	if unquoted, err := strconv.Unquote(text); err == nil {
		text = unquoted
	}
	return set(a, text, parse)
}
