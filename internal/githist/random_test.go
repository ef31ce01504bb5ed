package githist

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A tree has each file's lines.
type tree map[string][]string

// A story makes up a history, as a stream for git fast-import. Its files repeat
// lines and resemble each other, so that hunks can slide and renames are in doubt.
type story struct {
	*rand.Rand
	out   strings.Builder
	trees []tree
	// tips has the commits that nothing has merged yet.
	tips []int
}

var (
	storyPaths = []string{
		"a.py", "b.py", "c.py", "d.py", "lib/a.py", "lib/b.py", "lib/e.go", "src/a.py", "notes.txt",
		"with space.py", "caf\u00e9.py", "quo\"te.py", "new\nline.py", "tab\there.py",
	}
	storyAuthors = []string{"one <1@example.com>", "two <2@example.com>", "also two <22@example.com>", "caf\xe9 <3@example.com>", "four <>"}
)

const storyMailmap = "two <2@example.com> <22@example.com>\n"

func pick[T any](s *story, list []T) T { return list[s.IntN(len(list))] }

func (s *story) function() []string {
	lines := []string{"@decorated\n", fmt.Sprintf("def f%d():\n", s.IntN(1000))}[s.IntN(2):]
	for range 1 + s.IntN(4) {
		lines = append(lines, pick(s, []string{"    pass\n", "    return\n", "\n", "    crlf\r\n", "-- x\n", "++ x\n", fmt.Sprintf("    value = compute(%d)\n", s.IntN(1000))}))
	}
	return append(lines, "\n")
}

func (s *story) edited(lines []string) []string {
	lines = slices.Clone(lines)
	for range 1 + s.IntN(2) {
		at := s.IntN(len(lines) + 1)
		end := min(len(lines), at+s.IntN(5))
		switch s.IntN(8) {
		case 0, 1:
			lines = slices.Delete(lines, at, end)
		case 2:
			lines = slices.Insert(lines, at, slices.Clone(lines[at:end])...)
		case 3, 4:
			lines = slices.Replace(lines, at, min(end, at+1), fmt.Sprintf("    changed(%d)\n", s.IntN(1000)))
		default:
			lines = slices.Insert(lines, at, s.function()...)
		}
	}
	return lines
}

func (s *story) change(t tree) {
	path, other := pick(s, storyPaths), pick(s, storyPaths)
	lines, exists := t[path]
	_, taken := t[other]
	switch roll := s.IntN(40); {
	case !exists && roll < 20:
		for range 3 + s.IntN(10) {
			t[path] = append(t[path], s.function()...)
		}
	case !exists:
	case roll == 0:
		delete(t, path)
	case roll < 7 && !taken:
		if delete(t, path); roll < 4 {
			lines = s.edited(lines)
		}
		t[other] = lines
		if twin := pick(s, storyPaths); roll == 1 && t[twin] == nil && twin != path {
			t[twin] = s.edited(lines)
		}
	case roll == 7 && !taken:
		t[other] = s.edited(lines)
	case roll == 8 && s.IntN(4) == 0:
		t[path] = append(slices.Clone(lines), "\x00\n")
	default:
		t[path] = s.edited(lines)
	}
}

// merged takes each file from one side, or some lines from each.
func (s *story) merged(ours, theirs tree) tree {
	t := maps.Clone(ours)
	for _, path := range storyPaths {
		mine, other := ours[path], theirs[path]
		switch roll := s.IntN(10); {
		case roll < 3:
		case other == nil:
			if roll < 6 {
				delete(t, path)
			}
		case roll < 7:
			t[path] = other
		default:
			t[path] = slices.Concat(mine[:len(mine)/2], other[len(other)/2:])
		}
	}
	return t
}

func (s *story) commit(t tree, parents ...int) int {
	s.trees = append(s.trees, t)
	// Clocks are often wrong.
	author := fmt.Sprintf("%s %d +0130", pick(s, storyAuthors), 1_700_000_000+1000*len(s.trees)-s.IntN(3000))
	fmt.Fprintf(&s.out, "reset refs/heads/main\ncommit refs/heads/main\nmark :%d\nauthor %s\ncommitter %[2]s\ndata 5\nedit\n", len(s.trees), author)
	for i, parent := range parents {
		fmt.Fprintf(&s.out, "%s :%d\n", []string{"from", "merge"}[min(i, 1)], parent+1)
	}
	s.out.WriteString("deleteall\n")
	for _, path := range slices.Sorted(maps.Keys(t)) {
		text := strings.Join(t[path], "")
		// The last line end and the mode come and go with the content.
		if len(text)%5 == 0 {
			text = strings.TrimSuffix(text, "\n")
		}
		fmt.Fprintf(&s.out, "M %s inline %s\ndata %d\n%s\n", []string{"755", "644"}[min(1, (len(text)+len(s.trees)/16)%7)], strconv.Quote(path), len(text), text)
	}
	return len(s.trees) - 1
}

// randomHistory has branches, merges of two and three, a second root, renames, copies and splits.
func randomHistory(seed uint64, commits int) string {
	s := &story{Rand: rand.New(rand.NewPCG(seed, 0))}
	root := func() int {
		t := tree{}
		for range 6 {
			s.change(t)
		}
		return s.commit(t)
	}
	s.tips = []int{root()}
	for len(s.trees) < commits || len(s.tips) > 1 {
		s.Shuffle(len(s.tips), func(i, j int) { s.tips[i], s.tips[j] = s.tips[j], s.tips[i] })
		t, parents := maps.Clone(s.trees[s.tips[0]]), []int{s.tips[0]}
		switch roll := s.IntN(40); {
		case len(s.tips) > 1 && (roll < 8 || len(s.trees) >= commits):
			parents = slices.Clone(s.tips[:min(len(s.tips), 2+s.IntN(5)/4)])
			for _, parent := range parents[1:] {
				t = s.merged(t, s.trees[parent])
			}
			if roll == 0 {
				s.change(t)
			}
			// A branch may also go on after it was merged.
			if roll != 1 {
				s.tips = s.tips[len(parents)-1:]
			}
		case roll == 39:
			s.tips = append(s.tips, root())
			continue
		case roll > 32:
			s.tips = append(s.tips, s.tips[0])
			fallthrough
		default:
			for range 1 + s.IntN(4) {
				s.change(t)
			}
		}
		s.tips[0] = s.commit(t, slices.Compact(parents)...)
	}
	return s.out.String()
}
