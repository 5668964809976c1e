package conformance

import (
	"fmt"
	"regexp"
	"testing"
)

// quiet is the test as rapid sees it. After reporting a failure, rapid plays it
// again to log its draws and its message; here the draw is an opaque seed, and the
// message has been said.
type quiet struct{ testing.TB }

var rapidFraming = regexp.MustCompile(`^\[rapid\] failed after \d+ tests: |\n?Failed test output:$`)

func (q quiet) Errorf(format string, args ...any) {
	q.Helper()
	q.TB.Errorf("%s", rapidFraming.ReplaceAllString(fmt.Sprintf(format, args...), ""))
}

func (q quiet) Logf(format string, args ...any) {
	q.Helper()
	if !q.Failed() {
		q.TB.Logf(format, args...)
	}
}
