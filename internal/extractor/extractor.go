// Package extractor runs a user's programs that name the units and the
// dependencies of a file, by Chisel's two protocols. An answer is returned only
// if all of it is well formed, and no program can take unbounded time or memory.
package extractor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"unicode"

	"winnow/internal/text"
)

// A Unit is a named range of a file's lines.
type Unit struct {
	Name    string `json:"name"`
	Type    string `json:"unit_type"`
	Line    int    `json:"line_start"`
	EndLine int    `json:"line_end"`
}

// A Dependency is something that a file uses. Its confidence is
// checked and not kept, since one in doubt counts like any other.
type Dependency struct {
	Name   string `json:"name"`
	Module string `json:"module_path"`
	Type   string `json:"dep_type"`
}

// A File is what a program is asked about.
type File struct {
	// Path is relative to the program's folder.
	Path string
	// Source is the decoded text.
	Source []byte
}

type request struct {
	Path     string  `json:"path"`
	Language string  `json:"language"`
	Content  *string `json:"content,omitempty"`
}

// Units asks for the units of a file, which the program reads itself.
func (p *Program) Units(ctx context.Context, file File) ([]Unit, error) {
	lines := bytes.Count(file.Source, []byte("\n")) + 1
	return ask(ctx, p, request{Path: file.Path, Language: Language(file.Path)}, func(unit Unit) (Unit, error) {
		switch {
		// Names that start with "<" are the parsers' own.
		case unit.Name == "" || unit.Name[0] == '<' || !isPlain(unit.Name):
			return unit, fmt.Errorf("a unit with the name %.40q", unit.Name)
		case unit.Line < 1 || unit.EndLine < unit.Line || unit.EndLine > lines:
			return unit, fmt.Errorf("the lines %d to %d for %.40q, which are not in the file", unit.Line, unit.EndLine, unit.Name)
		}
		return unit, nil
	})
}

// Dependencies asks for the dependencies of a file.
func (p *Program) Dependencies(ctx context.Context, file File) ([]Dependency, error) {
	type row struct {
		Dependency
		Confidence float64 `json:"confidence"`
	}
	return ask(ctx, p, request{file.Path, Language(file.Path), new(string(file.Source))}, func(r row) (Dependency, error) {
		switch {
		case r.Name == "" && r.Module == "":
			return r.Dependency, errors.New("a dependency with neither name nor module_path")
		case !isPlain(r.Name) || !isPlain(r.Module):
			return r.Dependency, fmt.Errorf("a dependency with the name %.40q and the module_path %.40q", r.Name, r.Module)
		case r.Confidence < 0 || r.Confidence > 1:
			return r.Dependency, fmt.Errorf("the confidence %v, which is not from 0 to 1", r.Confidence)
		}
		return r.Dependency, nil
	})
}

const maxName = 1000

func isPlain(name string) bool {
	return len(name) <= maxName && !strings.ContainsFunc(name, unicode.IsControl)
}

// ask returns what check makes of each row of the answer. An error completes "the program ...".
func ask[Row, Checked any](ctx context.Context, p *Program, r request, check func(Row) (Checked, error)) ([]Checked, error) {
	input, _ := json.Marshal(r)
	output, err := p.run(ctx, append(input, '\n'))
	if err != nil {
		return nil, err
	}
	output = bytes.TrimSpace(text.Decode(output))
	var rows []Row
	err = json.Unmarshal(output, &rows)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil, fmt.Errorf("printed a %s of the wrong type", mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:])
	}
	if err != nil || rows == nil {
		return nil, fmt.Errorf("printed %.60q, which is not a JSON array of objects", output)
	}
	checked := make([]Checked, len(rows))
	for i, row := range rows {
		if checked[i], err = check(row); err != nil {
			return nil, fmt.Errorf("printed %w", err)
		}
	}
	return checked, nil
}

// Language returns the name that a program is given for a file's language:
// Chisel's, or else the extension.
func Language(file string) string {
	switch ext := strings.TrimPrefix(path.Ext(file), "."); ext {
	case "py", "pyw", "pyi":
		return "python"
	case "js", "jsx", "mjs", "cjs":
		return "javascript"
	case "ts", "tsx", "mts", "cts":
		return "typescript"
	case "rs":
		return "rust"
	case "kt", "kts":
		return "kotlin"
	case "cs":
		return "csharp"
	case "h":
		return "c"
	case "cc", "cxx", "hh", "hpp", "hxx":
		return "cpp"
	case "rb":
		return "ruby"
	default:
		return ext
	}
}
