// Package config reads config.toml, the settings that a team commits. It is
// strict: a mistake that was passed over could silently leave tests out.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"winnow/internal/text"
)

// FileName is the name of the settings file in the storage folder.
const FileName = "config.toml"

// A Config is the content of config.toml. Its paths and globs are clean,
// relative to the project, and written with "/".
type Config struct {
	Projects []Project
	Rules    []Rule
	// ReportPatterns, if set, takes the place of the usual globs for report files.
	ReportPatterns []string
	// Variables names those of the environment that decide whether tests pass.
	Variables []string
	// KeepRuns and KeepDays are 0 unless they are set. See Retention.
	KeepRuns, KeepDays int
	Hub                Hub
}

// A Hub names a team's server. Any field may be empty.
type Hub struct {
	URL, Project string
	// Token is from Gaffer's [project] table.
	Token string
}

// The retention that applies unless the settings give another.
const (
	DefaultKeepRuns = 100
	DefaultKeepDays = 90
)

// Retention returns how many of the newest runs are kept, and for how many days
// any run is.
func (c *Config) Retention() (runs, days int) {
	return cmp.Or(c.KeepRuns, DefaultKeepRuns), cmp.Or(c.KeepDays, DefaultKeepDays)
}

// A Project overrides how the tests under one folder are run.
type Project struct {
	// Dir is the folder that holds the tests, and where the runner starts.
	Dir string
	// Runner is one of Runners, or empty for whichever is detected.
	Runner string
	// Command, if set, starts the runner. The selection is appended to it.
	Command []string
	Env     map[string]string
}

// A Rule adds or removes dependencies. Exactly one of Always, Ignore and When
// is set. Tests are patterns for MatchTest, and paths are globs for MatchPath.
type Rule struct {
	// Always lists tests that every change selects.
	Always []string
	// Ignore lists paths whose changes select nothing.
	Ignore []string
	// When lists paths whose changes select the tests in Run.
	When, Run []string
	// Only keeps the tests in Run from being selected merely because they reach
	// the code over a network, or through code that cannot be followed.
	Only bool
	// Origin names the file that states the rule, if that is not the settings. Such
	// a rule only adds tests, and does not claim to name all that a path needs.
	Origin string
}

// Runners returns the names that a Project's Runner may have.
func Runners() []string {
	return []string{
		"go", "pytest", "vitest", "jest", "mocha", "node", "playwright", "ctest",
		"cargo", "nextest", "maven", "gradle", "dotnet", "swift",
		"rspec", "minitest", "phpunit", "dart", "flutter",
	}
}

// An Error is a mistake in the settings file.
type Error struct {
	File string
	// Line counts from 1, and is 0 if unknown.
	Line int
	// Message says what is wrong and how to fix it.
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// Load reads config.toml in storageDir. An absent file is an empty Config.
// A mistake in the file is an *Error.
func Load(storageDir string) (*Config, error) {
	config, err := loadFile(filepath.Join(storageDir, FileName))
	if errors.Is(err, fs.ErrNotExist) || err != nil && isFile(storageDir) {
		return &Config{}, nil
	}
	return config, err
}

// LoadNamed reads a settings file that the user named, and which must exist.
func LoadNamed(file string) (*Config, error) {
	if err := CheckNamed(file); err != nil {
		return nil, err
	}
	return loadFile(file)
}

func loadFile(file string) (*Config, error) {
	data, err := text.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("settings: %w; make it a readable file of TOML, or remove it", err)
	}
	return parse(file, text.Decode(data))
}

// CheckNamed returns an *Error if a settings file that the user named is not there.
func CheckNamed(file string) error {
	if !isFile(file) {
		return &Error{File: file, Message: "there is no such settings file; check --config and WINNOW_CONFIG"}
	}
	return nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
