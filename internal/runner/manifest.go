package runner

import (
	"encoding/json"
	"strings"
)

// A manifest is the part of a package.json that bears on running tests.
type manifest struct {
	Scripts         map[string]string
	Dependencies    map[string]string
	DevDependencies map[string]string
	PackageManager  string
	Workspaces      json.RawMessage
	Mocha           json.RawMessage
}

// readManifest returns what can be read of the package.json in dir. It is for
// the runner to complain of a damaged one.
func readManifest(o Options, dir string) *manifest {
	m := &manifest{}
	_ = json.Unmarshal([]byte(o.read(dir, "package.json")), m)
	return m
}

// Scripts returns those of the package.json in dir, which is absolute or relative
// to root.
func Scripts(root, dir string) map[string]string {
	return readManifest(Options{Root: root}, dir).Scripts
}

// hasTestScript passes over the script that "npm init" writes.
func (m *manifest) hasTestScript() bool {
	return m.Scripts["test"] != "" && !strings.Contains(m.Scripts["test"], "no test specified")
}

func (m *manifest) dependsOn(name string) bool {
	return m.Dependencies[name] != "" || m.DevDependencies[name] != ""
}

// packageManager returns npm, pnpm, yarn or bun.
func (j *job) packageManager() string {
	for dir := range upward(j.dir) {
		switch declared, _, _ := strings.Cut(readManifest(j.Options, dir).PackageManager, "@"); {
		case declared == "npm", declared == "pnpm", declared == "yarn", declared == "bun":
			return declared
		case j.exists(dir, "pnpm-lock.yaml"):
			return "pnpm"
		case j.exists(dir, "yarn.lock"):
			return "yarn"
		case j.exists(dir, "bun.lock"), j.exists(dir, "bun.lockb"):
			return "bun"
		case j.exists(dir, "package-lock.json"):
			return "npm"
		}
	}
	return "npm"
}
