package hubclient

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pelletier/go-toml/v2"

	"winnow/internal/storage"
	"winnow/internal/text"
	"winnow/internal/text/tomltext"
)

// A Login is a key, and the hub that issued it.
type Login struct {
	Origin string `toml:"url"`
	Key    string `toml:"key"`
	// Project is empty for a user's key.
	Project string `toml:"project,omitempty"`
	// Folder is the project that it was made in, or empty if it is for all.
	Folder string `toml:"folder,omitempty"`
}

// Logins is the file that holds a user's. It is empty if they have no home.
type Logins string

type loginFile struct {
	Logins []Login `toml:"login"`
}

// ConfigHome returns the folder for a user's settings, or "".
func ConfigHome(getenv func(string) string) string {
	if dir := getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return dir
	}
	for _, variable := range []string{"HOME", "USERPROFILE"} {
		if home := getenv(variable); filepath.IsAbs(home) {
			return filepath.Join(home, ".config")
		}
	}
	return ""
}

// LoginsOf returns the user's file, which lies outside every repository.
func LoginsOf(getenv func(string) string) Logins {
	if home := ConfigHome(getenv); home != "" {
		return Logins(filepath.Join(home, "winnow", "credentials.toml"))
	}
	return ""
}

// Read returns none if there is no file.
func (l Logins) Read() ([]Login, error) {
	data, err := text.ReadFile(string(l))
	if l == "" || storage.IsAbsent(err) {
		return nil, nil
	}
	var file loginFile
	if err == nil && tomltext.Unmarshal(text.Decode(data), &file) != nil {
		// The parser's error could show a key.
		err = fmt.Errorf("%s is not valid; correct it, or remove it and run `winnow login`", l)
	}
	return file.Logins, err
}

// Change replaces them by what a function makes of them. Only the user can read the file.
func (l Logins) Change(ctx context.Context, change func([]Login) []Login) error {
	if l == "" {
		return errors.New("there is no folder to keep the key in; set HOME or XDG_CONFIG_HOME")
	}
	if err := os.MkdirAll(filepath.Dir(string(l)), 0o700); err != nil {
		return err
	}
	lock := flock.New(string(l) + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	// A new content keeps the file's mode.
	file, err := os.OpenFile(string(l), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	all, err := l.Read()
	if err = errors.Join(err, file.Close(), os.Chmod(string(l), 0o600)); err != nil {
		return err
	}
	data, _ := toml.Marshal(loginFile{change(all)})
	return storage.WriteFile(string(l), data)
}
