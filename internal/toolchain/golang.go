package toolchain

import (
	"cmp"
	"go/version"
	"path/filepath"
	"runtime"
	"strings"
)

const goVariables = "GOFLAGS GOOS GOARCH GOAMD64 GOARM GOARM64 GO386 GOEXPERIMENT GODEBUG GOFIPS140 GO111MODULE GOWORK GOROOT GOPATH GOTOOLCHAIN " +
	"GOMAXPROCS GOGC GOMEMLIMIT GORACE CGO_ENABLED CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS CC CXX PKG_CONFIG_PATH"

// GoVersion spells the name of a toolchain, such as "go1.26.8 X:boringcrypto", as a Version.
func GoVersion(name string) string {
	name = strings.TrimPrefix(name, "devel ")
	if end := strings.IndexAny(name, " -\r\n"); end >= 0 {
		name = name[:end]
	}
	if !version.IsValid(name) {
		return ""
	}
	return "go " + name[2:]
}

// golang stamps Go, and returns the version if the program is known to start it.
// Modules need no stamp, since go.sum fixes their content.
func (l *launch) golang(program string) string {
	name := nameOf(program)
	if name != "go" {
		program = l.locate("go")
	}
	root := filepath.Dir(filepath.Dir(resolved(program)))
	local := GoVersion(head(filepath.Join(root, "VERSION")))
	if local == "" || !exists(filepath.Join(root, "pkg", "tool")) {
		a := l.ask(program, "env", "GOVERSION", "GOROOT")
		local, root = GoVersion(a.Version), a.Program
	}
	settings := read(l.goEnvFile()) + "\n" + read(filepath.Join(root, "go.env"))
	setting := func(name string) string { return cmp.Or(l.getenv(name), valueOf(settings, name, "=")) }
	work := cmp.Or(setting("GOWORK"), l.nearest("go.work"))
	l.stamp.files(program)
	l.stamp.add(append(l.values(goVariables), local, settings, read(work))...)
	if local == "" || name != "go" && name != "gotestsum" && name != "richgo" {
		return ""
	}
	if work == "" || work == "off" {
		work = l.nearest("go.mod")
	}
	return GoVersion(chooseGo(strings.Replace(local, " ", "", 1), setting("GOTOOLCHAIN"), read(work)))
}

func (l *launch) goEnvFile() string {
	dir := l.setting("XDG_CONFIG_HOME", ".config")
	switch runtime.GOOS {
	case "darwin":
		dir = l.home("Library/Application Support")
	case "windows":
		dir = l.getenv("AppData")
	}
	return cmp.Or(l.getenv("GOENV"), filepath.Join(dir, "go", "env"))
}

// chooseGo returns the toolchain to which go hands over, given GOTOOLCHAIN and
// the text of go.work or go.mod. Asking go would download it.
func chooseGo(local, setting, manifest string) string {
	chosen, mode, _ := strings.Cut(setting, "+")
	if chosen == "auto" || chosen == "path" {
		mode = chosen
	}
	if !version.IsValid(chosen) {
		chosen = local
	}
	manifest = strings.ReplaceAll(manifest, "\t", " ")
	directive := func(name string) string {
		value, _, _ := strings.Cut(valueOf(manifest, name, " "), "//")
		return strings.TrimSpace(value)
	}
	if mode == "" || directive("toolchain") == "default" {
		return chosen
	}
	for _, wanted := range []string{directive("toolchain"), "go" + directive("go")} {
		if version.Compare(wanted, chosen) > 0 {
			chosen = wanted
		}
	}
	if chosen != local && chosen == version.Lang(chosen) && version.Compare(chosen, "go1.21") >= 0 {
		return chosen + ".0"
	}
	return chosen
}
