package index

import (
	"bytes"
	"maps"
	"slices"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/text"
)

// This file adds the seeds that comparing the parsers' nodes cannot give. Extractors
// are asked about the files on disk alone, so no edge of theirs leads to what is gone.

func (c *comparison) seedTold() {
	if c.answers == nil {
		return
	}
	for _, change := range c.changes {
		for _, unit := range c.told.units[change.Path] {
			if slices.ContainsFunc(change.Only, func(name string) bool { return isCalled(unit.Name, name) }) {
				change.Symbols, change.Seeds = append(change.Symbols, unit.Name), append(change.Seeds, Seed{Key: link.SymbolKey(change.Path, unit.Name), Label: unit.Name})
			}
		}
		c.seedGoneNames(change)
	}
	c.seedGoneModules()
}

func (c *comparison) seedGoneNames(change *FileDiff) {
	seed := func(key link.Key, label string) { change.Seeds = append(change.Seeds, Seed{Key: key, Label: label}) }
	for _, symbol := range change.Symbols {
		if id, ok := c.Find(link.SymbolKey(change.Path, symbol)); symbol != lang.LoadName && (!ok || c.Owner(id) == store.NoFile) {
			for _, name := range namesOf(symbol) {
				seed(link.ToldNameKey(name), symbol)
			}
			seed(link.ToldModuleKey(change.Path), symbol)
		}
	}
	if c.opts.Extractors.Units == nil || !languages.LacksParser(change.Path) {
		return
	}
	// Any name in its old text may have been a unit.
	old := text.Decode(change.old)
	for _, name := range c.told.bare {
		if bytes.Contains(old, []byte(name)) {
			seed(link.ToldNameKey(name), name)
		}
	}
}

func (c *comparison) seedGoneModules() {
	gone := maps.Clone(c.changes)
	if maps.DeleteFunc(gone, func(_ string, change *FileDiff) bool { return !change.Deleted }); len(gone) == 0 {
		return
	}
	modules, dependencies := c.newModuleFinder(c.baseTree()), c.answers.Dependencies.Files
	for _, user := range slices.Sorted(maps.Keys(dependencies)) {
		for _, dependency := range dependencies[user].Rows {
			module := modules.find(user, dependency)
			for _, file := range slices.Concat(module.files, module.loads) {
				if change := gone[file]; change != nil {
					change.Seeds = append(change.Seeds, Seed{Key: link.ToldFileKey(user), Label: Describe(file, link.Hub, "")})
				}
			}
		}
	}
}
