// Package flagenv lets a server's flags come from its environment.
package flagenv

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Fill sets each flag that the command line did not, and that is not excepted, from its
// variable: with the prefix GAME_, --key-file is GAME_KEY_FILE. An empty one counts as absent.
func Fill(flags *pflag.FlagSet, prefix string, except ...string) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := prefix + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" || f.Changed || slices.Contains(except, f.Name) {
			return
		}
		if setErr := flags.Set(f.Name, value); setErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, setErr))
		}
	})
	return err
}

// Unused lists the variables with the prefix that stand for no flag, as when one is misspelt.
func Unused(prefix string, sets ...*pflag.FlagSet) (names []string) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		flag, ours := strings.CutPrefix(name, prefix)
		flag = strings.ToLower(strings.ReplaceAll(flag, "_", "-"))
		if ours && !slices.ContainsFunc(sets, func(set *pflag.FlagSet) bool { return set.Lookup(flag) != nil }) {
			names = append(names, name)
		}
	}
	return names
}
