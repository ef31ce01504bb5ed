package selection

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/lang/lockfile"
	"winnow/internal/text/tomltext"
)

// seedRoles applies what a file means to each ecosystem, and reports whether
// that accounts for it.
func (s *Selection) seedRoles(change *index.FileDiff) (handled bool) {
	for _, language := range languages.All {
		switch role := s.ix.Resolver(language).Role(change.Path); role.Kind {
		case lang.Support:
			from := &origin{change.Path, path.Base(change.Path), DataFile}
			for _, file := range role.Files {
				handled = s.named.seedKey(link.SetupKey(file), from) || !s.ix.Tree().IsFile(file) || handled
			}
			for _, unit := range role.Units {
				id, _ := s.ix.Find(link.UnitKey(unit))
				handled = s.named.seedKey(link.UnitKey(unit), from) && len(s.ix.In(id)) > 0 || handled
			}
		case lang.Lock:
			s.seedLock(change, language, role.Dir)
			handled = true
		case lang.Settings:
			if language.Native {
				handled = s.seedNativeBuild(change, language, role.Dir) || handled
				continue
			}
			handled = s.sameSettings(change) || s.seedProject(change, language, role.Dir, "it holds settings") || handled
		}
	}
	return handled
}

// seedProject seeds all of a language's code under dir, and reports whether
// there is any that tests reach.
func (s *Selection) seedProject(change *index.FileDiff, language *lang.Language, dir, cause string) bool {
	tested := s.seedFolder(dir, func(file string) bool { return language.Claim(file) != lang.NotMine },
		&origin{change.Path, path.Base(change.Path), Widened})
	if tested {
		s.unsettle(change, language, dir)
		s.widen(change.Path, ScopeProject, cause+", so every "+language.Title+" test of "+folderName(dir)+" and of its dependents may be affected")
	}
	return tested
}

func (s *Selection) unsettle(change *index.FileDiff, language *lang.Language, dir string) {
	if u := (Upheaval{change.Path, dir, language}); !slices.Contains(s.Upheavals, u) {
		s.Upheavals = append(s.Upheavals, u)
	}
}

func (s *Selection) seedLock(change *index.FileDiff, language *lang.Language, dir string) {
	if change.IsOpaque() {
		s.seedProject(change, language, dir, "all of it counts as changed")
		return
	}
	lock := lockfile.Compare(change.Path, s.diff.Base, s.ix.Tree())
	if !lock.Known {
		s.seedProject(change, language, dir, strings.TrimSuffix(lock.Reason, "."))
		return
	}
	for _, pkg := range lock.Packages {
		if !pkg.Inert {
			s.unsettle(change, language, dir)
		}
		label := pkg.Name
		if pkg.Via != "" {
			label += " → " + pkg.Via
		}
		imported := false
		for _, name := range pkg.Imports {
			hub, ok := s.ix.Find(link.PackageKey(language.Name, name))
			if !ok {
				continue
			}
			for _, user := range s.ix.In(hub) {
				if lang.Within(s.ix.Path(s.ix.Owner(user)), dir) {
					s.named.seed(user, &origin{change.Path, label, LockFile})
					imported = imported || s.ix.Kind(user) != link.Name
				}
			}
		}
		switch {
		case pkg.Inert:
		case pkg.Tool:
			s.seedProject(change, language, dir, pkg.Name+" takes part in running tests")
			return
		case pkg.Direct && !imported:
			s.seedProject(change, language, dir, "no code imports "+pkg.Name+", yet the project needs it")
			return
		}
	}
}

// sameSettings reports whether a settings file differs only in comments and layout.
func (s *Selection) sameSettings(change *index.FileDiff) bool {
	before, had := s.diff.Base.Read(change.Path)
	after, has := s.ix.Tree().Read(change.Path)
	if !had || !has || change.IsOpaque() {
		return false
	}
	switch name := path.Base(change.Path); {
	case path.Ext(name) == ".toml":
		var a, b any
		return tomltext.Unmarshal([]byte(before), &a) == nil && tomltext.Unmarshal([]byte(after), &b) == nil && reflect.DeepEqual(a, b)
	case strings.HasPrefix(name, "tsconfig") && path.Ext(name) == ".json":
		// The order of keys is kept, since it can matter.
		squeeze := func(text string) string {
			out, _ := json.Marshal(json.RawMessage(jsonc.ToJSON([]byte(text))))
			return string(out)
		}
		return squeeze(before) != "" && squeeze(before) == squeeze(after)
	case path.Ext(name) == ".ini", path.Ext(name) == ".cfg", strings.HasPrefix(name, "requirements"):
		return slices.Equal(settingLines(before), settingLines(after))
	}
	return false
}

func settingLines(text string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line == "" || line[0] == '#'
	})
}

// importsAlike reports whether importing a data file does what it did: it is
// JSON, and still has every key that an import could name.
func (s *Selection) importsAlike(file string) bool {
	if path.Ext(file) != ".json" {
		return false
	}
	before, _ := s.diff.Base.Read(file)
	after, _ := s.ix.Tree().Read(file)
	var old, current map[string]json.RawMessage
	_, _ = json.Unmarshal([]byte(before), &old), json.Unmarshal([]byte(after), &current)
	maps.DeleteFunc(old, func(key string, _ json.RawMessage) bool { return current[key] != nil })
	return len(old) == 0 && json.Valid([]byte(after))
}
