package op

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"winnow/internal/lang"
	"winnow/internal/text"
)

// This file finds each changed file's reason among those that a user gave.

type reasonRule struct {
	given, pattern, reason string
	used                   bool
}

type reasonRules []reasonRule

// A patternFit says how closely a pattern names a file. More is closer.
type patternFit uint8

const (
	noFit patternFit = iota
	fitsGlob
	fitsFolder
	fitsExactly
)

func fitOf(pattern, file string) patternFit {
	switch {
	case pattern == file:
		return fitsExactly
	case lang.Within(file, pattern):
		return fitsFolder
	// As in a shell's case, "*" may stand for folders too.
	case lang.Match(pattern, file), doublestar.MatchUnvalidated(pattern, file), doublestar.MatchUnvalidated(pattern+"/**", file),
		doublestar.MatchUnvalidated(pattern, path.Base(file)) && strings.ContainsAny(pattern, "*?[{"):
		return fitsGlob
	}
	return noFit
}

// of returns the reason of the closest rule, and among equals of the longest.
func (rules reasonRules) of(file, otherwise string) string {
	var best *reasonRule
	closest := noFit
	for i, rule := range rules {
		// A template that is only partly filled in leaves the rest to the other rules.
		if strings.TrimSpace(rule.reason) == "" {
			continue
		}
		if fit := fitOf(rule.pattern, file); fit > closest || fit == closest && best != nil && len(rule.pattern) > len(best.pattern) {
			best, closest = &rules[i], fit
		}
	}
	if best == nil {
		return otherwise
	}
	best.used = true
	return best.reason
}

func (rules reasonRules) unused() (given []string) {
	for _, rule := range rules {
		if !rule.used && strings.TrimSpace(rule.reason) != "" {
			given = append(given, rule.given)
		}
	}
	return given
}

// pathPattern returns a path, folder or glob as seen from the project.
func (p *project) pathPattern(given string) (string, error) {
	pattern, err := p.inProject(given)
	if err != nil {
		return "", err
	}
	return path.Clean(p.shown(pattern)), nil
}

func (p *project) givenReasons(args RecordChangesArgs) (rules reasonRules, err error) {
	given := map[string]string{}
	maps.Copy(given, args.Reasons)
	if args.ReasonsFile != "" {
		if err := p.readReasons(args.ReasonsFile, given); err != nil {
			return nil, err
		}
	}
	for _, pair := range args.Given {
		if !addReason(given, pair) {
			return nil, failure(ErrorArguments, "-r %.100q is not PATH=WHY; write it as -r 'src/cart.py=Round the total'", pair)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		pattern, err := p.pathPattern(name)
		if err != nil {
			return nil, err
		}
		rules = append(rules, reasonRule{given: name, pattern: pattern, reason: given[name]})
	}
	return rules, nil
}

func addReason(given map[string]string, pair string) bool {
	name, reason, ok := strings.Cut(pair, "=")
	if name = strings.TrimSpace(name); !ok || name == "" {
		return false
	}
	given[name] = strings.TrimSpace(reason)
	return true
}

func (p *project) readReasons(file string, given map[string]string) (err error) {
	var data []byte
	if file == "-" {
		file = "standard input"
		data, err = text.ReadAll(p.Stdin)
	} else {
		data, err = text.ReadFile(file)
	}
	if err != nil {
		return failure(ErrorFileNotFound, "read the reasons: %v; check --reasons", err)
	}
	content := string(text.Typed(data))
	if strings.HasPrefix(strings.TrimSpace(content), "{") {
		if err := json.Unmarshal([]byte(content), &given); err != nil {
			return failure(ErrorArguments, `%s: %v; write an object such as {"src/cart.py": "Round the total"}`, file, err)
		}
		return nil
	}
	for i, line := range strings.Split(content, "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !addReason(given, line) {
			return failure(ErrorArguments, "%s:%d: %.60q is not PATH=WHY; mend the line, or start it with #", file, i+1, line)
		}
	}
	return nil
}
