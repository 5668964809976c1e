package conformance

import (
	"fmt"
	"regexp"
	"testing"
)

// rapidTB is the test as rapid sees it. After reporting a failure, rapid plays it
// again to log its draws and its message; here the draw is an opaque seed, and the
// message has been said.
type rapidTB struct{ testing.TB }

var rapidFraming = regexp.MustCompile(`^\[rapid\] failed after \d+ tests: |\n?Failed test output:$`)

func (t rapidTB) Errorf(format string, args ...any) {
	t.Helper()
	t.TB.Errorf("%s", rapidFraming.ReplaceAllString(fmt.Sprintf(format, args...), ""))
}

func (t rapidTB) Logf(format string, args ...any) {
	t.Helper()
	if !t.Failed() {
		t.TB.Logf(format, args...)
	}
}
