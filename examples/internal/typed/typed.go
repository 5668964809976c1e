// Package typed reads values as people type them, in a flag or a page's address.
package typed

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	quantity  = regexp.MustCompile(`^([-+]?(?:\d+\.?\d*|\.\d+))\s*([a-z%]*)$`)
	timeUnits = map[string]string{
		"": "ms", "msec": "ms", "msecs": "ms", "millis": "ms", "millisecond": "ms", "milliseconds": "ms",
		"sec": "s", "secs": "s", "second": "s", "seconds": "s",
	}
	errComma = errors.New("write the number without a comma, and with a point for decimals")
)

func tidy(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// split returns a number and its unit, which may be empty.
func split(text string) (number, unit string, ok bool) {
	parts := quantity.FindStringSubmatch(tidy(text))
	if parts == nil {
		return "", "", false
	}
	return parts[1], parts[2], true
}

// Duration reads "150", which is in milliseconds, "150 MS", "0.15s" and all that [time.ParseDuration] does.
func Duration(text string) (time.Duration, error) {
	if strings.Contains(text, ",") {
		return 0, errComma
	}
	if number, unit, ok := split(text); ok {
		if unit == "" && strings.Contains(number, ".") {
			return 0, errors.New("a number with decimals needs its unit, s or ms")
		}
		if short, ok := timeUnits[unit]; ok {
			unit = short
		}
		text = number + unit
	}
	duration, err := time.ParseDuration(tidy(text))
	if err != nil {
		return 0, errors.New("want a time, such as 150ms or 0.15s")
	}
	return duration, nil
}

// Percent reads "5", "5%" and "5 percent" as 5.
func Percent(text string) (float64, error) {
	number, unit, ok := split(text)
	percent, err := strconv.ParseFloat(number, 64)
	switch {
	case strings.Contains(text, ","):
		return 0, errComma
	case !ok || err != nil || unit != "" && unit != "%" && unit != "percent":
		return 0, errors.New("want a percentage, such as 5%")
	case unit == "" && percent > 0 && percent < 1:
		return 0, errors.New("that could be a share or a percentage; write it with %, such as 5%")
	}
	return percent, nil
}

// Switch reads the usual words for on and off.
func Switch(text string) (bool, error) {
	switch tidy(text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, errors.New("want 1 or 0")
}
