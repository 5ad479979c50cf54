// Package page cuts lists into Relay connections with keyset cursors.
package page

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentrepute/repute/internal/fault"
)

// The page sizes.
const (
	DefaultSize = 20
	MaxSize     = 100
	// MaxScan is the most rows that a page examines for conditions that no one index serves.
	MaxScan = 2000
)

// ErrBadCursor is the answer to a cursor that the list did not issue.
var ErrBadCursor = fault.New(fault.BadUserInput, "after is not a cursor of this list")

// Request is a connection's arguments, as the caller sent them.
type Request struct {
	First *int
	After *string
}

// Window is a checked Request.
type Window struct {
	list  string
	Size  int
	After string // the sort key to go on from; empty on the first page
}

// Window checks the request. The list's name goes into its cursors, so that no other list takes them.
func (r Request) Window(list string) (Window, error) {
	window := Window{list: list + "\n", Size: DefaultSize}
	if r.First != nil {
		window.Size = *r.First
	}
	if err := checkSize("first", window.Size); err != nil {
		return Window{}, err
	}
	var ok bool
	if window.After, ok = window.key(r.After); !ok {
		return Window{}, ErrBadCursor
	}
	return window, nil
}

func checkSize(argument string, size int) error {
	if size < 0 || size > MaxSize {
		return fault.New(fault.BadUserInput, "%s must be from 0 to %d", argument, MaxSize)
	}
	return nil
}

// Limit is the number of rows to fetch: one more than the page, to learn whether another follows.
func (w Window) Limit() int { return w.Size + 1 }

// Before reads the key of a list that descends by a number. On the first page it excludes nothing.
func (w Window) Before() (int, error) {
	if w.After == "" {
		return math.MaxInt, nil
	}
	number, err := strconv.Atoi(w.After)
	if err != nil {
		return 0, ErrBadCursor
	}
	return number, nil
}

// Connection is one page of a list.
type Connection[T any] struct {
	Edges    []Edge[T]
	PageInfo Info
}

// Edge is an item with its cursor.
type Edge[T any] struct {
	Place
	Node T
}

// Place is where an item lies in its list.
type Place struct{ list, key string }

// Cursor is encoded on demand, as few queries ask for each edge's.
func (p Place) Cursor() string { return base64.RawURLEncoding.EncodeToString([]byte(p.list + p.key)) }

// Info says where a page lies in its list.
type Info struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

// Nodes returns the items alone.
func (c *Connection[T]) Nodes() []T {
	nodes := make([]T, len(c.Edges))
	for i, edge := range c.Edges {
		nodes[i] = edge.Node
	}
	return nodes
}

// Of makes a page from up to Limit rows. For each row, item returns its sort key and its view.
func Of[Row, T any](w Window, rows []Row, item func(Row) (string, T)) *Connection[T] {
	page := &Connection[T]{
		Edges:    make([]Edge[T], min(len(rows), w.Size)),
		PageInfo: Info{HasNextPage: len(rows) > w.Size, HasPreviousPage: w.After != ""},
	}
	for i := range page.Edges {
		key, node := item(rows[i])
		page.Edges[i] = Edge[T]{Place{w.list, key}, node}
	}
	if count := len(page.Edges); count > 0 {
		page.PageInfo.StartCursor = new(page.Edges[0].Cursor())
		page.PageInfo.EndCursor = new(page.Edges[count-1].Cursor())
	}
	return page
}

// Convert makes a page of other views, and leaves out the items for which view reports false.
func Convert[From, To any](from *Connection[From], view func(From) (To, bool)) *Connection[To] {
	to := &Connection[To]{PageInfo: from.PageInfo}
	for _, edge := range from.Edges {
		if node, ok := view(edge.Node); ok {
			to.Edges = append(to.Edges, Edge[To]{edge.Place, node})
		}
	}
	return to
}

// ScannedTo says that the rows were examined only as far as a sort key, if any.
// A page that is not full then goes on from there.
func (c *Connection[T]) ScannedTo(w Window, key string) *Connection[T] {
	if key != "" && !c.PageInfo.HasNextPage {
		c.PageInfo.HasNextPage, c.PageInfo.EndCursor = true, new(w.Cursor(key))
	}
	return c
}

// Cursor is what a caller sends to go on from a sort key.
func (w Window) Cursor(key string) string { return Place{w.list, key}.Cursor() }

// key reads a cursor, if there is one, and reports whether the list could have issued it.
// Typed clients send an empty one for none.
func (w Window) key(cursor *string) (string, bool) {
	if cursor == nil || *cursor == "" {
		return "", true
	}
	decoded, err := base64.RawURLEncoding.DecodeString(*cursor)
	key, ours := strings.CutPrefix(string(decoded), w.list)
	return key, err == nil && ours && key != "" && utf8.ValidString(key) && !strings.ContainsRune(key, 0)
}
