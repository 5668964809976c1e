//go:build hosts

package cpptest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

// bare are the flags of an engine such as Unreal.
var bare = []string{"-fno-exceptions", "-fno-rtti"}

func testdata(name string) string {
	return hosttest.Path(filepath.Join("bindings/internal/cpptest/testdata", name))
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(hosttest.Path(name))
	require.NoError(t, err)
	return string(text)
}

// checkSyntax starts a compiler that writes nothing.
func checkSyntax(t *testing.T, compiler string, args ...string) *hosttest.Process {
	t.Helper()
	folders := []string{"-I" + hosttest.Path("bindings/c"), "-I" + hosttest.Path("bindings/cpp"), "-I" + testdata("")}
	return hosttest.Start(t, nil, need.Program(t, compiler), slices.Concat([]string{"-fsyntax-only"}, hosttest.Strict, folders, args)...)
}

func TestTheHeaderCoversTheCLibrary(t *testing.T) {
	code := regexp.MustCompile(`//.*`).ReplaceAllString(read(t, "bindings/cpp/tandem.hpp"), "")
	header := read(t, "bindings/c/tandem.h")
	functions := regexp.MustCompile(`(?m)^TANDEM_API [^(]*\b(tandem_\w+)\(`).FindAllStringSubmatch(header, -1)
	callbacks := regexp.MustCompile(`\(\*(\w+)\)\(void \*user`).FindAllStringSubmatch(header, -1)
	require.Greater(t, len(functions), 60)
	require.Greater(t, len(callbacks), 10)
	for _, function := range functions {
		assert.True(t, regexp.MustCompile(`\b`+function[1]+`\b`).MatchString(code), "%s is not used", function[1])
	}
	for _, callback := range callbacks {
		assert.True(t, regexp.MustCompile(`game\.`+callback[1]+` = `).MatchString(code), "%s is not bound", callback[1])
	}
}

func TestTheHeaderCompilesAmongAnEnginesMacros(t *testing.T) {
	for _, compiler := range []string{"g++", "clang++", "x86_64-w64-mingw32-g++"} {
		for _, standard := range []string{"-std=c++17", "-std=c++20"} {
			for name, flags := range map[string][]string{"full": nil, "bare": bare} {
				t.Run(compiler+standard+"/"+name, func(t *testing.T) {
					args := []string{standard, "-Wundef", "-Wold-style-cast", testdata("macros.cpp")}
					checkSyntax(t, compiler, append(args, flags...)...).Succeed(t)
				})
			}
		}
	}
}

func TestMistakesDoNotCompile(t *testing.T) {
	const bind = "G g; (void)tandem::bind(g);"
	for name, c := range map[string]struct{ game, use, complaint string }{
		"none":              {"struct G : Plain { bool over(); };", "G g; (void)tandem::bind<tandem::has::over>(g);", ""},
		"no load":           {"struct G { void step(const tandem_tick &); size_t save(uint8_t *, size_t); };", bind, "needs a public bool load"},
		"misspelt":          {"struct G : Plain { bool ovre(); };", "G g; (void)tandem::bind<tandem::has::over>(g);", "needs a public bool over"},
		"wrong result":      {"struct G : Plain { void over(); };", bind, "needs a public bool over"},
		"narrow argument":   {"struct G : Plain { void snapshot(int32_t); };", bind, "needs a public void snapshot"},
		"wrong overloads":   {"struct G : Plain { int32_t rank(); int32_t rank(char *); };", bind, "needs a public int32_t rank"},
		"wrong and final":   {"struct G final : Plain { void start(); };", bind, "needs a public void start"},
		"private":           {"class G : public Plain { bool over(); };", bind, "needs a public bool over"},
		"temporary":         {"using G = Plain;", "(void)tandem::bind(G());", "deleted function"},
		"const":             {"using G = const Plain;", bind, "must not be const"},
		"copied owner":      {"", "tandem::Session a, b(a);", "deleted"},
		"ignored result":    {"", "tandem::Session().update();", "unused-result"},
		"ignored new owner": {"", `tandem::Module::open("");`, "unused-result"},
	} {
		for _, compiler := range []string{"g++", "clang++"} {
			t.Run(name+"/"+compiler, func(t *testing.T) {
				source := filepath.Join(t.TempDir(), "mistake.cpp")
				require.NoError(t, os.WriteFile(source, []byte("#include \"games.hpp\"\n"+c.game+"\nint main() { "+c.use+" }\n"), 0o600))
				output, err := checkSyntax(t, compiler, "-std=c++17", source).Result()
				require.Equal(t, c.complaint != "", err != nil, output)
				require.Contains(t, output, c.complaint)
			})
		}
	}
}

func TestScenarios(t *testing.T) {
	for name, flags := range map[string][]string{"C++20": {"-std=c++20"}, "bare C++17": append([]string{"-std=c++17"}, bare...)} {
		t.Run(name, func(t *testing.T) {
			program := hosttest.Compile(t, "g++", "tandem", slices.Concat(flags, hosttest.Sanitize, []string{testdata("scenarios.cpp")})...)
			arguments := map[string]string{"lobby": hosttest.Signal(t), "hosting": hosttest.Wasm(t)}
			scenarios := regexp.MustCompile(`\{"(\w+)", \w+\}`).FindAllStringSubmatch(read(t, "bindings/internal/cpptest/testdata/scenarios.cpp"), -1)
			require.NotEmpty(t, scenarios)
			for _, scenario := range scenarios {
				t.Run(scenario[1], func(t *testing.T) { hosttest.Run(t, nil, program, scenario[1], arguments[scenario[1]]) })
			}
		})
	}
}
