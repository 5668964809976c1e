package tandem_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/tandem/tandem"

// list returns the words that go list prints for a template.
func list(t *testing.T, template string, args ...string) []string {
	out, err := exec.Command("go", append([]string{"list", "-f", template}, args...)...).Output()
	require.NoError(t, err)
	return strings.Fields(string(out))
}

// linked lists the packages outside the standard library that importing pkg brings in.
func linked(t *testing.T, pkg string) []string {
	return list(t, "{{if and .DepOnly (not .Standard)}}{{.ImportPath}}{{end}}", "-deps", pkg)
}

func TestTheRootImportsOnlyTheStandardLibrary(t *testing.T) {
	assert.Empty(t, linked(t, "."))
}

func TestAGameLinksNoHeavyDependency(t *testing.T) {
	const light = `^(` + module + `|github.com/zeebo/xxh3|github.com/klauspost/|golang.org/x/(sys|text)/)`
	for _, pkg := range []string{"./fixed", "./rng", "./state", "./command", "./entity", "./geom", "./nav", "./inputbuf", "./rollback", "./lockstep", "./turn", "./authority", "./authority/view", "./smooth", "./relay", "./replay", "./netsim"} {
		for _, dependency := range linked(t, pkg) {
			assert.Regexp(t, light, dependency, "imported by %s", pkg)
		}
	}
}

func TestOnlyTheLaddersServerLinksADatabase(t *testing.T) {
	for _, pkg := range []string{"./cmd/signal", "./cmd/replaytool", "./authority/host", "./p2p"} {
		assert.NotRegexp(t, "/ladder|sqlite|pgx", strings.Join(linked(t, pkg), " "), pkg)
	}
	assert.NotRegexp(t, "sqlite|pgx|huma|wazero", strings.Join(linked(t, "./cmd/relay"), " "))
	for _, dependency := range linked(t, "./ladder") {
		assert.Regexp(t, "^"+module+"(/internal/wait|/ladder/internal/(call|problem))?$", dependency)
	}
}

func TestTheEngineOpensNoSocket(t *testing.T) {
	assert.NotContains(t, list(t, "{{.ImportPath}}", "-deps", "./rollback"), "net")
}

// The lists name all that is allowed. So no network links a session, the signal server,
// NATS, Prometheus or wazero, and only p2p, multi and rtc link WebRTC.
func TestANetworkLinksOnlyWhatItNeeds(t *testing.T) {
	const (
		common = module + `(/internal/(inbox|limit|wait))?`
		hub    = module + `/transport(/internal/(hub|keyring))?`
		byName = module + `/transport/internal/unixlink|github.com/gofrs/flock|golang.org/x/sys/.*`
		webRTC = `github.com/(pion/.*|google/uuid|wlynxg/anet)|golang.org/x/(crypto|net|sys|time)/.*`
	)
	allowed := map[string][]string{
		"p2p":             {module + `/internal/signaling/(netaddr|rendezvous)`, webRTC, `github.com/coder/websocket.*`, `golang.org/x/text/.*`},
		"transport/multi": {hub, module + `/transport/internal/(dtls|tls|rtc)link`, module + `/internal/(udpsocket|dtlspath)`, webRTC},
		"transport/rtc":   {hub, module + `/transport/internal/rtclink`, module + `/internal/udpsocket`, webRTC},
		"transport":       {module + `/transport/internal/keyring`},
		"transport/ipc":   {hub, byName},
		"transport/shm":   {hub, byName},
		"transport/tcp":   {hub, module + `/transport/internal/tlslink`},
		"transport/udp":   {hub, module + `/transport/internal/dtlslink`, module + `/internal/(udpsocket|dtlspath)`, `github.com/pion/(dtls|logging|transport)(/.*)?`, `golang.org/x/(crypto|net|sys)/.*`},
	}
	for _, path := range list(t, "{{.ImportPath}}", "./p2p/...", "./transport/...") {
		pkg := strings.TrimPrefix(path, module+"/")
		if strings.Contains(pkg, "/internal/") {
			continue
		}
		require.Contains(t, allowed, pkg, "say what a new network may link")
		pattern := regexp.MustCompile(`^(` + common + `|` + strings.Join(allowed[pkg], "|") + `)$`)
		assert.Empty(t, slices.DeleteFunc(linked(t, path), pattern.MatchString), "linked by %s", pkg)
	}
}

func TestABrowsersClientLinksNeitherPionNorHTTP(t *testing.T) {
	t.Setenv("GOOS", "js")
	t.Setenv("GOARCH", "wasm")
	for _, dependency := range linked(t, "./transport/rtc") {
		assert.Regexp(t, "^"+module, dependency)
	}
	assert.NotContains(t, list(t, "{{.ImportPath}}", "-deps", "./transport/rtc"), "net/http")
}

// An example must still build once it is copied into another module. Its files are
// parsed, because go list would skip those of other platforms.
func TestTheExamplesImportNothingInternalToTandem(t *testing.T) {
	checked := 0
	require.NoError(t, filepath.WalkDir("examples", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, imported := range file.Imports {
			assert.NotContains(t, imported.Path.Value, module+"/internal/", path)
		}
		checked++
		return nil
	}))
	assert.Positive(t, checked)
}

// The order is that of the table in docs/architecture.md.
func TestAPartOfTheEngineImportsOnlyThoseBeforeIt(t *testing.T) {
	const engine = module + "/internal/exchange"
	order := strings.Fields("lifecycle journal seating seatlog agree desync timing peers greet feed local play ending hosting following conduct deadline takeover relaying recording")
	for _, path := range list(t, "{{.ImportPath}}", "./internal/exchange/...") {
		part := strings.TrimPrefix(path, engine+"/")
		if path == engine || part == "barrier" { // a mode
			continue
		}
		require.Contains(t, order, part, "say where a new part stands")
		for _, dependency := range linked(t, path) {
			if strings.HasPrefix(dependency, engine) {
				assert.Contains(t, order[:slices.Index(order, part)], strings.TrimPrefix(dependency, engine+"/"), "imported by %s", part)
			}
		}
	}
}
