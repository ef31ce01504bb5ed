package golearn

import "regexp"

// A filter is the value of -run or -skip: alternatives, each with a pattern for
// every level of a test's name.
type filter []alternative

type alternative struct {
	top *regexp.Regexp
	// deep is set if it goes on to subtests.
	deep bool
}

// parseFilter splits a value as the package testing does.
func parseFilter(value string) (f filter, err error) {
	if value == "" {
		return nil, nil
	}
	start, slash, classes, groups := 0, -1, 0, 0
	for i := 0; i <= len(value) && err == nil; i++ {
		switch outside := classes == 0 && groups == 0; {
		case i == len(value) || value[i] == '|' && outside:
			a, end := alternative{deep: slash >= 0}, i
			if a.deep {
				end = slash
			}
			a.top, err = regexp.Compile(value[start:end])
			f, start, slash = append(f, a), i+1, -1
		case value[i] == '/' && outside && slash < 0:
			slash = i
		case value[i] == '\\' && i+1 < len(value):
			i++
		case value[i] == '[':
			classes++
		case value[i] == ']':
			classes = max(classes-1, 0)
		case value[i] == '(' && classes == 0:
			groups++
		case value[i] == ')' && classes == 0:
			groups--
		}
	}
	return f, err
}

// matches reports whether a filter matches all of a top-level test, and whether it may match some subtests.
func (f filter) matches(test string) (whole, part bool) {
	for _, a := range f {
		if a.top.MatchString(test) {
			whole, part = whole || !a.deep, part || a.deep
		}
	}
	return whole, part
}
