package main

import (
	"bytes"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"winnow/internal/version"
)

// A platform is one that winnow is released for.
type platform struct {
	os, arch string
	// compiler builds for it on another, and comes from this package of Debian's.
	compiler, debian string
}

var platforms = []platform{
	{"linux", "amd64", "x86_64-linux-gnu-gcc", "crossbuild-essential-amd64"},
	{"linux", "arm64", "aarch64-linux-gnu-gcc", "crossbuild-essential-arm64"},
	{"windows", "amd64", "x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64"},
	{os: "darwin", arch: "amd64"},
	{os: "darwin", arch: "arm64"},
}

func (p platform) String() string { return p.os + "/" + p.arch }

// isNative reports whether the usual compiler will do. That of macOS builds for both its processors.
func (p platform) isNative() bool {
	return p.os == runtime.GOOS && (p.arch == runtime.GOARCH || p.os == "darwin")
}

// lack says what this machine needs to build for the platform, or nothing.
func (p platform) lack() string {
	if _, err := exec.LookPath(p.compiler); err == nil || p.isNative() {
		return ""
	} else if p.compiler == "" {
		return "a Mac"
	}
	return p.compiler + ", from Debian's " + p.debian
}

func choosePlatforms(names []string) (chosen []platform, err error) {
	for _, name := range names {
		at := slices.IndexFunc(platforms, func(p platform) bool { return p.String() == name })
		if at < 0 {
			return nil, fmt.Errorf("there is no platform %q; choose among %s", name, platforms)
		} else if lack := platforms[at].lack(); lack != "" {
			return nil, fmt.Errorf("%s needs %s", name, lack)
		}
		chosen = append(chosen, platforms[at])
	}
	if len(names) > 0 {
		return chosen, nil
	}
	for _, p := range platforms {
		if lack := p.lack(); lack != "" {
			fmt.Fprintf(os.Stderr, "leaving out %s, which needs %s\n", p, lack)
		} else {
			chosen = append(chosen, p)
		}
	}
	return chosen, nil
}

// goCommand runs go for the platform, and returns what it prints.
func (p platform) goCommand(args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=1", "GOWORK=off", "GOOS="+p.os, "GOARCH="+p.arch), os.Stderr
	if !p.isNative() {
		command.Env = append(command.Env, "CC="+p.compiler)
	}
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s for %s: %w", args[0], p, err)
	}
	return out, nil
}

func (p platform) compile() (program []byte, build version.Build, err error) {
	dir, err := os.MkdirTemp("", "winnow-release-")
	if err != nil {
		return nil, build, err
	}
	defer os.RemoveAll(dir)
	file, linker := filepath.Join(dir, "winnow"), []string{"-s", "-w"}
	if p.os == "windows" {
		// Else it may need the compiler's own libraries, and holds the time of the build.
		linker = append(linker, "-extldflags '-static -Wl,--no-insert-timestamp'")
	}
	if _, err := p.goCommand("build", "-trimpath", "-buildvcs=true", "-ldflags", strings.Join(linker, " "), "-o", file, "winnow/cmd/winnow"); err != nil {
		return nil, build, err
	}
	if program, err = os.ReadFile(file); err != nil {
		return nil, build, err
	}
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return nil, build, err
	}
	if build = version.Of(info); build.Commit == "" {
		return nil, build, errors.New("the program could not name its commit; build the release in a git clone")
	}
	return program, build, nil
}
