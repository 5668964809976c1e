package replaytool

import (
	"bytes"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/replaytest"
)

func flippedAt(file []byte, offset int) []byte {
	file = slices.Clone(file)
	file[offset] ^= 1
	return file
}

func TestEveryCommandTellsOfADamagedOrCutFile(t *testing.T) {
	whole := replaytest.Eventful().Record()
	intact := saved(t, whole)
	commands := []string{"verify BAD", "info BAD", "dump BAD", "diff BAD GOOD", "diff GOOD BAD", "diff BAD BAD", "state BAD", "report BAD"}

	help := inspect(t, nil, []string{"--help"}, passed)
	listed := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(help, -1)
	require.NotEmpty(t, listed)
	for _, line := range listed {
		require.Contains(t, "help "+strings.Join(commands, " "), line[1]+" ", "a new command belongs in this test")
	}

	for name, c := range map[string]struct {
		file []byte
		code status
		says string
	}{
		"damaged at the start": {flippedAt(whole, 30), corrupt, "the replay is corrupt"},
		"damaged halfway":      {flippedAt(whole, len(whole)/2), corrupt, "the replay is corrupt"},
		"damaged at the end":   {flippedAt(whole, len(whole)-1), corrupt, "the replay is corrupt"},
		"cut at the start":     {whole[:30], incomplete, "the replay is incomplete"},
		"cut before any frame": {slices.Concat(replaytest.Records(whole)[:3]...), incomplete, "the replay is incomplete"},
		"cut halfway":          {whole[:len(whole)/2], incomplete, "the replay is incomplete"},
		"cut at the end":       {whole[:len(whole)-1], incomplete, "the replay is incomplete"},
	} {
		paths := map[string]string{"BAD": saved(t, c.file), "GOOD": intact}
		for _, command := range commands {
			t.Run(name+"/"+command, func(t *testing.T) {
				args := strings.Fields(command)
				for i := 1; i < len(args); i++ {
					args[i] = paths[args[i]]
				}
				for _, games := range [][]Game{testGames, nil} {
					require.NotContains(t, inspect(t, games, args, c.code, c.says), "OK")
					if args[0] != "report" {
						inspect(t, games, append(args, "--json"), c.code, c.says)
					}
				}
			})
		}
	}
}

func TestTheSoundPartOfAFileIsStillShown(t *testing.T) {
	whole := replaytest.Eventful().Record()
	state := func(file []byte) (code int, fields, warning string) {
		var stdout, stderr bytes.Buffer
		code = Run([]string{"state", saved(t, file), "--frame", "20"}, &stdout, &stderr, testGames...)
		_, fields, _ = strings.Cut(stdout.String(), "\n")
		return code, fields, stderr.String()
	}
	_, want, warning := state(whole)
	require.NotEmpty(t, want)
	require.Empty(t, warning)

	for code, file := range map[status][]byte{corrupt: flippedAt(whole, len(whole)/2), incomplete: whole[:len(whole)/2]} {
		says := map[status]string{corrupt: "the replay is corrupt", incomplete: "the replay is incomplete"}[code]
		exit, fields, warning := state(file)
		require.Zero(t, exit)
		require.Equal(t, want, fields)
		require.Regexp(t, "^replaytool: warning: .*"+says, warning)

		path := saved(t, file)
		inspect(t, testGames, []string{"state", path}, code, "only the last state that can be read: "+says, "bytes 192-199 = ")
		inspect(t, testGames, []string{"state", path, "--frame", "200"}, code, says)
		inspect(t, testGames, []string{"report", path}, code, "wrote the part before that")
		page, err := os.ReadFile(path + ".html")
		require.NoError(t, err)
		require.Contains(t, string(page), says)
	}
}

func TestStateTellsOfACutBesideADivergence(t *testing.T) {
	file := replaytest.Script{Game: "patched", To: 200}.Record()
	inspect(t, testGames, []string{"state", saved(t, file[:len(file)-1])}, diverged, "not what the recorder had", "the replay is incomplete")
}
