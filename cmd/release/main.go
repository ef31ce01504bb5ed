// Command release builds what users download: an archive for each platform, a .deb for
// each of Linux's, the installer, and their checksums.
//
//	go run -trimpath ./cmd/release [-out DIR] [-url URL] [OS/ARCH...]
//
// With no platform named, it builds each for which this machine has a C compiler.
// One commit and one set of compilers always give the same bytes.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/shell"
	"winnow/internal/version"
)

func main() {
	out := flag.String("out", "dist", "write to this `DIR`")
	url := flag.String("url", "", "the `URL` of the folder in which the files will be published, for install.sh")
	flag.Parse()
	if err := run(*out, *url, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(out, url string, names []string) error {
	platforms, err := choosePlatforms(names)
	if err != nil {
		return err
	}
	r, err := newRelease(".", url)
	if err != nil {
		return err
	}
	for _, p := range platforms {
		fmt.Fprintln(os.Stderr, "building for", p)
		program, build, err := p.compile()
		if err != nil {
			return err
		}
		notices, err := thirdPartyNotices(p)
		if err != nil {
			return err
		}
		if err := r.add(build, program, notices); err != nil {
			return err
		}
	}
	return r.write(out)
}

// A release holds its files in memory, so that a failure leaves no part of one.
type release struct {
	// common holds what is the same in every archive, and files what is published.
	common, files tree
}

func newRelease(root, url string) (*release, error) {
	common, err := documentation(root)
	if err != nil {
		return nil, err
	}
	installer, err := os.ReadFile(filepath.Join(root, "install.sh"))
	if url != "" {
		installer = []byte(strings.Replace(string(installer), "\npublished=\n", "\npublished="+shell.Quote(url)+"\n", 1))
	}
	return &release{common: common, files: tree{"install.sh": installer}}, err
}

// add packs one platform's program.
func (r *release) add(build version.Build, program, notices []byte) (err error) {
	content := maps.Clone(r.common)
	content[noticesFile] = notices
	if err := addManPages(content, build); err != nil {
		return err
	}
	name := "winnow_" + strings.TrimPrefix(build.Version, "v") + "_" + build.OS + "_" + build.Arch
	if build.OS == "windows" {
		content["winnow.exe"] = program
		r.files[name+".zip"], err = content.under(name).zip(build.Time)
		return err
	}
	content["winnow"] = program
	if r.files[name+".tar.gz"], err = content.under(name).tarGz(build.Time); err != nil || build.OS != "linux" {
		return err
	}
	r.files[name+".deb"], err = debianPackage(build, content)
	return err
}

func (r *release) write(dir string) error {
	var sums strings.Builder
	for _, name := range r.files.names() {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(r.files[name]), name)
	}
	r.files["checksums.txt"] = []byte(sums.String())
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// Those of another version would not be in checksums.txt.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "winnow_") && slices.Contains([]string{".gz", ".zip", ".deb"}, filepath.Ext(name)) {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Backward(r.files.names()) {
		if err := os.WriteFile(filepath.Join(dir, name), r.files[name], 0o666); err != nil {
			return err
		}
		fmt.Println(filepath.Join(dir, name))
	}
	return nil
}
