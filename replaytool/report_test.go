package replaytool

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem/internal/testkit/replaytest"
)

func TestReportBlamesAnOutputThatCannotBeWritten(t *testing.T) {
	whole := replaytest.Eventful().Record()
	intact, cut, dir := saved(t, whole), saved(t, whole[:len(whole)/2]), t.TempDir()
	for _, output := range []string{filepath.Join(dir, "missing", "page.html"), dir, saved(t, whole)} {
		for input, says := range map[string]string{intact: "^$", cut: "^" + regexp.QuoteMeta(cut) + ": the replay is incomplete[^;]*$"} {
			var stdout, stderr bytes.Buffer
			assert.Equal(t, int(unreadable), Run([]string{"report", input, "-o", output}, &stdout, &stderr))
			assert.Regexp(t, says, stdout.String())
			assert.Contains(t, stderr.String(), "replaytool: cannot write the page to "+output+": ")
			assert.Equal(t, 1, strings.Count(stderr.String(), output), stderr.String())
			assert.NotContains(t, stderr.String(), input)
		}
	}
}
