//go:build linux

package main

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"winnow/internal/testtools"
	"winnow/internal/version"
)

var build = version.Build{
	Version: "v1.2.0-rc.1", Commit: strings.Repeat("ab", 20), Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), OS: "linux", Arch: runtime.GOARCH,
}

const name = "winnow_1.2.0-rc.1_linux_" + runtime.GOARCH

// publish writes a release. Any small program that takes --version serves as winnow.
func publish(t *testing.T, dir, url string) (program []byte) {
	t.Helper()
	program = testtools.Must(os.ReadFile(testtools.Program(t, "true")))
	r, windows := testtools.Must(newRelease("../..", url)), build
	windows.OS = "windows"
	for _, b := range []version.Build{build, windows} {
		if err := r.add(b, program, []byte("notices")); err != nil {
			t.Fatal(err)
		}
	}
	if err := r.write(dir); err != nil {
		t.Fatal(err)
	}
	return program
}

func output(t *testing.T, dir string, argv ...string) string {
	t.Helper()
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", argv, err, out)
	}
	return string(out)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}

func TestInstaller(t *testing.T) {
	dist, home := filepath.Join(t.TempDir(), "my rélease"), filepath.Join(t.TempDir(), "my hôme")
	server := httptest.NewServer(http.FileServer(http.Dir(dist)))
	defer server.Close()
	program := publish(t, dist, server.URL)
	install := func(args ...string) (string, error) {
		command := exec.Command("sh", append([]string{"-s"}, args...)...)
		command.Stdin, command.Env = bytes.NewReader(testtools.Must(os.ReadFile(dist+"/install.sh"))), []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		out, err := command.CombinedOutput()
		return string(out), err
	}
	isInstalled := func() bool {
		data, _ := os.ReadFile(home + "/.local/bin/winnow")
		return bytes.Equal(data, program) && len(testtools.Must(os.ReadDir(home+"/.local/bin"))) == 1
	}
	for _, args := range [][]string{nil, {dist}} {
		_ = os.RemoveAll(home)
		if out, err := install(args...); err != nil || !isInstalled() {
			t.Fatalf("from %q: %v\n%s", args, err, out)
		}
		holds(t, output(t, home+"/.local/share", "cat", "man/man1/winnow-query-flaky.1", "bash-completion/completions/winnow", "zsh/site-functions/_winnow", "fish/vendor_completions.d/winnow.fish"),
			"List the flaky tests", "__start_winnow", "#compdef winnow", "complete -c winnow")
	}

	archive := filepath.Join(dist, name+".tar.gz")
	if err := os.WriteFile(archive, append(testtools.Must(os.ReadFile(archive)), 0), 0o666); err != nil {
		t.Fatal(err)
	}
	for place, want := range map[string]string{server.URL: "does not match its checksum", server.URL + "/absent": "could not get", home: "could not get"} {
		out, err := install(place)
		if holds(t, out, want); err == nil || !isInstalled() {
			t.Errorf("from %s: %v, and the old program is kept: %t", place, err, isInstalled())
		}
	}
}

func TestPackages(t *testing.T) {
	dist, again := t.TempDir(), t.TempDir()
	program := publish(t, dist, "")
	publish(t, again, "")
	holds(t, output(t, again, "sha256sum", "--check", dist+"/checksums.txt"), name+".deb: OK", name+".tar.gz: OK", ".zip: OK", "install.sh: OK")

	windows := strings.Replace(name, "linux", "windows", 1)
	archive := testtools.Must(zip.OpenReader(filepath.Join(dist, windows+".zip")))
	defer archive.Close()
	for _, file := range []string{"winnow.exe", "LICENSE", noticesFile, "docs/reference.md", "completions/winnow.ps1"} {
		if _, err := archive.Open(windows + "/" + file); err != nil {
			t.Error(err)
		}
	}

	dpkg := testtools.System(t, "dpkg-deb")
	holds(t, output(t, dist, dpkg, "--field", name+".deb"), "Version: 1.2.0~rc.1\n", "Depends: git, libc6 (>= 2.")
	output(t, dist, dpkg, "--raw-extract", name+".deb", "root")
	holds(t, output(t, dist+"/root", "md5sum", "--check", "DEBIAN/md5sums"), "usr/share/man/man1/winnow.1.gz: OK", "usr/share/doc/winnow/copyright: OK")
	output(t, dist, dist+"/root/usr/bin/winnow")
	testtools.Equal(t, "the program is whole", bytes.Equal(testtools.Must(os.ReadFile(dist+"/root/usr/bin/winnow")), program), true)
}

func TestEveryDependencyHasItsNotice(t *testing.T) {
	notices := testtools.Must(thirdPartyNotices(platform{os: runtime.GOOS, arch: runtime.GOARCH}))
	holds(t, string(notices), "\nGo: LICENSE\n", "github.com/spf13/cobra v", ": NOTICE.txt\n", ": zstd/internal/xxhash/LICENSE.txt\n", "kotlin: Copyright")
}
