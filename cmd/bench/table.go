package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A table has a row for each kind of work, and a column for each subject.
type table struct {
	rows, columns []string
	cells         map[[2]string]string
}

// set also shows the figure at once, since the whole table takes long.
func (t *table) set(row string, s *subject, format string, args ...any) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, s.name) {
		t.columns = append(t.columns, s.name)
	}
	if t.cells == nil {
		t.cells = map[[2]string]string{}
	}
	t.cells[[2]string{row, s.name}] = fmt.Sprintf(format, args...)
	fmt.Fprintf(os.Stderr, "%s: %s: %s\n", s.name, row, t.cells[[2]string{row, s.name}])
}

// print writes it as Markdown.
func (t *table) print(out io.Writer) {
	_, _ = fmt.Fprintf(out, "\n| | %s |\n|---|%s\n", strings.Join(t.columns, " | "), strings.Repeat("---|", len(t.columns)))
	for _, row := range t.rows {
		cells := []string{row}
		for _, column := range t.columns {
			cells = append(cells, t.cells[[2]string{row, column}])
		}
		_, _ = fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
	}
}

// span writes a time with two or three digits.
func span(seconds float64) string {
	switch {
	case seconds < 1:
		return fmt.Sprintf("%.0f ms", 1e3*seconds)
	case seconds < 10:
		return fmt.Sprintf("%.2f s", seconds)
	}
	return fmt.Sprintf("%.0f s", seconds)
}

func quantile(values []float64, q float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[min(len(sorted)-1, int(q*float64(len(sorted))))]
}

// measureTable measures each repository, and then copies of them all.
func (b *bench) measureTable(temp string, repositories []string) error {
	var total cost
	for i, repository := range repositories {
		s, err := newSubject(filepath.Base(repository), filepath.Join(temp, fmt.Sprint(i)), []string{repository}, 1)
		if err == nil {
			_, err = b.measure(s, b.runs)
		}
		if err == nil && b.peers {
			err = b.measurePeers(s)
		}
		if err != nil {
			return fmt.Errorf("measure %s: %w", repository, err)
		}
	}
	if b.copies > 1 {
		one, err := newSubject("one copy", filepath.Join(temp, "one"), repositories, 1)
		if err == nil {
			total, err = b.coldIndex(one, 3, new(table))
		}
		if err == nil {
			err = b.measureCopies(filepath.Join(temp, "copies"), repositories, total)
		}
		if err != nil {
			return fmt.Errorf("measure %d copies: %w", b.copies, err)
		}
	}
	if b.speeds.print(os.Stdout); b.peers {
		b.others.print(os.Stdout)
	}
	if b.shapes {
		return b.measureShapes(temp)
	}
	return nil
}

func (b *bench) measureCopies(dir string, repositories []string, one cost) error {
	s, err := newSubject(fmt.Sprint(b.copies, " copies of all"), dir, repositories, b.copies)
	if err != nil {
		return err
	}
	// A cold index of so much takes minutes, and each answer a second.
	b.edits = (b.edits + 1) / 2
	all, err := b.measure(s, 1)
	if err == nil {
		b.speeds.set("Cold index, against one copy", s, "%.1f× the time, %.1f× the memory", all.seconds/one.seconds, all.megabytes/one.megabytes)
	}
	return err
}

func (b *bench) measure(s *subject, coldRuns int) (cold cost, err error) {
	b.speeds.set("Files", s, "%d", s.files)
	b.speeds.set("Source", s, "%d files, %.1f MB", len(s.sources), float64(s.size)/1e6)
	if cold, err = b.coldIndex(s, coldRuns, &b.speeds); err != nil {
		return cold, err
	}
	for _, step := range []func(*subject) error{b.snapshotSize, b.idleUpdate, b.affected, b.watched} {
		if err := step(s); err != nil {
			return cold, err
		}
	}
	return cold, b.switchBranch(s, cold.seconds)
}
