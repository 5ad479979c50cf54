package page

import (
	"slices"

	"github.com/agentrepute/repute/internal/fault"
)

// TwoWayRequest is the arguments of a connection that also pages backwards.
type TwoWayRequest struct {
	First, Last   *int
	After, Before *string
}

// Range is a checked TwoWayRequest: the first or last items between two sort keys.
type Range struct {
	Window
	Until    string // the sort key to stop short of; empty at the end of the list
	Backward bool   // the page is the last items, and its rows are read in reverse
}

// Range checks the request. Last, if given, takes the place of First.
func (r TwoWayRequest) Range(list string) (Range, error) {
	forward := Request{First: r.First, After: r.After}
	if r.Last != nil {
		if err := checkSize("last", *r.Last); err != nil {
			return Range{}, err
		}
		forward.First = r.Last
	}
	window, err := forward.Window(list)
	if err != nil {
		return Range{}, err
	}
	until, ok := window.key(r.Before)
	if !ok {
		return Range{}, fault.New(fault.BadUserInput, "before is not a cursor of this list")
	}
	return Range{window, until, r.Last != nil}, nil
}

// OfRange is Of for rows in the order that they were read. Of the flags in its Info, it sets only
// what the rows show, and HasPreviousPage on a forward page with After.
func OfRange[Row, T any](r Range, rows []Row, item func(Row) (string, T)) *Connection[T] {
	page := Of(r.Window, rows, item)
	if r.Backward {
		slices.Reverse(page.Edges)
		read := page.PageInfo
		page.PageInfo = Info{
			HasPreviousPage: read.HasNextPage, StartCursor: read.EndCursor, EndCursor: read.StartCursor,
		}
	}
	return page
}
