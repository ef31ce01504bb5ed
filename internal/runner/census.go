package runner

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
)

// A census makes a runner write down the tests that it finds. A filter that
// matches nothing is no error to Vitest, Jest, Mocha or Node, so without one a
// name that the runner spells differently would be skipped in silence.
type census struct {
	// filter is the flag that takes a pattern of titles.
	filter string
	// flags returns the flags that make the runner write to report. The hook, if
	// there is one, is saved in the same folder as hookFile.
	flags func(report, hookFile string) []string
	hook  string
	// read returns the full titles in each file. If it is nil, each line of the
	// report is a JSON pair of a file and a full title.
	read func(report []byte) map[string][]string
}

// selected returns one command for the files that are filtered by title, and
// then those for whole files. A nil census means that titles cannot be used.
func (p *jsPlan) selected(files []File, c *census, command func(paths, extra []string) Command) []Command {
	room := p.room()
	// A custom command may run where this machine's temporary files are not.
	if c == nil || p.custom() != nil || p.given(p.tool.grammar.titles) || p.launch.viaBatchFile() {
		room = 0
	}
	var named, whole []File
	for _, file := range widenToFit(files, room, func(f File) int { return size(p.arg(f.Path)) + size(titlePatterns(f)...) }) {
		if file.Whole {
			whole = append(whole, file)
		} else {
			named = append(named, file)
		}
	}
	if len(named) == 0 {
		return p.wholeFiles(whole, command)
	}
	filter := c.filter + "=" + anyOf(titlePatterns(named...))
	first := command(p.paths(named), []string{filter})
	if first.drive == nil {
		missing := map[string]bool{}
		first.drive = func(s *session, _ Command) (int, error) {
			code, unfound, err := c.take(s, named, missing, func(flags []string) Command {
				return command(p.paths(named), slices.Concat([]string{filter}, flags))
			})
			if err != nil || len(unfound) == 0 || s.stopped() {
				return code, err
			}
			s.warn(p.runner.name + " did not find every test by name; running all of " + some(p.paths(unfound)))
			again, err := s.runAll(p.wholeFiles(unfound, command))
			return firstFailure(code, again), err
		}
	}
	return append([]Command{first}, p.wholeFiles(whole, command)...)
}

// take runs a command, and returns the files in which a name matched no test.
// missing keeps each file's first answer, since a retry leaves tests out.
func (c *census) take(s *session, files []File, missing map[string]bool, command func(flags []string) Command) (code int, unfound []File, err error) {
	dir, err := os.MkdirTemp("", "winnow-")
	if err != nil {
		return 0, files, nil
	}
	defer os.RemoveAll(dir)
	report, hook := filepath.Join(dir, "report"), filepath.Join(dir, "hook.cjs")
	if c.hook != "" && os.WriteFile(hook, []byte(c.hook), 0o600) != nil {
		return 0, files, nil
	}
	s.announce(command(nil))
	if code, err = s.runUnannounced(command(c.flags(report, hook))); err != nil {
		return code, nil, err
	}
	data, _ := os.ReadFile(report)
	read := c.read
	if read == nil {
		read = readPairs
	}
	found := byRealPath(read(data))
	for _, file := range files {
		titles := found[realPath(under(s.Root, file.Path))]
		// A file that fails to load has no tests, and would only fail again.
		if _, known := missing[file.Path]; !known && (code == 0 || len(titles) > 0) {
			missing[file.Path] = !hasAllTitles(file, titles)
		}
		if missing[file.Path] {
			unfound = append(unfound, file)
		}
	}
	return code, unfound, nil
}

func readPairs(report []byte) map[string][]string {
	found := map[string][]string{}
	for line := range bytes.Lines(report) {
		var pair [2]string
		if json.Unmarshal(line, &pair) == nil {
			found[pair[0]] = append(found[pair[0]], pair[1])
		}
	}
	return found
}

func byRealPath(titles map[string][]string) map[string][]string {
	out := make(map[string][]string, len(titles))
	for file, list := range titles {
		file = realPath(file)
		out[file] = append(out[file], list...)
	}
	return out
}

func realPath(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	return file
}
