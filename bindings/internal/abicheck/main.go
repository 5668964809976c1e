// Command abicheck holds the C headers to what a release has promised. It needs gcc, on linux/amd64.
//
//	abicheck HEADER...                   prints their facts, one a line
//	abicheck -against BASELINE HEADER... fails unless a program built on those facts still works
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// facts are what each name stands for, such as "field tandem_tick.frame" and "at 8, int64_t".
type facts map[string]string

func (f facts) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&text, "%s: %s\n", name, f[name])
	}
	return text.String()
}

func parse(text string) facts {
	f := facts{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			f[name] = strings.TrimSpace(value)
		}
	}
	return f
}

// breaks lists what is gone or changed. Only a struct that begins with its size may grow, and not into its padding.
func breaks(released, now facts) (found []string) {
	const version = "macro TANDEM_ABI_VERSION"
	for _, name := range slices.Sorted(maps.Keys(released)) {
		was, is := released[name], now[name]
		structure, isSize := strings.CutPrefix(name, "sizeof ")
		grows := name == version || isSize && released["field "+structure+".size"] == "at 0, uint32_t"
		switch _, kept := now[name]; {
		case !kept:
			found = append(found, name+" is gone")
		case was != is && (!grows || number(is) < number(was)):
			found = append(found, fmt.Sprintf("%s was %q, and is %q", name, was, is))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		field, isField := strings.CutPrefix(name, "field ")
		structure, _, _ := strings.Cut(field, ".")
		if _, old := released[name]; isField && !old && number(strings.TrimPrefix(now[name], "at ")) < number(released["sizeof "+structure]) {
			found = append(found, name+" lies in what was padding")
		}
	}
	if found == nil && len(now) > len(released) && now[version] == released[version] {
		found = append(found, version+" must rise, since there is something new")
	}
	return found
}

func number(text string) int {
	digits, _, _ := strings.Cut(text, ",")
	n, _ := strconv.Atoi(digits) // 0 for a fact that is missing
	return n
}

func main() {
	log.SetFlags(0)
	baseline := flag.String("against", "", "the `FILE` of a release's facts")
	flag.Parse()
	now, err := describe(flag.Args())
	if err != nil {
		log.Fatal(err)
	}
	if *baseline == "" {
		fmt.Print(now)
		return
	}
	released, err := os.ReadFile(*baseline)
	if err != nil {
		log.Fatal(err)
	}
	if found := breaks(parse(string(released)), now); found != nil {
		log.Fatal("incompatible with the released C headers:\n", strings.Join(found, "\n"))
	}
}
