package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
)

const released = `#include <stdint.h>
#define TANDEM_ABI_VERSION 1
#define TANDEM_ONE 1
enum { TANDEM_A, TANDEM_B };
typedef struct tandem_pair { int32_t a; } tandem_pair;
typedef struct tandem_config { uint32_t size; int64_t seed; int32_t rate; } tandem_config;
int tandem_open(const tandem_config *config, int32_t count);
static inline int tandem_detail_half(int n) { return n / 2; }
`

func TestWhatBreaksAHeader(t *testing.T) {
	if need.Program(t, "gcc"); runtime.GOOS != "linux" {
		need.Missing(t, "Linux")
	}
	read := func(header string) facts {
		path := filepath.Join(t.TempDir(), "header.h")
		require.NoError(t, os.WriteFile(path, []byte(header), 0o600))
		found, err := describe([]string{path})
		require.NoError(t, err)
		return found
	}
	baseline := parse(read(released).String())
	for _, change := range []struct{ from, to, broken string }{
		{"VERSION 1", "VERSION 2\nint tandem_new(void);", ""},
		{"count", "renamed", ""},
		{"half", "third", ""},
		{"int32_t rate;", "int32_t rate; int64_t more;", "must rise"}, // and breaks nothing else
		{"int32_t rate;", "int32_t rate, more;", "field tandem_config.more lies in what was padding"},
		{"int32_t a;", "int32_t a, b;", "sizeof tandem_pair"},
		{"int64_t seed", "double seed", "field tandem_config.seed"},
		{"TANDEM_A,", "TANDEM_A, TANDEM_NEW,", "constant TANDEM_B"},
		{"ONE 1", "ONE 2", "macro TANDEM_ONE"},
		{"int32_t count", "int64_t count", "function tandem_open"},
		{"tandem_open", "tandem_start", "function tandem_open is gone"},
	} {
		found := breaks(baseline, read(strings.Replace(released, change.from, change.to, 1)))
		if change.broken == "" {
			assert.Empty(t, found, change.to)
		} else if assert.Len(t, found, 1, change.to) {
			assert.Contains(t, found[0], change.broken)
		}
	}
}
