package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A mutation replaces one token of a file.
type mutation struct {
	file         string
	offset, line int
	old, new     string
}

var (
	// token finds what can be swapped, and the comments and literals in which nothing is.
	token     = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'| (?:==|!=|<=|>=|&&|\|\||\+=|-=|[<>+*-]) |\b(?:true|false|[0-9]+)\b`)
	opposites = strings.NewReplacer("==", "!=", "!=", "==", "<=", ">", ">=", "<", "<", ">=", ">", "<=", "&&", "||", "||", "&&", "+", "-", "-", "+", "*", "+", "true", "false", "false", "true")
	// ownTests starts the tests that a Rust file has of itself.
	ownTests = regexp.MustCompile(`#\[cfg\(test\)\]\s*mod \w+ \{`)
)

// mutations returns all that some files allow, taking from each file in turn so that a table of numbers does not crowd out the rest.
func mutations(dir string, files []string, random *rand.Rand) (all []mutation, err error) {
	var byFile [][]mutation
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			return nil, err
		}
		found := mutationsOf(file, string(data))
		random.Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })
		byFile = append(byFile, found)
	}
	random.Shuffle(len(byFile), func(i, j int) { byFile[i], byFile[j] = byFile[j], byFile[i] })
	for turn := 0; len(byFile) > 0; turn++ {
		byFile = slices.DeleteFunc(byFile, func(found []mutation) bool { return len(found) <= turn })
		for _, found := range byFile {
			all = append(all, found[turn])
		}
	}
	return all, nil
}

func mutationsOf(file, src string) (found []mutation) {
	if at := ownTests.FindStringIndex(src); at != nil {
		src = src[:at[0]]
	}
	for _, span := range token.FindAllStringIndex(src, -1) {
		m := mutation{file: file, offset: span[0], line: 1 + strings.Count(src[:span[0]], "\n"), old: src[span[0]:span[1]]}
		switch number, err := strconv.Atoi(m.old); {
		case m.old[0] == '/', m.old[0] == '\'', m.old == `""`:
			continue
		case m.old[0] == '"':
			m.new = `"x` + m.old[1:]
		case err == nil:
			m.new = strconv.Itoa(number + 1)
		default:
			m.new = opposites.Replace(m.old)
		}
		found = append(found, m)
	}
	return found
}

// with makes the change for the time of a call.
func (m mutation) with(dir string, call func() error) error {
	path := filepath.Join(dir, m.file)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err = os.WriteFile(path, slices.Concat(data[:m.offset], []byte(m.new), data[m.offset+len(m.old):]), 0o666); err == nil {
		err = call()
	}
	if failed := os.WriteFile(path, data, 0o666); failed != nil {
		return failed
	}
	return err
}
