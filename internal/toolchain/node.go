package toolchain

import (
	"os"
	"path/filepath"
	"strings"
)

const nodeVariables = "NODE_OPTIONS NODE_ENV NODE_PATH NODE_ICU_DATA NODE_EXTRA_CA_CERTS NODE_TLS_REJECT_UNAUTHORIZED NODE_PRESERVE_SYMLINKS " +
	"NODE_NO_WARNINGS BABEL_ENV TS_NODE_PROJECT TS_NODE_TRANSPILE_ONLY TS_NODE_COMPILER_OPTIONS TSX_TSCONFIG_PATH MOCHA_OPTIONS " +
	"JEST_JASMINE PLAYWRIGHT_BROWSERS_PATH FORCE_COLOR NO_COLOR"

// installRecords are the files in node_modules that package managers write last.
const installRecords = ".package-lock.json .modules.yaml .pnpm/lock.yaml .yarn-integrity .yarn-state.yml"

// node stamps Node and the installed packages, and returns the version if the
// program is known to start that Node.
func (l *launch) node(program string) string {
	l.stamp.add(l.values(nodeVariables)...)
	for dir := range upward(l.dir) {
		l.stampModules(filepath.Join(dir, "node_modules"))
		l.stamp.files(filepath.Join(dir, ".pnp.cjs"))
	}
	for _, dir := range filepath.SplitList(l.getenv("NODE_PATH")) {
		if filepath.Base(dir) == "node_modules" {
			l.stampModules(under(l.dir, dir))
		}
	}
	node := l.nodeOf(program)
	shown := node != ""
	if !shown {
		node = l.locate("node")
	}
	a := l.ask(node, "-p", `'node ' + process.versions.node + '\n' + process.execPath`)
	l.stamp.files(node, a.Program)
	if !shown {
		return ""
	}
	return a.Version
}

// nodeOf returns the Node that the command's program starts, or "".
func (l *launch) nodeOf(program string) string {
	isNode := func(program string) bool { return nameOf(program) == "node" || nameOf(program) == "nodejs" }
	switch name := nameOf(program); {
	case isNode(name):
		return program
	case name == "pnpm" && l.pnpmHasOwnNode():
		return ""
	case name == "npm" || name == "npx" || name == "pnpm" || name == "yarn" || name == "corepack":
		// A script finds the programs of packages first, and one may be Node.
		return l.locate(l.nearest(filepath.Join("node_modules", ".bin", "node")), "node")
	}
	if interpreter := l.interpreterOf(program); isNode(interpreter) {
		return interpreter
	}
	// pnpm and Windows have scripts in place of links.
	if dir := filepath.Dir(program); filepath.Base(dir) == ".bin" && strings.Contains(head(program), "node") {
		return l.locate(filepath.Join(dir, "node"), "node")
	}
	return ""
}

func (l *launch) pnpmHasOwnNode() bool {
	return valueOf(read(l.nearest(".npmrc")), "use-node-version", "=") != "" || valueOf(read(l.nearest("pnpm-workspace.yaml")), "useNodeVersion", ":") != ""
}

// stampModules passes over names that start with a dot, where runners keep caches.
func (l *launch) stampModules(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return
	}
	for name := range strings.FieldsSeq(installRecords) {
		l.stamp.files(under(dir, name))
	}
	for _, entry := range entries {
		switch name := entry.Name(); name[0] {
		case '.':
		case '@':
			for _, scoped := range subfolders(filepath.Join(dir, name), "[^.]*") {
				l.stamp.files(filepath.Join(scoped, "package.json"))
			}
		default:
			l.stamp.add(name)
			l.stamp.files(filepath.Join(dir, name, "package.json"))
		}
	}
}
