//go:build hosts

package packagetest

import (
	"debug/buildinfo"
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/bindings/internal/hosttest"
	"github.com/tandem/tandem/internal/testkit/need"
)

func TestMain(m *testing.M) { hosttest.Main(m) }

const (
	version = "1.2.3-rc.1"
	mingw   = "x86_64-w64-mingw32-"
)

var headers = map[string]string{"tandem": "tandem.h", "ggpo": "ggponet.h"}

// unpacked builds a target's archive, and returns the folder that comes out of it, whose path has a space.
func unpacked(t *testing.T, target, suffix string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		need.Missing(t, "Linux")
	}
	cmake, folder, name := need.Program(t, "cmake"), filepath.Join(t.TempDir(), "my games"), "tandem-"+version+"-"+target
	require.NoError(t, os.Mkdir(folder, 0o700))
	hosttest.Run(t, []string{"TMPDIR=" + folder}, hosttest.Path("bindings/package"), "--version", "v"+version, folder, target)
	hosttest.Run(t, nil, cmake, "-E", "chdir", folder, cmake, "-E", "tar", "xf", name+suffix)
	return filepath.Join(folder, name)
}

// configure starts cmake on a project that can find only the archive, and returns the folder for its build too.
func configure(t *testing.T, root, source string, args ...string) (*hosttest.Process, string) {
	t.Helper()
	need.Program(t, "make")
	build, strict := t.TempDir(), strings.Join(hosttest.Strict, " ")
	args = append([]string{"-S", source, "-B", build, "-DCMAKE_PREFIX_PATH=" + root, "-Werror=dev"}, args...)
	return hosttest.Start(t, []string{"CFLAGS=" + strict, "CXXFLAGS=" + strict}, "cmake", args...), build
}

func buildWithCMake(t *testing.T, root, source string, args ...string) string {
	t.Helper()
	configuring, build := configure(t, root, source, args...)
	configuring.Succeed(t)
	hosttest.Run(t, nil, "cmake", "--build", build)
	return build
}

// both returns a copy of the project that links with both libraries, outside the checkout.
func both(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/both")))
	return folder
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// declared returns the functions in a library's header.
func declared(t *testing.T, root, library string) []string {
	t.Helper()
	header, err := os.ReadFile(filepath.Join(root, "include", headers[library]))
	require.NoError(t, err)
	code := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(string(header), "")
	functions := matches(`\b(`+library+`_\w+)\(`, code)
	require.NotEmpty(t, functions)
	return functions
}

// requireLicences compares the archive with the modules that a library says it has.
func requireLicences(t *testing.T, root, library string) {
	t.Helper()
	require.FileExists(t, filepath.Join(root, "LICENSE"))
	require.FileExists(t, filepath.Join(root, "licenses/go/LICENSE"))
	info, err := buildinfo.ReadFile(library)
	require.NoError(t, err)
	require.NotEmpty(t, info.Deps)
	for _, module := range info.Deps {
		texts, err := filepath.Glob(filepath.Join(root, "licenses", module.Path, "LICENSE*"))
		require.NoError(t, err)
		require.NotEmpty(t, texts, module.Path)
	}
}

func TestTheLinuxArchive(t *testing.T) {
	need.Program(t, "gcc")
	need.Program(t, "g++")
	root := unpacked(t, "linux-"+runtime.GOARCH, ".tar.gz")

	t.Run("libraries", func(t *testing.T) {
		require.NoFileExists(t, filepath.Join(root, "include/border.h"))
		for name := range headers {
			path := filepath.Join(root, "lib", "lib"+name+".so")
			requireLicences(t, root, path)
			library, err := elf.Open(path)
			require.NoError(t, err)
			defer library.Close()
			soname, err := library.DynString(elf.DT_SONAME)
			require.NoError(t, err)
			require.Equal(t, []string{filepath.Base(path)}, soname)
			require.Nil(t, library.Section(".symtab"), "it is not stripped")

			symbols, err := library.DynamicSymbols()
			require.NoError(t, err)
			var exported []string
			for _, symbol := range symbols {
				if symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
					exported = append(exported, symbol.Name)
				}
			}
			require.ElementsMatch(t, declared(t, root, name), exported)
		}
	})

	t.Run("cmake", func(t *testing.T) {
		hosttest.PlayTug(t, nil, filepath.Join(buildWithCMake(t, root, filepath.Join(root, "examples/c")), "tug"))
		// The target must raise the standard, as it has to for a compiler whose default is older.
		hosttest.Run(t, nil, filepath.Join(buildWithCMake(t, root, filepath.Join(root, "examples/ggpo")), "chase"), "1", "synctest")
		cpp := buildWithCMake(t, root, filepath.Join(root, "examples/cpp"), "-DCMAKE_CXX_STANDARD=14")
		requireUsage(t, filepath.Join(cpp, "tug"))
		requireUsage(t, filepath.Join(cpp, "arena"))
		hosttest.Run(t, nil, filepath.Join(buildWithCMake(t, root, both(t)), "both"))
	})

	t.Run("versions", func(t *testing.T) {
		for wanted, suits := range map[string]bool{"1.1": true, "1.2.3;EXACT": true, "0.9...2": true, "1.3": false, "0.9": false, "1...<1.2.3": false} {
			configuring, _ := configure(t, root, both(t), "-DWANTED="+wanted)
			output, err := configuring.Result()
			require.Equal(t, suits, err == nil, "%s: %s", wanted, output)
		}
	})

	t.Run("pkg-config", func(t *testing.T) {
		env := []string{"PKG_CONFIG_LIBDIR=" + filepath.Join(root, "lib/pkgconfig")}
		require.Equal(t, version+"\n", hosttest.Run(t, env, need.Program(t, "pkg-config"), "--modversion", "tandem"))
		build := func(compiler, source, packages string) string {
			program, flags := filepath.Join(t.TempDir(), "program"), hosttest.Run(t, env, "pkg-config", "--cflags", "--libs", packages)
			// The flags are quoted for a shell, as in a Makefile.
			hosttest.Run(t, nil, "sh", "-c", compiler+` "$1" -o "$2" -Wl,-rpath,"$3" `+flags, "sh", source, program, filepath.Join(root, "lib"))
			return program
		}
		hosttest.PlayTug(t, nil, build("gcc -std=c99", filepath.Join(root, "examples/c/tug.c"), "tandem"))
		requireUsage(t, build("g++ -std=c++17", filepath.Join(root, "examples/cpp/tug.cpp"), "tandem"))
		requireUsage(t, build("g++ -std=c++17", filepath.Join(root, "examples/cpp/arena.cpp"), "tandem"))
		hosttest.Run(t, nil, build("gcc", filepath.Join(both(t), "both.c"), "tandem ggpo"))
	})
}

// requireUsage shows that a program finds its library and starts.
func requireUsage(t *testing.T, program string) {
	t.Helper()
	output, _ := hosttest.Start(t, nil, program).Result()
	require.Regexp(t, "^usage: ", output)
}

func TestTheWindowsArchive(t *testing.T) {
	need.Program(t, "zip")
	objdump := need.Program(t, mingw+"objdump")
	cross := []string{"-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=" + need.Program(t, mingw+"gcc"), "-DCMAKE_CXX_COMPILER=" + need.Program(t, mingw+"g++")}
	root := unpacked(t, "windows-amd64", ".zip")
	const imports = `DLL Name: (\S+)`

	for name := range headers {
		path := filepath.Join(root, "bin", "lib"+name+".dll")
		requireLicences(t, root, path)
		tables := hosttest.Run(t, nil, objdump, "-p", path)
		require.Subset(t, matches(`(?m)\].* (\w+)$`, tables), declared(t, root, name))
		require.Subset(t, []string{"KERNEL32.dll", "msvcrt.dll"}, matches(imports, tables))
		definition, err := os.ReadFile(filepath.Join(root, "lib", name+".def"))
		require.NoError(t, err)
		require.Equal(t, append([]string{"LIBRARY", "lib" + name + ".dll", "EXPORTS"}, declared(t, root, name)...), strings.Fields(string(definition)))
	}

	for _, language := range []string{"c", "cpp"} {
		build := buildWithCMake(t, root, filepath.Join(root, "examples", language), cross...)
		require.Contains(t, matches(imports, hosttest.Run(t, nil, objdump, "-p", filepath.Join(build, "tug.exe"))), "libtandem.dll")
		require.FileExists(t, filepath.Join(build, "libtandem.dll"))
	}
	program := filepath.Join(buildWithCMake(t, root, both(t), cross...), "both.exe")
	require.Subset(t, matches(imports, hosttest.Run(t, nil, objdump, "-p", program)), []string{"libtandem.dll", "libggpo.dll"})

	native, _ := configure(t, root, both(t))
	output, err := native.Result()
	require.Error(t, err)
	require.Contains(t, output, "for windows")
}

func TestMistakesAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	need.Program(t, "bash")
	for args, complaint := range map[string]string{
		"":                      "usage: ",
		"--version":             "usage: ",
		"--verbose out":         "usage: ",
		"--version 1.2 out":     "the version is like 1.2.3",
		"out darwin-arm64":      "darwin-arm64 is no target",
		"out linux-z80":         "Go has no target linux-z80",
		"out linux-mips":        "linux-mips needs its C compiler in CC",
		"--version=1.2.3 out x": "x is no target",
	} {
		script := hosttest.Start(t, []string{"CC="}, hosttest.Path("bindings/package"), strings.Fields(args)...)
		output, err := script.Result()
		require.Error(t, err, args)
		require.Contains(t, output, complaint, args)
		require.NoDirExists(t, filepath.Join(script.Dir, "out"))
	}
}
