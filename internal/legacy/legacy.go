// Package legacy reads the SQLite databases of Chisel and Gaffer.
//
// It opens only a copy, so the source keeps its bytes and its folder gains no
// file. A row that makes no sense is counted and left out. Names and paths are
// as the source has them: joining them to a project's tests is the caller's job.
package legacy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"winnow/internal/report"
)

// A Kind is the tool that wrote a database.
type Kind string

// The kinds.
const (
	Chisel Kind = "chisel"
	Gaffer Kind = "gaffer"
)

// A Database is what a source holds.
type Database struct {
	Kind Kind
	// Results is Chisel's and Runs is Gaffer's, each oldest first.
	Results []Result
	Runs    []Run
	// Invalid counts the results that make no sense or whose run does not, and
	// Unfinished those of runs that did not finish.
	Invalid, Unfinished int

	faults []fault
	// horizon is the latest time that a row may have.
	horizon time.Time
}

// A fault is one thing that is wrong with some rows of a table.
type fault struct {
	table, what, first string
	rows               int
}

// clockSlack is how far the clock that wrote a row may have been ahead. A later
// row would count as the latest until its time came.
const clockSlack = 5 * time.Minute

// Read reads a database, and tells its kind by its tables.
func Read(ctx context.Context, path string, now time.Time) (*Database, error) {
	source, err := openCopy(ctx, path)
	if err != nil {
		return nil, err
	}
	defer source.close()
	d := &Database{horizon: now.Add(clockSlack)}
	switch {
	case source.has("test_runs") && source.has("test_executions"):
		d.Kind, err = Gaffer, d.readGaffer(ctx, source)
	case source.has("test_results"):
		d.Kind, err = Chisel, d.readChisel(ctx, source)
	default:
		err = errors.New("it has neither Chisel's table test_results nor Gaffer's test_runs and test_executions; " + nameAnother)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

const nameAnother = "name a chisel.db or a .gaffer/data.db"

// reject notes that a row is left out. Row is how a user can find it.
func (d *Database) reject(table, what, row string) {
	at := slices.IndexFunc(d.faults, func(f fault) bool { return f.table == table && f.what == what })
	if at < 0 {
		at, d.faults = len(d.faults), append(d.faults, fault{table: table, what: what, first: row})
	}
	d.faults[at].rows++
}

// Warnings has a sentence for each thing that is wrong with some rows.
func (d *Database) Warnings() (all []string) {
	for _, f := range d.faults {
		rows := "1 row"
		if f.rows > 1 {
			rows = strconv.Itoa(f.rows) + " rows"
		}
		all = append(all, fmt.Sprintf("%s has %s %s, such as %.100q", f.table, rows, f.what, f.first))
	}
	return all
}

// timeOf reads RFC 3339, or SQLite's own form. A time without a zone is in UTC.
// Trouble is empty, or says what is wrong with the row.
func (d *Database) timeOf(text string) (at time.Time, trouble string) {
	text = strings.Replace(strings.TrimSpace(text), " ", "T", 1)
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		at, err = time.Parse("2006-01-02T15:04:05", text)
	}
	switch {
	case err != nil || at.Unix() < 0:
		return at, "with an unreadable time"
	case at.After(d.horizon):
		return at, "with a time in the future"
	}
	return at.UTC(), ""
}

// number reads a count or a duration, which is 0 if it is absent or impossible.
func number(text string) float64 {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 && n <= math.MaxInt32 {
		return n
	}
	return 0
}

func milliseconds(text string) time.Duration {
	return min(time.Duration(number(text)*float64(time.Millisecond)), report.MaxDuration)
}

func tidy(text string) string { return strings.TrimSpace(report.Clean(text)) }
