package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// exportTags makes -tags work. Package singlechecker accepts the flag only so that old
// scripts run, and loads packages with no build flags, which leaves GOFLAGS as the way in.
func exportTags(args []string) error {
	list, given := tagsIn(args)
	if !given || strings.HasSuffix(args[len(args)-1], ".cfg") { // go vet has chosen the files
		return nil
	}
	// Setting the variable hides what "go env -w" stored, so start from what is in force.
	inForce, err := exec.Command("go", "env", "GOFLAGS").Output()
	if err != nil {
		return fmt.Errorf("go env GOFLAGS: %w", err)
	}
	tags := strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", \t\n'\"", r) })
	return os.Setenv("GOFLAGS", strings.TrimSpace(string(inForce))+" -tags="+strings.Join(tags, ","))
}

// tagsIn gives the value of the last -tags, which is the one that the go command would use.
func tagsIn(args []string) (list string, given bool) {
	for i, arg := range args {
		switch name, value, joined := strings.Cut(arg, "="); {
		case name != "-tags" && name != "--tags":
		case joined:
			list, given = value, true
		case i+1 < len(args):
			list, given = args[i+1], true
		}
	}
	return list, given
}

// tagsHelp corrects the help for -tags, which singlechecker defines and prints in one call.
type tagsHelp struct{ io.Writer }

func (h tagsHelp) Write(text []byte) (int, error) {
	_, err := io.WriteString(h.Writer, strings.Replace(string(text),
		"-tags string\n    \tno effect (deprecated)", "-tags list\n    \tbuild tags, as for go build", 1))
	return len(text), err
}
