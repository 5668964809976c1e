// Code generated from Tandem's internal/csvtable/table.go, which an example may not import. DO NOT EDIT.

// Package csvtable reads the CSV of traces as people and spreadsheets save it.
package csvtable

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes     = 64 << 20
	maxTitleRows = 20
	maxLineBytes = 64 << 10
)

// Row is one line below the header. It is valid during one call only.
type Row struct {
	columns map[string]int
	cells   []string
	line    int
}

// Read calls each for every row that is not blank, and stops at its first error.
// The header is the first line with all the required columns, which are given in
// lower case. Commas, semicolons or tabs separate the cells. A table with no rows is
// an error.
func Read(r io.Reader, required []string, each func(Row) error) error {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	if err != nil {
		return err
	}
	if len(data) > maxBytes {
		return fmt.Errorf("the file is over the limit of %d MiB", maxBytes>>20)
	}
	var row Row
	var header []string
	var separator rune
	rows := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))) {
		row.line++
		if len(line) > maxLineBytes {
			return fmt.Errorf("line %d is over the limit of %d KiB", row.line, maxLineBytes>>10)
		}
		if strings.Trim(line, " \t\n,;\"") == "" {
			continue
		}
		if header == nil {
			if header, separator = parseHeader(line, required); header != nil {
				row.columns, err = index(header)
			} else if row.line > maxTitleRows {
				break
			}
		} else {
			rows++
			row.cells, err = parseRow(line, separator, len(header))
			if err == nil {
				err = each(row)
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", row.line, err)
		}
	}
	if header == nil {
		return fmt.Errorf("found no header row that names %s", strings.Join(required, " and "))
	}
	if rows == 0 {
		return errors.New("there are no rows below the header")
	}
	return nil
}

func parseHeader(line string, required []string) (names []string, separator rune) {
	for _, separator := range ",;\t" {
		names, _ := split(strings.ToLower(line), separator)
		for i, name := range names {
			names[i] = strings.Join(strings.Fields(name), "_")
		}
		if !slices.ContainsFunc(required, func(name string) bool { return !slices.Contains(names, name) }) {
			return names, separator
		}
	}
	return nil, 0
}

// parseRow allows cells past the last column only if they are empty.
func parseRow(line string, separator rune, columns int) ([]string, error) {
	cells, err := split(line, separator)
	if len(cells) > columns && strings.Join(cells[columns:], "") != "" {
		return nil, fmt.Errorf("%.60q has more cells than the header's %d", strings.TrimSpace(line), columns)
	}
	return cells, err
}

func index(header []string) (map[string]int, error) {
	columns := map[string]int{}
	for i, name := range header {
		if _, seen := columns[name]; seen && name != "" {
			return nil, fmt.Errorf("two columns are named %.40q", name)
		}
		columns[name] = i
	}
	return columns, nil
}

func split(line string, separator rune) (cells []string, err error) {
	if strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(strings.TrimRight(line, " \n")))
		reader.Comma, reader.TrimLeadingSpace = separator, separator != '\t'
		if cells, err = reader.Read(); err != nil {
			return nil, fmt.Errorf("%.60q has a misplaced quote", strings.TrimSpace(line))
		}
	} else {
		cells = strings.Split(line, string(separator))
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells, nil
}

// Has reports whether the header names column.
func (r Row) Has(column string) bool {
	_, ok := r.columns[column]
	return ok
}

// Text is a cell without the spaces around it; a missing cell is empty.
func (r Row) Text(column string) string {
	if i, ok := r.columns[column]; ok && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// Refuse returns an error that quotes a cell and says what was wanted there.
func (r Row) Refuse(column, want string) error {
	return fmt.Errorf("%s is %.40q, want %s", column, r.Text(column), want)
}
