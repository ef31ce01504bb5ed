package toolchain

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const pythonVariables = "PYTHONPATH PYTHONHOME PYTHONOPTIMIZE PYTHONWARNINGS PYTHONHASHSEED PYTHONDEVMODE PYTHONUTF8 PYTHONIOENCODING " +
	"PYTHONNOUSERSITE PYTHONUSERBASE PYTHONSAFEPATH PYTHONASYNCIODEBUG PYTHONINTMAXSTRDIGITS PYTHONWARNDEFAULTENCODING PYTHON_GIL PYTHON_JIT " +
	"PYTEST_ADDOPTS PYTEST_PLUGINS PYTEST_DISABLE_PLUGIN_AUTOLOAD DJANGO_SETTINGS_MODULE HYPOTHESIS_PROFILE TOXENV UV_PYTHON"

// With -I and -S, pythonQuery runs no code of the project or of an installed package.
const pythonQuery = "import platform,site,sys;print(platform.python_implementation(),platform.python_version());" +
	"print(sys.executable,site.getusersitepackages(),*site.getsitepackages(),sep='\\n')"

// python stamps the Python that a program starts, and returns its version. For a
// program that does not show one, it stamps those that are within reach.
func (l *launch) python(program string) string {
	l.stamp.add(l.values(pythonVariables)...)
	for _, dir := range filepath.SplitList(l.getenv("PYTHONPATH")) {
		// What is in the work tree is git's to watch, and tests write there.
		if inside, err := filepath.Rel(l.Root, under(l.dir, dir)); err != nil || !filepath.IsLocal(inside) {
			l.stampPackages(under(l.dir, dir))
		}
	}
	if interpreter := l.pythonOf(program); interpreter != "" {
		return l.stampPython(interpreter)
	}
	l.stampPython(l.locate("python3", "python"))
	for _, venv := range slices.Concat([]string{l.nearest(".venv"), l.nearest("venv"), l.getenv("VIRTUAL_ENV")},
		subfolders(l.nearest(".tox"), "*"), subfolders(l.nearest(".nox"), "*")) {
		l.stampPython(l.pythonIn(venv))
	}
	return ""
}

func isPython(program string) bool {
	name := strings.TrimRight(nameOf(program), "0123456789.t")
	return name == "python" || name == "pypy"
}

// pythonOf returns the interpreter that the command's program starts, or "".
func (l *launch) pythonOf(program string) string {
	switch name := nameOf(program); {
	case isPython(name):
		// These make environments of their own.
		if len(l.argv) > 2 && l.argv[1] == "-m" && slices.Contains([]string{"tox", "nox", "uv", "poetry", "pipenv", "pdm", "hatch"}, l.argv[2]) {
			return ""
		}
		return program
	case name == "pytest" || name == "py.test" || name == "pytest-3" || name == "coverage":
		if interpreter := l.interpreterOf(program); isPython(interpreter) {
			return interpreter
		}
		// A version manager's stand-in, or the launcher of Windows or of a movable environment.
		if dir := filepath.Dir(program); filepath.Base(dir) == "shims" || exists(filepath.Join(dir, "..", "pyvenv.cfg")) {
			return l.locate(filepath.Join(dir, "python"), filepath.Join(dir, "python3"))
		}
	case len(l.argv) > 2 && l.argv[1] == "run":
		return l.pythonIn(l.managedEnv(name, l.argv[2:]))
	}
	return ""
}

func (l *launch) pythonIn(venv string) string {
	if venv == "" {
		return ""
	}
	return l.locate(filepath.Join(venv, "bin", "python"), filepath.Join(venv, "Scripts", "python"))
}

// managedEnv returns the environment in which "MANAGER run ARGS" runs, or "".
func (l *launch) managedEnv(manager string, args []string) string {
	at := slices.IndexFunc(args, func(arg string) bool { return isPython(arg) || arg == "pytest" || arg == "coverage" })
	if at < 0 {
		return ""
	}
	for _, arg := range args[:at] {
		flag, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(flag, "--with") || slices.Contains(
			[]string{"-p", "--python", "-w", "--isolated", "--no-project", "--active", "--project", "--directory", "-C", "-P", "--venv"}, flag) {
			return ""
		}
	}
	active, project := l.getenv("VIRTUAL_ENV"), filepath.Dir(l.nearest("pyproject.toml"))
	switch manager {
	case "uv":
		// uv makes the environment anew if these ask for another version.
		l.stamp.filesAbove(l.dir, ".python-version")
		if l.getenv("UV_PYTHON") != "" {
			return ""
		}
		if venv := l.getenv("UV_PROJECT_ENVIRONMENT"); venv != "" {
			return under(filepath.Dir(l.nearest("uv.lock")), venv)
		}
		return l.nearest(".venv")
	case "pdm":
		if chosen := strings.TrimSpace(read(filepath.Join(project, ".pdm-python"))); chosen != "" {
			return filepath.Dir(filepath.Dir(chosen))
		}
	case "poetry":
		return cmp.Or(active, onlyEnv(project, "*-"+pathHash(resolved(project))+"-py*", l.getenv("POETRY_VIRTUALENVS_PATH"),
			filepath.Join(l.setting("POETRY_CACHE_DIR", "Library/Caches/pypoetry"), "virtualenvs"),
			filepath.Join(l.setting("XDG_CACHE_HOME", ".cache"), "pypoetry", "virtualenvs")))
	case "pipenv":
		file := resolved(l.nearest("Pipfile"))
		return cmp.Or(active, onlyEnv(filepath.Dir(file), "*-"+pathHash(file)+"*", l.getenv("WORKON_HOME"),
			filepath.Join(l.setting("XDG_DATA_HOME", ".local/share"), "virtualenvs")))
	}
	return ""
}

// pathHash is how poetry and pipenv tell projects of one name apart.
func pathHash(path string) string {
	sum := sha256.Sum256([]byte(path))
	return base64.URLEncoding.EncodeToString(sum[:6])
}

// onlyEnv returns a project's environment, or "" if it has several.
func onlyEnv(project, pattern string, homes ...string) string {
	found := subfolders(project, ".venv")
	for _, home := range homes {
		found = append(found, subfolders(home, pattern)...)
	}
	if found = slices.Compact(found); len(found) != 1 {
		return ""
	}
	return found[0]
}

// stampPython stamps an interpreter and its packages, and returns its version.
func (l *launch) stampPython(program string) string {
	if program == "" {
		return ""
	}
	settingsOf := func(program string) string { return read(filepath.Join(filepath.Dir(program), "..", "pyvenv.cfg")) }
	var a answer
	settings := settingsOf(program)
	if settings == "" {
		// A stand-in may lead to an environment.
		if a = l.ask(program, "-I", "-S", "-c", pythonQuery); a.Program != "" {
			program, settings = a.Program, settingsOf(a.Program)
		}
	}
	target := resolved(program)
	l.stamp.files(target)
	l.stamp.add(settings)
	if settings != "" {
		// "3.12.1", or "3.12.1.final.0". A base that was upgraded in place has left
		// it behind, which one with the version in its path cannot have.
		parts := strings.Split(cmp.Or(valueOf(settings, "version", "="), valueOf(settings, "version_info", "=")), ".")
		number := strings.Join(parts[:min(3, len(parts))], ".")
		exact := len(parts) >= 3 && slices.Contains(strings.FieldsFunc(target, func(r rune) bool { return r == '-' || r == filepath.Separator }), number)
		shared := valueOf(settings, "include-system-site-packages", "=") == "true"
		if a.Version == "" && (!exact || shared) {
			a = l.ask(l.baseOf(program, settings), "-I", "-S", "-c", pythonQuery)
		}
		if a.Version == "" && len(parts) > 1 {
			name := "CPython"
			if strings.HasPrefix(filepath.Base(target), "pypy") {
				name = "PyPy"
			}
			a.Version = cmp.Or(valueOf(settings, "implementation", "="), name) + " " + number
		}
		if !shared {
			a.Folders = nil
		}
	}
	if settings != "" || a.Version == "" {
		lib := filepath.Join(filepath.Dir(program), "..", "lib")
		for _, dir := range append(subfolders(lib, "py*"), lib) {
			a.Folders = append(a.Folders, filepath.Join(dir, "site-packages"))
		}
	}
	for _, dir := range a.Folders {
		l.stampPackages(dir)
	}
	return a.Version
}

// baseOf returns the interpreter of which an environment's is a link or copy.
func (l *launch) baseOf(program, settings string) string {
	if info, err := os.Lstat(program); err == nil && info.Mode()&os.ModeSymlink != 0 {
		program = resolved(program)
	} else {
		program = valueOf(settings, "executable", "=")
	}
	if !isPython(program) {
		return ""
	}
	return l.locate(program)
}

// stampPackages leaves out the time of a package's folder, which changes when
// Python caches its code. An installer writes a folder of metadata beside it.
func (l *launch) stampPackages(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == "__pycache__" || name[0] == '.':
		case entry.Type().IsRegular() || strings.HasSuffix(name, "-info"):
			l.stamp.files(filepath.Join(dir, name))
		default:
			l.stamp.add(name)
		}
	}
}
