//go:build !js

package host

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
)

func TestBadFlagsAreNamedAndLeaveNoReplay(t *testing.T) {
	t.Chdir(t.TempDir())
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	clientKey, err := key.ForClients()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile("notes", []byte("hunter2"), 0o600))
	for line, want := range map[string]string{
		"--colour":                              "unknown flag",
		"stray":                                 "only flags",
		"--key hunter2":                         "--key: ",
		"--key " + string(clientKey):            "client",
		"--key-file notes":                      "--key-file notes",
		"--key-file absent":                     "absent",
		"--key-file " + string(key):             "was given a key",
		"--key-file notes --key a":              "not both",
		"--listen 70000":                        "70000",
		"--metrics-listen web":                  `metrics: the address "web"`,
		"--web-listen 0 --public-ip x":          `"x"`,
		"--webrtc-port 7001":                    "--web-listen",
		"--drain 5":                             "missing unit",
		"--drain -1s":                           "negative",
		"--log-level loud":                      "--log-level",
		"--ticket-keys notes":                   "--match",
		"--ticket-keys notes --match m":         "PEM",
		"--save a --record ./a":                 "both the save and the recording",
		"--save absent/a":                       "cannot save to absent/a",
		"--record absent/a":                     "absent/a",
		"--record .":                            "creating the replay",
		"--web-listen " + taken.Addr().String(): "listening for browsers",
		"--listen " + taken.Addr().String():     "listening for players",
	} {
		err := serve(settings(), strings.Fields("game --record match.rep "+line), io.Discard, io.Discard)
		require.ErrorContains(t, err, want, line)
		assert.NotContains(t, err.Error(), "hunter2")
		assert.NotContains(t, err.Error(), string(key))
		assert.NoFileExists(t, "match.rep", line)
	}
}

func TestBadConfigsAreNamed(t *testing.T) {
	for want, change := range map[string]func(*Config){
		"needs New":       func(c *Config) { c.New = nil },
		"needs a key":     func(c *Config) { c.Key = "" },
		"Record and From": func(c *Config) { c.Server.Record = io.Discard },
		"Phases":          func(c *Config) { c.Next = func(r Result) (tandem.Match, bool) { return r.Match, true } },
		"rate":            func(c *Config) { c.Server.Match.Rate = 0 },
		"Bots":            func(c *Config) { c.Server.Bots = 3 },
	} {
		cfg := settings()
		change(&cfg)
		_, err := Listen(cfg)
		assert.ErrorContains(t, err, want)
	}
}

func TestAFlagBeatsAVariableWhichBeatsTheConfig(t *testing.T) {
	t.Setenv("TANDEM_HOST_MATCH", "variable")
	t.Setenv("TANDEM_HOST_SAVE", " variable\r")
	t.Setenv("TANDEM_HOST_ORIGIN", "a.example, b.example")
	t.Setenv("TANDEM_HOST_KEY_FILE", "absent")
	cfg, flags := Config{MatchID: "config", Save: "config", Record: "config"}, pflag.NewFlagSet("", pflag.ContinueOnError)
	settle := cfg.Flags(flags)
	require.NoError(t, flags.Parse([]string{"--match", "flag", "--key", string(key)}))
	require.NoError(t, settle(io.Discard))
	assert.Equal(t, []string{"flag", "variable", "config"}, []string{cfg.MatchID, cfg.Save, cfg.Record})
	assert.Equal(t, []string{"a.example", "b.example"}, cfg.WebRTC.Origins)
	assert.Equal(t, key, cfg.Key)

	t.Setenv("TANDEM_HOST_DRAIN", "soon")
	assert.ErrorContains(t, settle(io.Discard), "TANDEM_HOST_DRAIN")
}

func TestAKeyFileReadsAsEditorsSaveIt(t *testing.T) {
	want, err := key.ForClients()
	require.NoError(t, err)
	utf16 := "\xff\xfe" + strings.Join(strings.Split(string(key)+"\r\n", ""), "\x00") + "\x00"
	for _, text := range []string{string(key), "\uFEFF" + strings.ToUpper(string(key)) + " \r\n\r\n", utf16} {
		file := filepath.Join(t.TempDir(), "key")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
		var out strings.Builder
		require.NoError(t, serve(Config{}, []string{"game", "--key-file", file, "--print-client-key"}, &out, io.Discard))
		assert.Equal(t, want, transport.Key(strings.TrimSpace(out.String())))
	}
}

func TestTheManualHasEveryFlag(t *testing.T) {
	var help strings.Builder
	require.NoError(t, serve(Config{}, []string{"game", "--help"}, &help, io.Discard))
	require.Contains(t, help.String(), "--print-client-key")
	manual := string(read(t, "../../docs/running.md"))
	for word := range strings.FieldsSeq(help.String()) {
		if strings.HasPrefix(word, "--") {
			assert.True(t, strings.Contains(manual, "`"+word), word)
		}
	}
}
