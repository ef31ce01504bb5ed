package main

import (
	"bytes"
	"crypto/md5"
	"debug/elf"
	"fmt"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"winnow/internal/version"
)

// A package must name one, and the project has no address.
const maintainer = "The winnow authors <winnow@example.invalid>"

const control = `Package: winnow
Version: %s
Architecture: %s
Maintainer: %s
Installed-Size: %d
Depends: git, libc6 (>= %s)
Section: devel
Priority: optional
Description: finds and runs the tests that a change needs
 winnow selects the tests that a change can make fail, runs them, and says
 which failures are new, which share a cause, and which are flaky.
`

// debianPackage lays an archive's content out as Debian does.
func debianPackage(build version.Build, content tree) ([]byte, error) {
	const doc = "usr/share/doc/winnow/"
	// To dpkg a hyphen starts a revision, and a tilde sorts before the release.
	number := strings.ReplaceAll(strings.TrimPrefix(build.Version, "v"), "-", "~")
	changelog := fmt.Sprintf("winnow (%s) unstable; urgency=medium\n\n  * Built from commit %s.\n\n -- %s  %s\n", number, build.Commit, maintainer, build.Time.Format(time.RFC1123Z))
	files := tree{doc + "changelog.gz": gzipped([]byte(changelog))}
	places := map[string]string{
		"winnow": "usr/bin/winnow", "LICENSE": doc + "copyright",
		"completions/winnow.bash": "usr/share/bash-completion/completions/winnow",
		"completions/_winnow":     "usr/share/zsh/vendor-completions/_winnow",
		"completions/winnow.fish": "usr/share/fish/vendor_completions.d/winnow.fish",
	}
	for name, data := range content {
		if page, isPage := strings.CutPrefix(name, "man/"); isPage {
			files["usr/share/man/man1/"+page+".gz"] = gzipped(data)
		} else if places[name] != "" {
			files[places[name]] = data
		} else if !strings.HasPrefix(name, "completions/") {
			files[doc+name] = data
		}
	}
	libc, err := neededLibc(content["winnow"])
	if err != nil {
		return nil, err
	}
	var sums []byte
	kilobytes := 0
	for _, name := range files.names() {
		sums, kilobytes = fmt.Appendf(sums, "%x  %s\n", md5.Sum(files[name]), name), kilobytes+(len(files[name])+1023)/1024
	}
	about := tree{"control": fmt.Appendf(nil, control, number, build.Arch, maintainer, kilobytes, libc), "md5sums": sums}

	// The package is an ar archive of three members.
	out := []byte("!<arch>\n")
	add := func(name string, data []byte) {
		out = append(fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8s%-10d`\n", name, build.Time.Unix(), 0, 0, "100644", len(data)), data...)
		out = append(out, "\n"[:len(data)%2]...)
	}
	add("debian-binary", []byte("2.0\n"))
	for i, part := range []tree{about, files} {
		data, err := part.under(".").tarGz(build.Time)
		if err != nil {
			return nil, err
		}
		add([]string{"control.tar.gz", "data.tar.gz"}[i], data)
	}
	return out, nil
}

// neededLibc returns the oldest glibc that has all of a program's symbols.
func neededLibc(program []byte) (string, error) {
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return "", err
	}
	symbols, err := file.ImportedSymbols()
	oldest := "2"
	for _, symbol := range symbols {
		if number, ok := strings.CutPrefix(symbol.Version, "GLIBC_"); ok && semver.Compare("v"+number, "v"+oldest) > 0 {
			oldest = number
		}
	}
	return oldest, err
}
