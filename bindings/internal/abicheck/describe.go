package main

import (
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

var (
	ours     = regexp.MustCompile(`^(?i:tandem|ggpo)`)
	private  = regexp.MustCompile(`^(?i:tandem_detail_)|_H$`)
	function = regexp.MustCompile(`(?m)\*/ [^(]*\b((?:tandem|ggpo)_\w+) \(`) // in gcc's -aux-info
	macro    = regexp.MustCompile(`(?m)^#define (\w+)(.*)$`)
)

// pointerTo prefixes the variable by which a function's type gets into the debugging information.
const pointerTo = "pointer_to_"

func public(name string) bool { return ours.MatchString(name) && !private.MatchString(name) }

// describe has the compiler say what the headers declare, so that their layout and comments do not count.
func describe(headers []string) (facts, error) {
	folder, err := os.MkdirTemp("", "abicheck")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	gcc := func(source string, args ...string) (string, error) {
		for _, header := range headers {
			args = append(args, "-include", header)
		}
		command := exec.Command("gcc", append(args, "-xc", "-")...)
		command.Stdin, command.Stderr = strings.NewReader(source), os.Stderr
		out, err := command.Output()
		return string(out), err
	}

	found, object := facts{}, filepath.Join(folder, "headers.o")
	macros, err := gcc("", "-E", "-dM")
	if err != nil {
		return nil, err
	}
	for _, m := range macro.FindAllStringSubmatch(macros, -1) {
		if public(m[1]) {
			found["macro "+m[1]] = strings.TrimSpace(m[2])
		}
	}
	prototypes, err := gcc("", "-fsyntax-only", "-aux-info", "/dev/stdout")
	if err != nil {
		return nil, err
	}
	var source strings.Builder
	for _, m := range function.FindAllStringSubmatch(prototypes, -1) {
		fmt.Fprintf(&source, "__typeof__(%s) *%s%[1]s;\n", m[1], pointerTo)
	}
	if _, err := gcc(source.String(), "-c", "-g", "-fno-eliminate-unused-debug-types", "-o", object); err != nil {
		return nil, err
	}
	return found, found.readTypes(object)
}

func (f facts) readTypes(object string) error {
	file, err := elf.Open(object)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := file.DWARF()
	if err != nil {
		return err
	}
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		if entry == nil {
			return err
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		name, isFunction := strings.CutPrefix(name, pointerTo)
		at, typed := entry.Val(dwarf.AttrType).(dwarf.Offset)
		switch {
		case !public(name):
		case entry.Tag == dwarf.TagEnumerator:
			f["constant "+name] = fmt.Sprint(entry.Val(dwarf.AttrConstValue))
		case typed && (isFunction || entry.Tag == dwarf.TagTypedef):
			t, err := data.Type(at)
			if err != nil {
				return err
			}
			f.addType(name, t, isFunction)
		}
	}
}

func (f facts) addType(name string, t dwarf.Type, isFunction bool) {
	switch structure, _ := t.(*dwarf.StructType); {
	case isFunction:
		f["function "+name] = strings.TrimPrefix(t.String(), "*")
	case structure != nil && !structure.Incomplete:
		f["sizeof "+name] = strconv.FormatInt(structure.ByteSize, 10)
		for _, field := range structure.Field {
			f["field "+name+"."+field.Name] = fmt.Sprintf("at %d, %v", field.ByteOffset, field.Type)
		}
	case structure != nil:
		f["type "+name] = "opaque"
	default:
		kind, _, _ := strings.Cut(t.String(), " {") // an enum may gain constants
		f["type "+name] = kind
	}
}
