package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agentrepute/repute/internal/importer/cell"
	"github.com/agentrepute/repute/internal/input"
)

// dates reads a file's dates, so that the same text is the same time in every row.
type dates struct {
	stated, settled cell.DateOrder
	// survey searches the file for a date that settles the order. It is nil once it has run.
	survey func() cell.DateOrder
}

func (d *dates) parse(text string, now time.Time) (*time.Time, error) {
	moment, err := d.read(text)
	switch {
	case errors.Is(err, cell.ErrOrderUnknown):
		return nil, fmt.Errorf("%w, and no row settles it; give --date-order dmy or --date-order mdy", err)
	case errors.Is(err, cell.ErrYearUnknown):
		return nil, fmt.Errorf("%w; give --date-order dmy if it is the day, or write the year in full", err)
	case err != nil:
		return nil, err
	}
	// A date cannot be moved back to fit: it is part of the key, which a later run must find again.
	if err = input.CompletedAt(&moment, now); err != nil && cell.MayBeLocal(moment, now) {
		err = fmt.Errorf(`%w; a date or time with no zone is read as UTC, so write yours, as in "%s%s", `+
			`or add it to a column of dates with --set "completed_at={COLUMN} 00:00%[3]s"`, err, moment.Format("2006-01-02 15:04"), zoneFor(moment, now))
	}
	return &moment, err
}

// read uses the order that other rows settle only for a date that has none of its own, as a dotted one has.
func (d *dates) read(text string) (time.Time, error) {
	if d.settled != cell.UnknownOrder && strings.Contains(text, "/") {
		return cell.Time(text, d.settled)
	}
	moment, err := cell.Time(text, d.stated)
	if !errors.Is(err, cell.ErrOrderUnknown) && !errors.Is(err, cell.ErrYearUnknown) {
		return moment, err
	}
	if d.survey != nil {
		d.settled, d.survey = d.survey(), nil
	}
	return cell.Time(text, d.settled)
}

// surveyDates looks for the first date that has only one reading.
func (f *fileReading) surveyDates(ctx context.Context) cell.DateOrder {
	for columns, row := range f.reread(ctx) {
		text, _ := columns.text(completedAtField, row)
		if order := cell.SettledOrder(text); order != cell.UnknownOrder {
			return order
		}
	}
	return cell.UnknownOrder
}

// zoneFor is this machine's offset from UTC if that would put a time in the past, or else a placeholder.
func zoneFor(moment, now time.Time) string {
	if _, seconds := now.Local().Zone(); moment.Sub(now) <= time.Duration(seconds)*time.Second {
		return now.Local().Format("-07:00")
	}
	return "+HH:MM"
}
