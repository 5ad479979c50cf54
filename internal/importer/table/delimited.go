package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// delimited reads the rows below a header.
type delimited struct {
	header header
	text   *textReader
	reader *csv.Reader
	// The first data row's line and number of cells.
	firstLine, firstWidth int
}

func (t *Table) openDelimited(head []byte, options Options) error {
	header, err := findHeader(head, options.Wanted)
	if err != nil {
		return err
	}
	if header.named > MaxColumns {
		return problemAt(header.line, "there are more columns than the limit of %d; leave out those that are not needed", MaxColumns)
	}
	text := bufio.NewReader(t.text)
	for range header.line - 1 {
		line, err := text.ReadString('\n')
		if err != nil {
			return err
		}
		if Fold(line) != "" && !separatorLine.MatchString(line) {
			t.TitleLines++
		}
	}
	d := &delimited{header: header, text: t.text, reader: newCSVReader(text, header.separator)}
	if _, err := d.reader.Read(); err != nil {
		return d.explain(err)
	}
	t.Columns, t.rows = header.names, d.rows
	return nil
}

func (d *delimited) rows(yield func(Row, error) bool) {
	row := Row{Place: Place{Line: d.header.line}}
	for {
		d.text.startRow(row.Place.Line + 1)
		record, err := d.reader.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			// After any other error, it is not known where the next row starts.
			if yield(Row{}, d.explain(err)) && errors.Is(err, csv.ErrBareQuote) {
				continue
			}
			return
		}
		line, _ := d.reader.FieldPos(0)
		row.Place.Line, row.Cells = line+d.header.line-1, row.Cells[:0]
		if d.reader.LazyQuotes && slices.ContainsFunc(record, swallowedRows) {
			yield(Row{}, strayQuote(row.Place.Line))
			return
		}
		for _, text := range record {
			row.Cells = append(row.Cells, Cell{Text: trim(text)})
		}
		if !slices.ContainsFunc(row.Cells, filled) || d.repeatsHeader(row) {
			continue
		}
		if !yield(row, d.checkAlignment(row)) {
			return
		}
	}
}

func filled(cell Cell) bool { return cell.Text != "" || cell.Nested }

// repeatsHeader finds the seams of files that were joined end to end.
func (d *delimited) repeatsHeader(row Row) bool {
	for i, name := range d.header.names {
		if row.Cell(i).Text != name {
			return false
		}
	}
	return true
}

// checkAlignment refuses a row whose cells may have slipped out of their
// columns, as 85,5 does when its comma is not quoted.
func (d *delimited) checkAlignment(row Row) error {
	width, names := len(row.Cells), d.header.names
	if d.firstLine == 0 {
		d.firstLine, d.firstWidth = row.Place.Line, width
	}
	if width > len(names) && slices.ContainsFunc(row.Cells[len(names):], filled) {
		return problemAt(row.Place.Line, "this row has %d cells and the header has %d; %s", width, len(names), d.advice())
	}
	for _, column := range d.header.wanted {
		if column >= width {
			return &Problem{row.Place, names[column], fmt.Sprintf(
				"the row %s ends before this column; complete it, or remove it if it is not a result", Quote(row.Cells[0].Text))}
		}
		if next := column + 1; next < len(names) && names[next] == "" && filled(row.Cell(next)) {
			return &Problem{row.Place, names[column], fmt.Sprintf(
				"%s follows in a column that has no name; name that column, or %s", Quote(row.Cells[next].Text), d.advice())}
		}
	}
	// Surplus empty cells are harmless if every row has them, or if the last
	// column is one that is read, since what slipped into it would be noticed.
	lastIsRead := slices.Contains(d.header.wanted, len(names)-1)
	if width != d.firstWidth && max(width, d.firstWidth) > len(names) && !lastIsRead {
		return problemAt(row.Place.Line, "this row has %d cells and line %d has %d; %s", width, d.firstLine, d.firstWidth, d.advice())
	}
	return nil
}

// swallowedRows finds what an unclosed quote does where quoting is lenient.
func swallowedRows(text string) bool {
	return strings.Contains(text, "\n") && strings.Contains(text, "\t")
}

func (d *delimited) advice() string {
	return fmt.Sprintf("put quotes around any value that holds %q", d.header.separator)
}

func (d *delimited) explain(err error) error {
	syntax, ok := errors.AsType[*csv.ParseError](err)
	if !ok {
		return err
	}
	return strayQuote(syntax.StartLine + d.header.line - 1)
}

func strayQuote(line int) *Problem {
	return problemAt(line, `a quote is stray, never closed, or followed by a space; `+
		`put the whole value in quotes, with no space after them, and double those inside it, as in "a ""b"" c"`)
}
