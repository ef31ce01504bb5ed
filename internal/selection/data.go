package selection

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
)

// A dataChange is a changed file that code may read.
type dataChange struct {
	source string
	// paths holds its path, and the others through which it may be read.
	paths []string
	// claimed is set once its readers are taken to be known.
	claimed bool
	isCode  bool
}

// seedData seeds the symbols whose strings name changed files. A file that no
// tested code names for certain is widened to the package that holds it.
func (s *Selection) seedData(changes []dataChange) {
	if len(changes) == 0 {
		return
	}
	names := newNameIndex()
	s.seededUses = map[helperUse]bool{}
	for i := range changes {
		change := &changes[i]
		own := len(change.paths)
		if !change.isCode && !isInert(change.source) && !isNote(change.source) {
			change.paths = append(change.paths, s.includers(change.source)...)
		}
		for j, file := range change.paths {
			names.add(dataFile{path: file, change: change, own: j < own, holder: s.holder(file), inert: isInert(file)})
			if j >= own {
				s.named.seedKey(link.ContentKey(file), &origin{change.source, path.Base(file) + " → " + path.Base(change.source), DataFile})
			}
		}
	}
	for id := range s.ix.Files() {
		if s.ix.Flags(id)&store.Claimed != 0 {
			s.seedNamers(id, names)
		}
	}
	for _, change := range changes {
		if !change.claimed && !isInert(change.source) && !isNote(change.source) && !isRecord(change.source) && !s.opts.isRuled(change.source) {
			s.seedHolder(change.source)
		}
	}
}

func (s *Selection) seedNamers(id index.FileID, names *nameIndex) {
	record := s.ix.File(id)
	reader := reader{tree: s.ix.Tree(), dir: path.Dir(record.Path), project: record.Project, startsInDir: path.Ext(record.Path) == ".go"}
	var facts *lang.File
	keyOf := func(at int) link.Key {
		if at == int(lang.LoadSymbol) {
			return link.LoadKey(record.Path)
		}
		if facts == nil {
			facts = codec.Decode(s.ix.Stored(id))
		}
		return link.SymbolKey(record.Path, facts.Symbols[at].Name)
	}
	for at, text := range codec.Texts(s.ix.Front(id)) {
		for _, file := range names.candidates(text) {
			// A helper's relative paths start in the folder of the test that calls it.
			if dir, ok := reader.callerOf(text, file); ok && record.Flags&store.Suite == 0 {
				caller := reader
				if caller.dir = dir; caller.names(text, file) != notNamed {
					s.seedCallers(keyOf(at), dir, file.change.source)
				}
			}
			naming := reader.names(text, file)
			if naming == notNamed || naming == hinted && (file.inert || file.change.isCode && !lang.InFixtureFolder(file.path)) || file.path == record.Path ||
				s.isChance(record.Path, text, naming, file) {
				continue
			}
			key := keyOf(at)
			// A string that the change itself wrote says nothing of older readers.
			id, _ := s.ix.Find(key)
			isNew := s.named.seeds[id] != nil && s.named.seeds[id].strategy == SymbolGraph
			from := &origin{file.change.source, path.Base(file.change.source), DataFile}
			// Of the code that only has a pattern or a folder for it, footprints tell which does read it.
			s.seenRead[from] = s.wasRead(from.source) && s.ix.Tree().IsFile(from.source) && !strings.Contains(text, from.label)
			s.named.seedKey(key, from)
			if naming == named && file.own && !file.change.claimed && !isNew {
				file.change.claimed = s.isTested(key)
			}
		}
	}
}

// A helperUse is a helper, and the folder of some tests that may call it.
type helperUse struct {
	helper link.Key
	dir    string
	// recorded is set if footprints tell which of them read the file.
	recorded bool
}

// seedCallers seeds the tests in dir that can reach a helper, whatever the gates.
func (s *Selection) seedCallers(helper link.Key, dir, source string) {
	start, ok := s.ix.Find(helper)
	use := helperUse{helper, dir, s.wasRead(source) && s.ix.Tree().IsFile(source)}
	if !ok || s.seededUses[use] {
		return
	}
	s.seededUses[use] = true
	var seen index.Set
	for queue := []index.ID{start}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		kind := s.ix.Kind(id)
		if kind == link.Test && path.Dir(s.ix.Path(s.ix.Owner(id))) == dir {
			from := &origin{source, path.Base(source), DataFile}
			s.seenRead[from] = use.recorded
			s.named.seed(id, from)
		}
		for _, from := range s.ix.In(id) {
			if (!kind.IsGate() || !s.ix.Kind(from).IsEnabler()) && seen.Add(from) {
				queue = append(queue, from)
			}
		}
	}
}

// holder returns the nearest folder above a file that has code directly in it,
// apart from the code among fixtures.
func (s *Selection) holder(file string) string {
	for dir := range lang.Upward(path.Dir(file)) {
		if _, ok := s.hasCode[dir]; !ok {
			files, _ := s.ix.Tree().List(dir)
			s.hasCode[dir] = !lang.InFixtureFolder(dir+"/") && slices.ContainsFunc(files, func(name string) bool { return isOwnCode(name) && name != "__init__.py" })
		}
		if s.hasCode[dir] {
			return dir
		}
	}
	return "."
}

func (s *Selection) seedHolder(file string) {
	const cause = "no tested code names it"
	from := &origin{file, path.Base(file), Widened}
	s.seenRead[from] = s.wasRead(file)
	holder := s.holder(file)
	for dir := range lang.Upward(path.Dir(file)) {
		if dir == "." {
			break
		}
		if !lang.Within(holder, dir) && !s.isProject(dir) {
			continue
		}
		if s.seedFolder(dir, isOwnCode, from) {
			s.seedFolder(dir, isNative, from)
			s.widen(file, ScopePackage, cause+", so any code in "+folderName(dir)+" may read it")
			return
		}
	}
	if !s.seenRead[from] {
		s.everything(file, cause+", and no package holds it")
		return
	}
	// The tests that have a footprint will be taken out again.
	for i := range s.Tests {
		s.named.seedKey(link.SetupKey(s.Tests[i].File), from)
	}
	s.widen(file, ScopePackage, cause+", so any test without a footprint may read it")
}

var isManifest = lang.Words(`go.mod package.json pyproject.toml Cargo.toml pom.xml build.gradle build.gradle.kts Gemfile
	composer.json Package.swift pubspec.yaml`)

// isProject reports whether a folder is the top of a project with tests of its
// own. One without them may only hold files for others to read.
func (s *Selection) isProject(dir string) bool {
	files, _ := s.ix.Tree().List(dir)
	return slices.ContainsFunc(files, isManifest) && !lang.InFixtureFolder(dir+"/") &&
		slices.ContainsFunc(s.Tests, func(test Test) bool { return lang.Within(test.File, dir) })
}

// Bounds on the search for data files that include a changed one.
const (
	maxSiblings    = 1000
	maxSiblingSize = 1 << 20
)

// A sibling is a data file that may include another.
type sibling struct{ path, content string }

// includers returns the data files near a changed one that mention it, at any
// distance, as a template does the one it extends.
func (s *Selection) includers(file string) (found []string) {
	dir := path.Dir(file)
	if _, ok := s.siblings[dir]; !ok {
		s.siblings[dir] = s.readSiblings(file)
	}
	siblings := slices.DeleteFunc(slices.Clone(s.siblings[dir]), func(other sibling) bool { return other.path == file })
	for queue := []string{file}; len(queue) > 0; queue = queue[1:] {
		name := path.Base(queue[0])
		siblings = slices.DeleteFunc(siblings, func(other sibling) bool {
			mentions := mentionsFile(other.content, name, path.Ext(other.path) == path.Ext(name))
			if mentions {
				found, queue = append(found, other.path), append(queue, other.path)
			}
			return mentions
		})
	}
	return found
}

// readSiblings returns the data files near a file, which are the same for all of its folder.
func (s *Selection) readSiblings(file string) (siblings []sibling) {
	holder := s.holder(file)
	top, _, nested := strings.Cut(strings.TrimPrefix(file, holder+"/"), "/")
	var paths []string
	if nested {
		paths = slices.Collect(s.ix.Tree().Under(path.Join(holder, top)))
	} else {
		files, _ := s.ix.Tree().List(holder)
		for _, name := range files {
			paths = append(paths, path.Join(holder, name))
		}
	}
	paths = slices.DeleteFunc(paths, func(other string) bool { return isOwnCode(other) || isInert(other) || isNote(other) })
	// In a large folder, only the closest are read.
	if len(paths) > maxSiblings {
		paths = slices.DeleteFunc(paths, func(other string) bool { return path.Dir(other) != path.Dir(file) })
	}
	for _, other := range paths[:min(len(paths), maxSiblings)] {
		if s.ix.Size(other) <= maxSiblingSize {
			content, _ := s.ix.Tree().Read(other)
			siblings = append(siblings, sibling{other, content})
		}
	}
	return siblings
}

// mentionsFile reports whether text has a file's name. A file of the same kind
// may leave out the extension.
func mentionsFile(text, name string, sameKind bool) bool {
	stem := strings.TrimPrefix(strings.TrimSuffix(name, path.Ext(name)), "_")
	return strings.Contains(text, name) || sameKind && strings.Contains(text, stem) && (strings.Contains(text, stem+`"`) || strings.Contains(text, stem+`'`) || strings.Contains(text, "> "+stem))
}

var (
	isDocument = lang.Words(`.adoc .markdown .md .rst`)
	isNotice   = lang.Words(`authors changelog changes citation code_of_conduct codeowners contributing contributors copying
		history licence license maintainers notice patents readme security todo`)
	isToolFile = lang.Words(`.codecov.yml .dockerignore .editorconfig .eslintignore .eslintrc .eslintrc.json .eslintrc.yml
		.flake8 .git-blame-ignore-revs .gitattributes .gitignore .gitkeep .gitlab-ci.yml .golangci.toml .golangci.yaml
		.golangci.yml .goreleaser.yaml .goreleaser.yml .mailmap .markdownlint.json .npmignore .pre-commit-config.yaml
		.prettierignore .prettierrc .prettierrc.json .pylintrc .readthedocs.yaml .readthedocs.yml .ruff.toml .travis.yml
		biome.json codecov.yml mkdocs.yml mypy.ini renovate.json ruff.toml`)
	isToolFolder = lang.Words(`.changeset .circleci .claude .cursor .devcontainer .github .gitlab .husky .idea .vscode doc docs`)
	// winnow init writes these, in a project that may lie below the root.
	isSetupFile = lang.Words(`.cursor/mcp.json .vscode/mcp.json`)
	// These hold the settings and the state of winnow and of the tools that it replaces.
	isOwnFolder = lang.Words(`.chisel .gaffer .winnow`)
)

// isInert reports whether a file is for people, or for tools that take no part
// in a test run. It selects only the tests that name it.
func isInert(file string) bool {
	name := path.Base(file)
	top, _, nested := strings.Cut(file, "/")
	stem, ext, _ := strings.Cut(strings.ToLower(name), ".")
	stem, _, _ = strings.Cut(stem, "-")
	switch {
	case lang.InFixtureFolder(file):
		return false
	case nested && (isToolFolder(top) || isOwnFolder(top)), isToolFile(name), isNotice(stem) && (ext == "" || ext == "txt" && name[0] < 'a' || isDocument("."+ext)):
		return true
	}
	isSetup := name == ".mcp.json" || isSetupFile(path.Base(path.Dir(file))+"/"+name) || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isOwnFolder)
	return (isSetup || isDocument(path.Ext(name))) && !lang.InTestFolder(file)
}
