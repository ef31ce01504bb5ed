package op

import (
	"fmt"
	"strings"
	"time"

	"winnow/internal/lang"
)

// Headline sums up the selection in one sentence.
func (a *Affected) Headline() string {
	since := ""
	if a.Base != nil {
		since = fmt.Sprintf(" since %.7s (%s)", *a.Base, a.BaseLabel)
	}
	change := ""
	if len(a.Changed) > 0 {
		change = " for " + Plural(len(a.Changed), "changed file") + since
	}
	switch {
	case a.RunAll:
		return "Every test must run" + change + "."
	case a.Status == StatusNoChanges:
		return "Nothing has changed" + since + "."
	case a.Total == 0:
		return "Found no tests" + change + "."
	case a.Split != "":
		return fmt.Sprintf("Part %s has %d of %s%s.", a.Split, a.Selected, Plural(a.Total, "test"), change)
	case len(a.Changed) == 0:
		return fmt.Sprintf("Nothing has changed%s, but %d of %s failed last time.", since, a.Selected, Plural(a.Total, "test"))
	case a.Selected == 0 && len(a.Signals.Unavailable) > 0:
		return "No test that winnow knows is needed" + change + "."
	case a.Selected == 0:
		return "No test is needed" + change + "."
	}
	return fmt.Sprintf("%d of %s%s.", a.Selected, Plural(a.Total, "test"), change)
}

// Plural writes a count with its noun.
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// someFiles names the first of several files.
func someFiles(files []string) string {
	if len(files) == 1 {
		return files[0]
	}
	return files[0] + " and " + Plural(len(files)-1, "more file")
}

// Shorten cuts a text to its first line, and to a number of characters.
func Shorten(text string, most int) string {
	line, _, more := strings.Cut(text, "\n")
	if runes := []rune(line); len(runes) > most {
		return string(runes[:max(0, most-1)]) + "…"
	} else if more {
		return line + " …"
	}
	return line
}

// SomeIDs lists a few ids, and counts the rest.
func SomeIDs(ids []string) string {
	const most = 4
	if len(ids) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(ids[:most-1], ", "), len(ids)-most+1)
	}
	return strings.Join(ids, ", ")
}

// Age writes the time since a moment in its largest unit.
func Age(at time.Time) string {
	switch age := max(0, time.Since(at)); {
	case age < time.Minute:
		return fmt.Sprintf("%ds", age/time.Second)
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", age/(24*time.Hour))
	}
}

// Duration writes some milliseconds in a unit that suits them.
func Duration(millis float64) string {
	switch {
	case millis < 10:
		return fmt.Sprintf("%.1f ms", millis)
	case millis < 1000:
		return fmt.Sprintf("%.0f ms", millis)
	case millis < 60_000:
		return fmt.Sprintf("%.1f s", millis/1000)
	}
	return (time.Duration(millis) * time.Millisecond).Round(time.Second).String()
}

// SymbolWords puts words in place of the names that no source file has.
func SymbolWords(names string) string {
	return strings.NewReplacer(
		lang.LoadName, "(top level)", lang.MainName, "(main block)", lang.DoctestName, "(doctests)", lang.TypesName, "(types)", lang.TitlePrefix, "",
		lang.ImportsName, "(imports)", lang.PassedPrefix, "",
	).Replace(names)
}
