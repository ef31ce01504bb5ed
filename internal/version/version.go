// Package version says which source a program was built from. It reports only
// what the Go toolchain recorded, so a build cannot claim another's name.
package version

import (
	"runtime/debug"
	"strings"
	"time"
)

// A Build describes one executable.
type Build struct {
	// Version is a tag, one that Go made up from the commit, or "(devel)".
	Version string
	// Commit is empty if the build was not made in a clone, or with -buildvcs=false.
	Commit string
	// Time is that of the commit.
	Time time.Time
	// Edited is set if the files differed from the commit.
	Edited   bool
	OS, Arch string
}

// Current describes the running program.
func Current() Build {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return Of(info)
	}
	return Build{Version: "unknown"}
}

// Of reads what the toolchain recorded in an executable.
func Of(info *debug.BuildInfo) Build {
	b := Build{Version: info.Main.Version}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			b.Commit = setting.Value
		case "vcs.time":
			b.Time, _ = time.Parse(time.RFC3339, setting.Value)
		case "vcs.modified":
			b.Edited = setting.Value == "true"
		case "GOOS":
			b.OS = setting.Value
		case "GOARCH":
			b.Arch = setting.Value
		}
	}
	return b
}

// IsExact reports whether the version stands for one state of the source.
func (b Build) IsExact() bool { return strings.HasPrefix(b.Version, "v") && !b.Edited }

// String returns what --version prints after the program's name.
func (b Build) String() string {
	source := "commit not recorded"
	if b.Commit != "" {
		source = "commit " + b.Commit[:min(12, len(b.Commit))] + " of " + b.Time.Format(time.DateOnly)
	}
	if b.Edited {
		source += " with edits"
	}
	return b.Version + " (" + source + ", " + b.OS + "/" + b.Arch + ")"
}
