// Package table turns CSV, TSV, JSON and JSON Lines into rows of named text
// cells, one row at a time. It knows nothing of what the cells mean.
package table

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode"
)

// The limits that keep memory flat whatever a file holds.
const (
	MaxRowBytes = 4 << 20
	MaxDepth    = 64
	MaxColumns  = 1000
)

// Options say where in a file the table is.
type Options struct {
	// Encoding is a WHATWG label. If it is empty, the file decides.
	Encoding string
	// Rows is the dotted path of the JSON value that holds the rows.
	Rows string
	// Wanted are the names of the columns that the caller will read. They
	// identify the header among title rows, and the nested JSON fields to open.
	Wanted []string
}

// Place is where a row is in its file.
type Place struct {
	Line int
	// Row numbers JSON rows, many of which may share a line. It is otherwise 0.
	Row int
}

func (p Place) String() string {
	if p.Row == 0 || p.Row == p.Line {
		return fmt.Sprintf("line %d", p.Line)
	}
	return fmt.Sprintf("line %d (row %d)", p.Line, p.Row)
}

// Problem is something that the file's owner must mend or explain.
type Problem struct {
	Place  Place  // zero if it concerns the whole file
	Column string // empty if it concerns the whole row
	Cause  string
}

func (p *Problem) Error() string {
	var where []string
	if p.Place.Line > 0 {
		where = append(where, p.Place.String())
	}
	if p.Column != "" {
		where = append(where, "column "+Quote(p.Column))
	}
	if len(where) == 0 {
		return p.Cause
	}
	return strings.Join(where, ", ") + ": " + p.Cause
}

func problemAt(line int, format string, args ...any) *Problem {
	return &Problem{Place: Place{Line: line}, Cause: fmt.Sprintf(format, args...)}
}

// Cell is one value, trimmed. JSON's null is empty.
type Cell struct {
	Text string
	// Nested marks a JSON array or object, which has no text.
	Nested bool
}

// Row is valid until the next one is read.
type Row struct {
	Place Place
	// Cells follow the order of Table.Columns, and may end before they do.
	Cells []Cell
}

// Cell returns the cell of a column, which is empty if the row lacks it.
func (r Row) Cell(column int) Cell {
	if column < 0 || column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// Table is one pass over a file.
type Table struct {
	// Columns are the names seen so far. JSON rows add to them as they are read.
	Columns []string
	// Encoding names the encoding if it had to be assumed.
	Encoding string
	// TitleLines counts the lines above the header.
	TitleLines int
	// Keyed says that the rows are the values of a JSON object, whose keys are the first column.
	Keyed bool
	// Lists are the keys of a lone JSON object that seem to hold rows.
	Lists []string
	// Beside are the keys that were passed over on the way to Options.Rows.
	Beside []string
	// BesideValues are the values of those keys, cut short if they are long.
	BesideValues []Cell

	text *textReader
	rows iter.Seq2[Row, error]
}

// Open finds the table in a file, whose format it takes from the content.
// An error that the file's owner can mend is a *Problem.
func Open(file *io.SectionReader, options Options) (*Table, error) {
	source, err := newSource(file, options.Encoding)
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(source.open(), headBytes))
	if err != nil {
		return nil, err
	}
	table := &Table{Encoding: source.assumed, text: source.open()}
	start := bytes.TrimSpace(head)
	switch {
	case len(start) == 0:
		err = problemAt(0, "the file is empty")
	case bytes.HasPrefix(start, []byte("<")):
		err = problemAt(0, "this is HTML or XML; save the table as CSV")
	case startsAsJSON.Match(start):
		err = table.openJSON(source, options)
	case wrapsJSON.Match(start):
		err = problemAt(1, "a comment or code fence stands before the JSON; remove it")
	case options.Rows != "":
		err = problemAt(0, "--rows is for JSON, and this file is not JSON")
	default:
		err = table.openDelimited(head, options)
	}
	return table, err
}

// Rows yields each row that is not empty. It goes on after a bad row where the
// format allows, and may be ranged over once.
func (t *Table) Rows() iter.Seq2[Row, error] { return t.rows }

// BytesRead is how far into the file reading has come.
func (t *Table) BytesRead() int64 {
	offset, _ := t.text.file.Seek(0, io.SeekCurrent) // cannot fail on a section
	return offset
}

// Fold reduces a column's name to its letters and digits in lower case, so
// that "Completed At", "completedAt" and "completed_at" are one name.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Quote makes a file's text safe and short enough for a terminal.
func Quote(text string) string {
	const longest = 80
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return fmt.Sprintf("%q", text)
}

// QuoteAll lists texts for a message, up to a readable number.
func QuoteAll(texts []string) string {
	const most = 30
	var quoted []string
	for _, text := range texts[:min(len(texts), most)] {
		quoted = append(quoted, Quote(text))
	}
	if len(texts) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(texts)-most))
	}
	return cmp.Or(strings.Join(quoted, ", "), "none")
}

// trim also drops the invisible marks that pasting and joining files leave.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b'
	})
}
