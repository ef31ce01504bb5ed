package collect

import (
	"slices"
	"strings"
)

// goSwitches are the flags of go test that take no value.
const goSwitches = " a n x v c i h help json race msan asan cover work trimpath modcacherw linkshared buildvcs " +
	"short failfast fullpath benchmem artifacts "

// A goCall is the arguments of a go test command.
type goCall struct {
	// lead ends with "test". The flags are on either side of the packages.
	lead, before, packages, after []string
	// flags holds the last value of each flag, with those of GOFLAGS.
	flags map[string]string
}

// parseGoCall returns nil if the command is not go test.
func parseGoCall(args []string, goflags string) *goCall {
	at := 0
	if len(args) > 0 && strings.HasPrefix(args[0], "-C=") {
		at = 1
	} else if len(args) > 0 && args[0] == "-C" {
		at = 2
	}
	if at >= len(args) || args[at] != "test" {
		return nil
	}
	c := &goCall{lead: args[:at+1], flags: map[string]string{}}
	for _, words := range [][]string{strings.Fields(goflags), args[:at]} {
		for len(words) > 0 {
			words = words[c.readFlag(words):]
		}
	}
	closed := false
	for rest := args[at+1:]; len(rest) > 0; {
		n := 1
		if strings.HasPrefix(rest[0], "-") {
			n = c.readFlag(rest)
			closed = closed || len(c.packages) > 0 || rest[0] == "--" || strings.TrimLeft(rest[0], "-") == "args"
		}
		switch {
		case closed:
			c.after = append(c.after, rest[:n]...)
		case strings.HasPrefix(rest[0], "-"):
			c.before = append(c.before, rest[:n]...)
		default:
			c.packages = append(c.packages, rest[0])
		}
		rest = rest[n:]
	}
	return c
}

// readFlag notes the flag that words start with, and returns its number of words.
func (c *goCall) readFlag(words []string) int {
	name, value, joined := strings.Cut(strings.TrimPrefix(strings.TrimLeft(words[0], "-"), "test."), "=")
	switch {
	case joined:
	case len(words) == 1 || name == "" || name == "args" || strings.Contains(goSwitches, " "+name+" "):
		value = "true"
	default:
		// An unknown flag is the test's own, and may be a switch.
		if !strings.HasPrefix(words[1], "-") || strings.HasSuffix(name, "flags") {
			c.flags[name] = words[1]
			return 2
		}
		value = "true"
	}
	c.flags[name] = value
	return 1
}

func (c *goCall) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.flags[name] != "" })
}

func (c *goCall) isOn(name string) bool {
	return c.has(name) && !slices.Contains([]string{"false", "False", "FALSE", "f", "F", "0"}, c.flags[name])
}

// args returns the call with -json, and without the flags that drop names.
func (c *goCall) args(packages, extra []string, drop ...string) []string {
	if !c.isOn("json") {
		// With -v the binary would mark its lines less well than it does for -json.
		drop = append(drop, "v")
	}
	without := func(words []string) (kept []string) {
		for len(words) > 0 {
			one := goCall{flags: map[string]string{}}
			n := 1
			if strings.HasPrefix(words[0], "-") {
				n = one.readFlag(words)
			}
			if !one.has(drop...) {
				kept = append(kept, words[:n]...)
			}
			words = words[n:]
		}
		return kept
	}
	lead, before := c.lead, without(c.before)
	// -C must be the first flag.
	if len(before) > 0 && strings.HasPrefix(before[0], "-C") {
		n := (&goCall{flags: map[string]string{}}).readFlag(before)
		lead, before = slices.Concat(lead, before[:n]), before[n:]
	}
	return slices.Concat(lead, []string{"-json"}, extra, before, packages, without(c.after))
}
