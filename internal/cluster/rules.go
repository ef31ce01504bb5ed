package cluster

import (
	"cmp"
	"strconv"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/text/ascii"
)

// link applies the rules that docs/clusters.md lists. A strong key proves a
// common cause. A weak one only suggests it, and gives way to suspects.
func link(failures []Failure, symptoms []symptom) *sets {
	strong, weak := buckets{}, buckets{}
	for i := range symptoms {
		s, f := &symptoms[i], &failures[i]
		switch s.family {
		case silent:
			continue
		case assertion:
			s.fileAssertion(i, strong, weak)
		default:
			s.fileError(i, strong, weak)
		}
		if s.isOutage {
			continue
		}
		if f.Suspect != "" {
			// A test that reports a failure in its own words has asserted something.
			family := s.family
			if family == "" && s.origin.File == "" {
				family = assertion
			}
			strong.add(i, "suspect", family, f.Suspect)
		}
		// Tests of one name try one feature from several sides. Errors with text
		// have said more about themselves than a name can.
		if s.family == assertion || s.family != "" && s.words == 0 {
			for _, phrase := range phrases(s.test) {
				weak.add(i, "name", s.family, phrase)
			}
		}
	}
	sets := newSets(failures)
	sets.joinAll(strong)
	sets.joinCompatible(weak)
	joinSilent(sets, failures, symptoms)
	return sets
}

func (s *symptom) fileAssertion(i int, strong, weak buckets) {
	weak.add(i, "suite", s.suite)
	if s.words >= 2 {
		strong.add(i, "message", s.kind)
	}
	if s.shape != "" {
		weak.add(i, s.form())
	}
	if s.subject != "" {
		weak.add(i, "subject", s.subject)
	}
}

func (s *symptom) fileError(i int, strong, weak buckets) {
	if s.words > 0 || s.isOutage {
		strong.add(i, "message", s.kind)
	}
	if s.origin.File == "" {
		weak.add(i, "topic", s.family, s.topic)
	} else {
		strong.add(i, "line", s.family, s.origin.File, strconv.Itoa(s.origin.Line))
		weak.add(i, "file", s.family, s.topic, s.origin.File)
	}
	weak.add(i, "suite", s.family, s.topic, s.suite)
}

// form is an assertion without its values, and the reach within which that
// suggests one cause. JVM projects are large and assert in few ways, so there it
// is a package.
func (s *symptom) form() string {
	reach := ""
	if ascii.HasAnySuffix(s.top.File, ".java", ".kt", ".scala", ".groovy") {
		reach = errtext.Parent(s.suite, ".")
	}
	return key("form", withoutValues(s.kind, "[{"), reach)
}

// cause returns the key of the ID that a cluster of such failures has. It uses
// nothing but the failure itself, and of that only what an edit or another
// machine leaves alone.
func (s *symptom) cause() string {
	switch {
	case s.family == assertion && s.shape == "":
		return key(assertion, s.suite)
	case s.family == assertion:
		return s.form()
	case s.isOutage || s.origin.File == "" || !s.isRaised && s.words > 0:
		return key(s.family, s.topic)
	case s.origin.Function == "":
		return key(s.family, errtext.BaseName(s.origin.File), s.topic)
	}
	return key(s.family, errtext.BaseName(s.origin.File), s.origin.Function)
}

// joinSilent puts a test that has no text with the first of its failed
// subtests, and not with all, since they may have failed for several reasons.
// The rest go together by file.
func joinSilent(sets *sets, failures []Failure, symptoms []symptom) {
	const none = -1
	subtest := map[string]int{}
	for i := range failures {
		if symptoms[i].family == silent {
			subtest[key(symptoms[i].suite, failures[i].Name)] = none
		}
	}
	if len(subtest) == 0 {
		return
	}
	for i := range failures {
		if symptoms[i].family == silent {
			continue
		}
		name := failures[i].Name
		for end := range min(len(name), errtext.MaxHeadline) {
			if name[end] != '/' && !strings.HasPrefix(name[end:], " > ") {
				continue
			}
			k := key(symptoms[i].suite, name[:end])
			if j, ok := subtest[k]; ok && (j == none || cmp.Or(cmp.Compare(name, failures[j].Name), cmp.Compare(symptoms[i].kind, symptoms[j].kind)) < 0) {
				subtest[k] = i
			}
		}
	}
	byFile := buckets{}
	for i := range failures {
		if symptoms[i].family != silent {
			continue
		}
		if j := subtest[key(symptoms[i].suite, failures[i].Name)]; j != none {
			sets.join(j, i)
		} else {
			byFile.add(i, silentKey(&failures[i]))
		}
	}
	sets.joinAll(byFile)
}

func silentKey(f *Failure) string { return key(silent, cmp.Or(f.File, f.Suite)) }

// phrases returns the telling words of a test's name, and each run of three.
func phrases(name string) []string {
	var words []string
	for name = name[:min(len(name), errtext.MaxKind)]; name != ""; {
		n := 1 + ascii.Span(name[1:], func(c byte) bool { return ascii.IsAlnum(c) && !ascii.IsUpper(c) })
		if word := strings.ToLower(strings.TrimLeft(name[:n], "_ ")); len(word) > 2 && !isFiller(word) {
			words = append(words, word)
		}
		name = name[n:]
	}
	if len(words) == 0 {
		return nil
	}
	phrases := []string{strings.Join(words, " ")}
	for i := 3; i <= len(words) && len(words) > 3; i++ {
		phrases = append(phrases, strings.Join(words[i-3:i], " "))
	}
	return phrases
}

func isFiller(word string) bool {
	switch word {
	case "test", "tests", "should", "can", "does", "not", "when", "with", "without", "for", "from", "the", "and", "that",
		"return", "returns", "throw", "throws", "handles", "works":
		return true
	}
	return false
}

func key(parts ...string) string { return strings.Join(parts, "\x00") }
