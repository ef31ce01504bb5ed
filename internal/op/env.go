package op

import (
	"context"
	"io"
	"strconv"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/profile"
	"winnow/internal/toolgroup"
)

// An Env is the surroundings of one call. The caller must call Close.
type Env struct {
	// ProjectDir, StorageDir and ConfigFile are as the user gave them, or empty.
	ProjectDir, StorageDir, ConfigFile string
	// HubURL and HubToken are from flags. NoHub keeps everything on this machine.
	HubURL, HubToken string
	NoHub            bool
	// Host is set on a hub, where it takes the place of a project's folder.
	Host Host
	// Cwd, if set, stands for the current folder in finding the project.
	Cwd    string
	Getenv func(string) string
	// Profile is nil for winnow's own.
	Profile *profile.Profile
	// AllowRepoExtractor lets the programs that a repository's extensions.toml names run.
	AllowRepoExtractor bool
	// Tools says which tools a server hides, and is nil on the command line.
	Tools *toolgroup.Choice
	// The streams of the processes that an operation starts.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Note is told what is about to happen, and Warn of trouble that does not
	// stop the operation.
	Note, Warn func(message string)
	// Progress is told how many files are parsed.
	Progress func(done, total int)
	// Emit shows a result before the operation ends. Only the command line has it.
	Emit func(result any)
	// Served is set if the caller is a server's client or a script. Its paths must
	// lie in the project.
	Served bool
	// Attended is set if a person reads the answer, and would rather wait than poll.
	Attended bool

	// scripted is set if a script gets the result.
	scripted bool
	// dir is the project's folder, once it is known.
	dir     string
	indexes []*index.Index
	stores  []*history.Store
}

// Close releases what results refer to.
func (e *Env) Close() {
	for _, ix := range e.indexes {
		ix.Close()
	}
	for _, store := range e.stores {
		_ = store.Close()
	}
	e.indexes, e.stores = nil, nil
}

// Fork returns the same surroundings for another call, which is closed by itself.
func (e *Env) Fork() *Env {
	fork := *e
	fork.indexes, fork.stores = nil, nil
	return &fork
}

// Folder returns the project's folder. Any error is a *Status.
func (e *Env) Folder(ctx context.Context) (string, error) {
	if _, err := e.locate(ctx); err != nil {
		return "", e.statusOf(err)
	}
	return e.dir, nil
}

func (e *Env) profile() *profile.Profile {
	if e.Profile == nil {
		return profile.Of("winnow")
	}
	return e.Profile
}

// isOn reports whether a variable that is a switch is set.
func (e *Env) isOn(variable string) bool {
	on, _ := strconv.ParseBool(e.Getenv(variable))
	return on
}

// spelling returns the name by which the user has set one of winnow's variables, or would set it.
func (e *Env) spelling(variable string) string {
	own := e.profile().Variable(variable)
	if e.Getenv(own) == "" && e.Getenv(variable) != "" {
		return variable
	}
	return own
}
