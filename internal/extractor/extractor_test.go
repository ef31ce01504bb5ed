//go:build unix

package extractor

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"winnow/internal/lang/languages"
)

// The tests are not parallel: a script cannot start while a fork holds it open for writing.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, file, content string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(file, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}

func script(t *testing.T, body string) *Program {
	t.Helper()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "x"), "#!/bin/sh\n"+body+"\n", 0o777)
	return must(At("x", dir))
}

var twoLines = File{Path: "src/é a.rs", Source: []byte("fn a() {\n}")}

func TestTheTwoProtocols(t *testing.T) {
	p := script(t, `cat >request; printf '\357\273\277[{"name":"a","unit_type":"function","line_start":1,"line_end":2,"more":0}]\r\n'`)
	request := func() string { return string(must(os.ReadFile(filepath.Join(p.dir, "request")))) }
	if units, err := p.Units(t.Context(), twoLines); err != nil || !slices.Equal(units, []Unit{{"a", "function", 1, 2}}) {
		t.Errorf("got the units %v, %v", units, err)
	}
	if want := `{"path":"src/é a.rs","language":"rust"}` + "\n"; request() != want {
		t.Errorf("asked %s, want %s", request(), want)
	}
	if found, err := p.Dependencies(t.Context(), twoLines); err != nil || !slices.Equal(found, []Dependency{{Name: "a"}}) {
		t.Errorf("got the dependencies %v, %v", found, err)
	}
	if want := `{"path":"src/é a.rs","language":"rust","content":"fn a() {\n}"}` + "\n"; request() != want {
		t.Errorf("asked %s, want %s", request(), want)
	}
}

func TestAProgramNeedNotReadItsInput(t *testing.T) {
	large := File{Path: "a.py", Source: []byte(strings.Repeat("x = 1\n", 1<<17))}
	if found, err := script(t, "echo []").Dependencies(t.Context(), large); err != nil || len(found) > 0 {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestAFailureSaysWhatHappened(t *testing.T) {
	check := func(body, want string, rows int, err error) {
		t.Helper()
		if rows > 0 || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %d rows and %v, want %s", body, rows, err, want)
		}
	}
	for body, want := range map[string]string{
		`true`:                        `printed "", which is not a JSON array`,
		`echo null`:                   `printed "null", which`,
		`echo '{}'`:                   `printed "{}", which`,
		`echo '[] []'`:                `printed "[] []", which`,
		`printf '\033[2J\0'`:          `printed "\x1b[2J\x00", which`,
		`echo '[null]'`:               `a unit with the name ""`,
		`echo '[{"name":"<load>"}]'`:  `a unit with the name "<load>"`,
		`echo '[{"line_start":"1"}]'`: `a line_start of the wrong type`,
		`echo '[{"name":"a"}]'`:       `the lines 0 to 0 for "a"`,
		`echo []; echo a >&2; echo b >&2; exit 3`: `ended with exit status 3 ("b")`,
		`kill -9 $$`: `ended with signal: killed`,
		`yes`:        `printed more than 8 MB`,
		`echo '[{"name":"a","line_start":1,"line_end":2},{"name":"b","line_start":2,"line_end":9}]'`: `the lines 2 to 9 for "b"`,
	} {
		units, err := script(t, body).Units(t.Context(), twoLines)
		check(body, want, len(units), err)
	}
	for body, want := range map[string]string{
		`echo '[{"dep_type":"call"}]'`:           `neither name nor module_path`,
		`printf %s '[{"module_path":"a\nb"}]'`:   `the module_path "a\nb"`,
		`echo '[{"name":"a","confidence":1.5}]'`: `the confidence 1.5`,
	} {
		found, err := script(t, body).Dependencies(t.Context(), twoLines)
		check(body, want, len(found), err)
	}
	p := script(t, "")
	write(t, p.Path, "#!/bin/sh\r\necho []\r\n", 0o777)
	units, err := p.Units(t.Context(), twoLines)
	check("CRLF", "check its #! line", len(units), err)
}

func TestNoChildOutlivesItsProgram(t *testing.T) {
	for name, last := range map[string]string{"an answer": "echo []", "a cancellation": "wait"} {
		// The pipe is at its end once all who hold it are gone.
		p := script(t, "exec 3>alive; sleep 600 &\necho >&3; "+last)
		p.Timeout = time.Hour
		if err := syscall.Mkfifo(filepath.Join(p.dir, "alive"), 0o666); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := p.Units(ctx, twoLines)
			ended <- err
		}()
		alive := must(os.Open(filepath.Join(p.dir, "alive")))
		must(alive.Read(make([]byte, 1)))
		if last == "wait" {
			cancel()
		}
		if err := <-ended; !errors.Is(err, ctx.Err()) {
			t.Errorf("%s: got %v", name, err)
		}
		_ = alive.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(alive); err != nil {
			t.Errorf("%s: the child lives on: %v", name, err)
		}
		cancel()
		_ = alive.Close()
	}
}

func TestAProgramThatHangsIsGivenUp(t *testing.T) {
	p := script(t, "sleep 600")
	p.Timeout = 10 * time.Millisecond
	for range maxStops {
		if _, err := p.Units(t.Context(), twoLines); err == nil || !strings.HasPrefix(err.Error(), "timed out after 10ms") {
			t.Fatalf("got %v", err)
		}
	}
	if _, err := p.Units(t.Context(), twoLines); !errors.Is(err, ErrGivenUp) {
		t.Errorf("got %v", err)
	}
}

func TestARepositoryNamesOnlyItsOwnPrograms(t *testing.T) {
	outside, own := script(t, ""), script(t, "")
	dir := must(filepath.EvalSymlinks(own.dir))
	write(t, filepath.Join(dir, "plain"), "", 0o666)
	if err := errors.Join(
		os.Mkdir(filepath.Join(dir, "tools"), 0o777), os.Symlink("../x", filepath.Join(dir, "tools", "near")),
		os.Symlink(outside.Path, filepath.Join(dir, "far")), os.Symlink(outside.dir, filepath.Join(dir, "folder")),
	); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"x", "./x", "tools/near"} {
		if p, err := Inside(name, dir); err != nil || p.Path != filepath.Join(dir, "x") {
			t.Errorf("%s: got %v, %v", name, p, err)
		}
	}
	for name, want := range map[string]string{
		own.Path: "is absolute", "tools/../x": `has ".."`, `tools\..\x`: `has ".."`, "far": "through a link", "folder/x": "through a link",
		"sh": "there is no program", "x --fast": "without arguments", "tools": "is not a file", "plain": "is not executable",
	} {
		if _, err := Inside(name, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestABareNameIsLookedForInPathAlone(t *testing.T) {
	p := script(t, "")
	t.Setenv("PATH", t.TempDir())
	if _, err := Find("x", p.dir); err == nil {
		t.Error("found the project's file")
	}
	t.Setenv("PATH", p.dir)
	if found, err := Find("x", p.dir); err != nil || found.ID != p.ID {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestEachOfChiselsExtensionsIsAskedAbout(t *testing.T) {
	for language, extensions := range map[string]string{
		"python": "py pyw", "javascript": "js jsx mjs cjs", "typescript": "ts tsx", "go": "go", "rust": "rs", "java": "java", "kotlin": "kt kts",
		"csharp": "cs", "swift": "swift", "c": "c h", "cpp": "cc cpp cxx hpp hxx", "php": "php", "ruby": "rb", "dart": "dart",
	} {
		for extension := range strings.FieldsSeq(extensions) {
			if file := "a." + extension; !languages.IsAnyCode(file) || Language(file) != language {
				t.Errorf("%s is code: %v, in %s; want code in %s", file, languages.IsAnyCode(file), Language(file), language)
			}
		}
	}
}
