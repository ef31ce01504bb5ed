package index

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"winnow/internal/extractor"
	"winnow/internal/storage"
)

// This file keeps what a user's extractors said. That only spares the asking: an
// answer counts while the same program is in effect and the file has the same bytes.

type answers struct {
	Units        memo[extractor.Unit]
	Dependencies memo[extractor.Dependency]
}

// A memo holds one program's answers, by path.
type memo[Row any] struct {
	Program uint64
	Files   map[string]answer[Row]
}

type answer[Row any] struct {
	Content uint64
	Rows    []Row
	// Failure completes "the program ...", and is empty for a success.
	Failure string
	// Unasked is set if the program was given up before it came to the file.
	Unasked bool
}

func (a answer[Row]) succeeded() bool { return a.Failure == "" && !a.Unasked }

// answersFormat seeds the checksum, and changes with the meaning of the fields.
const answersFormat = 2

// loadAnswers returns none if they are missing or damaged.
func loadAnswers(dir string) (a answers) {
	data, _ := os.ReadFile(filepath.Join(dir, storage.Answers))
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxh3.HashSeed(data[:end], answersFormat) || gob.NewDecoder(bytes.NewReader(data)).Decode(&a) != nil {
		return answers{}
	}
	return a
}

func (a *answers) store(dir string) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(a); err != nil {
		return err
	}
	if err := storage.Prepare(dir); err != nil {
		return err
	}
	return storage.WriteFile(filepath.Join(dir, storage.Answers), binary.LittleEndian.AppendUint64(data.Bytes(), xxh3.HashSeed(data.Bytes(), answersFormat)))
}

// appendRows appends all that the program said, in an order that depends on nothing else.
func (m memo[Row]) appendRows(data []byte) []byte {
	for _, path := range slices.Sorted(maps.Keys(m.Files)) {
		if rows := m.Files[path].Rows; len(rows) > 0 {
			data = fmt.Appendf(data, "%q%#v", path, rows)
		}
	}
	return data
}

// maxFailures bounds the files that the warnings about one program name.
const maxFailures = 10

// warnings says where the program failed. Name gives a file's name for it.
func (m memo[Row]) warnings(program *extractor.Program, name func(path string) string) (all []string) {
	const outcome = "only the built-in parser applies until it succeeds"
	failed, unasked := 0, 0
	for _, path := range slices.Sorted(maps.Keys(m.Files)) {
		if a := m.Files[path]; a.Unasked {
			unasked++
		} else if a.Failure != "" {
			if failed++; failed <= maxFailures {
				all = append(all, fmt.Sprintf("%s: the extractor %s %s; %s", name(path), program.Name, a.Failure, outcome))
			}
		}
	}
	if failed > maxFailures {
		all = append(all, fmt.Sprintf("the extractor %s failed on %d more of the files; %s", program.Name, failed-maxFailures, outcome))
	}
	if unasked > 0 {
		all = append(all, fmt.Sprintf("the extractor %s %v, and was not asked about %d of the files; `winnow update` goes on with those", program.Name, extractor.ErrGivenUp, unasked))
	}
	return all
}
