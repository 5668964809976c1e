package simulation

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"
)

var fingerprintFile = flag.String("fingerprints", "", "write each seed's fingerprints to this `file`")

var fingerprinted = []struct {
	name string
	play func(*journal, uint64)
}{
	{"rollback", func(j *journal, seed uint64) { newMatch(j, seed, "rollback").play() }},
	{"lockstep", func(j *journal, seed uint64) { newMatch(j, seed, "lockstep").play() }},
	{"turn", func(j *journal, seed uint64) { newMatch(j, seed, "turn").play() }},
	{"authority", func(j *journal, seed uint64) { newHosted(j, seed).play() }},
	{"trouble", playTrouble},
	{"relays", playRelays},
	{"repair", playRepair},
}

// fingerprint hashes every packet sent, every event and every replay byte of a story.
// One that fails a check has a fingerprint too, of what came before.
func fingerprint(t *testing.T, seed uint64, play func(*journal, uint64)) uint64 {
	cryptotest.SetGlobalRandom(t, seed) // for the salts of turns
	story := journal{transcript: &transcript{xxh3.New()}}
	func() {
		defer func() {
			cause := recover()
			if _, failed := cause.(failure); failed {
				story.printf("failed")
			} else if cause != nil {
				panic(fmt.Sprintf("seed %d: %v", seed, cause))
			}
		}()
		play(&story, seed)
	}()
	for _, recording := range story.recordings {
		story.bytes(recording.Bytes())
	}
	return story.hash.Sum64()
}

func TestFingerprints(t *testing.T) {
	if *fingerprintFile == "" {
		t.Skip("needs -fingerprints")
	}
	var text strings.Builder
	for seed := *first; seed < *first+*seeds; seed++ {
		fmt.Fprint(&text, seed)
		for _, story := range fingerprinted {
			fmt.Fprintf(&text, " %s=%016x", story.name, fingerprint(t, seed, story.play))
		}
		text.WriteByte('\n')
	}
	require.NoError(t, os.WriteFile(*fingerprintFile, []byte(text.String()), 0o644))
}

func TestAFingerprintDependsOnItsSeedAlone(t *testing.T) {
	for _, story := range fingerprinted {
		once := fingerprint(t, 1, story.play)
		require.Equal(t, once, fingerprint(t, 1, story.play), story.name)
		require.NotEqual(t, once, fingerprint(t, 2, story.play), story.name)
	}
}
