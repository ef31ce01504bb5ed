package php

import (
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// SettingsNames returns the names of PHPUnit's settings file, in the order in which it looks for them.
func SettingsNames() []string { return []string{"phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist"} }

// Settings is what PHPUnit's settings say of which files it loads.
type Settings struct {
	Bootstrap    string     `xml:"bootstrap,attr"`
	DefaultSuite string     `xml:"defaultTestSuite,attr"`
	Suites       []testList `xml:"testsuites>testsuite"`
	JUnit        struct {
		File string `xml:"outputFile,attr"`
	} `xml:"logging>junit"`
	Single []testList `xml:"testsuite"`
}

type testList struct {
	Bootstrap   string `xml:"bootstrap,attr"`
	Directories []struct {
		Path   string `xml:",chardata"`
		Prefix string `xml:"prefix,attr"`
		Suffix string `xml:"suffix,attr"`
	} `xml:"directory"`
	Files    []string `xml:"file"`
	Excluded []string `xml:"exclude"`
}

// ReadSettings takes what it can from decoded text.
func ReadSettings(text string) *Settings {
	s := &Settings{}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict, decoder.CharsetReader = false, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	_ = decoder.Decode(s)
	s.Suites = append(s.Suites, s.Single...)
	return s
}

// Collects reports whether a suite holds a file, and else whether one leaves it out. Its path starts at the settings.
func (s *Settings) Collects(file string) (collected, excluded bool) {
	holds := func(place string) bool {
		place = path.Clean(strings.TrimSpace(place))
		return place == "." || lang.Match(place, file) || lang.Match(place+"/*", file) || lang.Match(strings.ReplaceAll(place, "**/", "")+"/*", file)
	}
	for _, suite := range s.Suites {
		if slices.ContainsFunc(suite.Files, holds) {
			return true, false
		}
		for _, dir := range suite.Directories {
			if !holds(dir.Path) || !lang.Match(dir.Prefix+"*"+cmp.Or(dir.Suffix, "Test.php"), path.Base(file)) {
				continue
			}
			if excluded = slices.ContainsFunc(suite.Excluded, holds); !excluded {
				return true, false
			}
		}
	}
	return false, excluded
}
