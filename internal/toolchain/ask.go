package toolchain

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"winnow/internal/storage"
)

const (
	// answersFile has a name that storage hides from git, and that may be removed at any time.
	answersFile = "store.toolchain.tmp"
	maxAnswers  = 32
	askTimeout  = 5 * time.Second
)

// What tells a version manager's stand-in which interpreter to start.
const (
	managerVariables = "PATH PYENV_VERSION PYENV_ROOT PYENV_DIR NODENV_VERSION NODENV_ROOT GOENV_VERSION GOENV_ROOT VOLTA_HOME " +
		"ASDF_PYTHON_VERSION ASDF_NODEJS_VERSION ASDF_GOLANG_VERSION ASDF_DATA_DIR ASDF_TOOL_VERSIONS_FILENAME " +
		"MISE_PYTHON_VERSION MISE_NODE_VERSION MISE_GO_VERSION MISE_ENV MISE_DATA_DIR MISE_CONFIG_DIR MISE_GLOBAL_CONFIG_FILE " +
		"VIRTUAL_ENV DEVELOPER_DIR"
	managerFiles = ".python-version .node-version .nvmrc .go-version .tool-versions .prototools package.json go.mod " +
		"mise.toml .mise.toml mise.local.toml .mise.local.toml mise/config.toml .mise/config.toml .config/mise.toml .config/mise/config.toml"
	// managerState is relative to the folder above the stand-ins.
	managerState = "shims version versions installs/python installs/node installs/nodejs installs/go installs/golang tools/user/platform.json"
)

// An answer is what an interpreter said of itself.
type answer struct {
	// Key covers the program that was asked, and State the one that answered.
	Key   string `json:"key"`
	State string `json:"state"`

	Version string `json:"version"`
	Program string `json:"program"`
	// Folders holds a Python's folders of installed packages.
	Folders []string `json:"folders,omitempty"`
}

// ask returns what a program prints for a query: its version, its own path and any
// folders, one on a line. The answer is empty if there is none to be had.
func (l *launch) ask(program string, query ...string) answer {
	if program == "" {
		return answer{}
	}
	var key stamp
	target := resolved(program)
	key.files(program, target)
	key.add(slices.Concat(query, l.values("HOME PYTHONUSERBASE"))...)
	kept := l.keptAnswers()
	find := func(key string) int {
		return slices.IndexFunc(kept, func(a answer) bool { return a.Key == key && a.State == stateOf(a.Program) })
	}
	plainKey := key.sum()
	if at := find(plainKey); at >= 0 {
		return kept[at]
	}
	l.addManagers(&key, program)
	if at := find(key.sum()); at >= 0 {
		return kept[at]
	}
	// A query must be safe in a repository that nobody has vetted.
	if inside, err := filepath.Rel(resolved(l.Root), target); err == nil && filepath.IsLocal(inside) {
		return answer{}
	}
	lines := l.run(program, query)
	if len(lines) < 2 {
		return answer{}
	}
	a := answer{Key: key.sum(), State: stateOf(lines[1]), Version: lines[0], Program: lines[1], Folders: lines[2:]}
	if resolved(a.Program) == target {
		a.Key = plainKey
	}
	l.keep(append([]answer{a}, kept[:min(len(kept), maxAnswers-1)]...))
	return a
}

func stateOf(program string) string {
	var state stamp
	state.files(program)
	return state.sum()
}

func (l *launch) addManagers(key *stamp, program string) {
	key.add(l.values(managerVariables)...)
	key.filesAbove(l.dir, managerFiles)
	key.files(l.home(".tool-versions"), filepath.Join(l.setting("XDG_CONFIG_HOME", ".config"), "mise", "config.toml"))
	for name := range strings.FieldsSeq(managerState) {
		key.files(under(filepath.Dir(filepath.Dir(program)), name))
	}
}

func (l *launch) run(program string, query []string) []string {
	ctx, cancel := context.WithTimeout(l.ctx, askTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, query...)
	cmd.Dir, cmd.WaitDelay = l.dir, time.Second
	cmd.Env = cmd.Environ()
	for name := range strings.FieldsSeq(managerVariables + " HOME PYTHONUSERBASE") {
		cmd.Env = slices.DeleteFunc(cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if value := l.getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	// Nothing is to be preloaded or downloaded.
	cmd.Env = append(cmd.Env, "NODE_OPTIONS=", "GOTOOLCHAIN=local", "GOFLAGS=", "MISE_NOT_FOUND_AUTO_INSTALL=0")
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' || r == '\r' })
}

func (l *launch) keptAnswers() (kept []answer) {
	if l.Storage == "" {
		return nil
	}
	data, _ := os.ReadFile(filepath.Join(l.Storage, answersFile))
	if json.Unmarshal(data, &kept) != nil {
		return nil
	}
	return kept
}

// keep neither syncs nor reports a failure: a lost answer is asked for again.
func (l *launch) keep(answers []answer) {
	data, err := json.Marshal(answers)
	if err != nil || l.Storage == "" || storage.Prepare(l.Storage) != nil {
		return
	}
	temp, err := os.CreateTemp(l.Storage, "store.*.tmp")
	if err != nil {
		return
	}
	defer os.Remove(temp.Name())
	if _, err := temp.Write(data); errors.Join(err, temp.Close()) == nil {
		_ = os.Rename(temp.Name(), filepath.Join(l.Storage, answersFile))
	}
}
