// Package tomltext reads TOML in memory that is in proportion to its size.
package tomltext

import (
	"bytes"
	"fmt"

	"github.com/pelletier/go-toml/v2"

	"winnow/internal/text"
)

// Unmarshal is the library's, after Check.
func Unmarshal(data []byte, into any) error {
	if err := Check(data); err != nil {
		return err
	}
	return toml.Unmarshal(data, into)
}

// Check refuses a key such as a.a.a… that would nest tables too deeply. The library bounds only brackets.
func Check(data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(line) > text.MaxDepth && bytes.Count(line, []byte(".")) > text.MaxDepth {
			return fmt.Errorf("line %d has more than the limit of %d dots", number, text.MaxDepth)
		}
	}
	return nil
}
