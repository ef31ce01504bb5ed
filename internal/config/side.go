package config

import (
	"fmt"

	"winnow/internal/text"
)

// The settings files that have Chisel's names and keys.
const (
	ShardsFile     = "shards.toml"
	ExtensionsFile = "extensions.toml"
)

// LoadShards returns the entries of a shards.toml. A mistake in it is an *Error.
func LoadShards(file string) (entries []string, err error) {
	err = readFlat(file, func(top table) {
		top.allow("shards")
		if items, isArray := top.values["shards"].([]any); !isArray || len(items) > 0 {
			entries = top.list("shards")
		}
	})
	return entries, err
}

// Extensions is the content of an extensions.toml: the programs' paths, as written.
type Extensions struct{ Extractor, DepExtractor string }

// LoadExtensions reads an extensions.toml. A mistake in it is an *Error.
func LoadExtensions(file string) (e Extensions, err error) {
	err = readFlat(file, func(top table) {
		top.allow("extractor", "dep_extractor")
		e = Extensions{top.text("extractor"), top.text("dep_extractor")}
	})
	return e, err
}

// readFlat hands the top level of a file that has no tables to read.
func readFlat(file string, read func(top table)) error {
	data, err := text.ReadFile(file)
	if err != nil {
		return fmt.Errorf("%w; make it a readable file, or remove it", err)
	}
	top, err := topLevel(file, text.Decode(data))
	if err != nil {
		return err
	}
	top.flat = true
	if read(top); top.doc.err != nil {
		return top.doc.err
	}
	return nil
}
