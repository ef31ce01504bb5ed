package runner

import (
	"cmp"
	"slices"
	"strings"
)

// lineLimit is the most bytes that a command may take. Windows, with the lowest
// limit, allows 32,767 characters; Linux allows 128 KB for any one argument.
// One figure for all gives every machine the same commands.
const lineLimit = 28_000

// size returns what words take on a command line, with quotes and spaces.
func size(words ...string) int {
	n := 0
	for _, word := range words {
		n += len(word) + len(`"" `)
	}
	return n
}

// roomAfter returns what is left for the selection. There is always some, so
// that very long arguments from the user do not mean a process for each file.
func roomAfter(parts ...[]string) int {
	return max(lineLimit-size(slices.Concat(parts...)...), lineLimit/8)
}

// widenToFit returns the files with as few of them made whole as it takes for
// the cost of the others to fit in room. The costliest go first.
func widenToFit(files []File, room int, cost func(File) int) []File {
	files = slices.Clone(files)
	costs := make([]int, len(files))
	var named []int
	for i, file := range files {
		if !file.Whole {
			costs[i] = cost(file)
			named = append(named, i)
		}
	}
	slices.SortStableFunc(named, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	for _, i := range named {
		room -= costs[i]
		files[i].Whole = room < 0
	}
	return files
}

// batches splits items, in order, into runs that each cost at most room.
func batches[T any](items []T, room int, cost func(T) int) [][]T {
	var out [][]T
	used := 0
	for _, item := range items {
		n := cost(item)
		if len(out) == 0 || used+n > room {
			out, used = append(out, nil), 0
		}
		out[len(out)-1] = append(out[len(out)-1], item)
		used += n
	}
	return out
}

func wordBatches(words []string, room int) [][]string {
	return batches(words, room, func(word string) int { return size(word) })
}

// anyOfTitles joins with "|" a term for each test, made from its method and the class that holds
// it. It returns "" if some tests have no name.
func anyOfTitles(files []File, term func(parts []string) string) string {
	var terms []string
	for _, file := range files {
		if len(file.Tests) == 0 || slices.Contains(file.Tests, "") {
			return ""
		}
		for _, title := range file.Tests {
			parts := strings.Split(title, "::")
			terms = append(terms, term(parts[max(0, len(parts)-2):]))
		}
	}
	return strings.Join(distinct(terms), "|")
}

// distinct returns the words in order, without repeats.
func distinct(words []string) []string {
	seen := make(map[string]bool, len(words))
	var out []string
	for _, word := range words {
		if !seen[word] {
			seen[word] = true
			out = append(out, word)
		}
	}
	return out
}
