package op

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"winnow/internal/git"
	"winnow/internal/index"
	"winnow/internal/refusal"
)

// The values of a status field.
const (
	StatusOK        = "ok"
	StatusNoData    = "no_data"
	StatusNoChanges = "no_changes"
	StatusNoEdges   = "no_edges"
	StatusStale     = "stale_db"
	StatusQueued    = "auto_queued"
	StatusGitError  = "git_error"
	StatusError     = "error"
	// StatusUnsupported is for what this build, platform or runner cannot do.
	StatusUnsupported = "unsupported"
)

// A Status is an answer in place of a result.
type Status struct {
	// Success and ErrorType are for wikifier's clients.
	Success *bool  `json:"success,omitempty"`
	Status  string `json:"status"`
	// Code says how git failed. Wikifier's clients find the message there.
	Code          string   `json:"error,omitempty"`
	ErrorType     string   `json:"error_type,omitempty"`
	Message       string   `json:"message"`
	Hint          string   `json:"hint,omitempty"`
	Cwd           string   `json:"cwd,omitempty"`
	ProjectDir    string   `json:"project_dir,omitempty"`
	Ref           string   `json:"ref,omitempty"`
	Branch        string   `json:"branch,omitempty"`
	FilePath      string   `json:"file_path,omitempty"`
	ChangedFiles  []string `json:"changed_files,omitempty"`
	MissingFromDB []string `json:"missing_from_db,omitempty"`
	JobID         string   `json:"job_id,omitempty"`
	Kind          string   `json:"kind,omitempty"`
	KnownShards   []string `json:"known_shards,omitzero"`
	// TimedOut and MayStillComplete are for ErrorDeadline.
	TimedOut         bool  `json:"timed_out,omitempty"`
	MayStillComplete *bool `json:"may_still_complete,omitempty"`
	// StaleTests is an empty list for StatusNoEdges.
	StaleTests []struct{} `json:"stale_tests,omitzero"`
	// Logs is what a script logged before it failed.
	Logs []string `json:"logs,omitempty"`

	// Usage is set if the arguments make no sense, whatever the project.
	Usage bool `json:"-"`
	// Switch is set if the mistake is in a variable that hides tools.
	Switch bool `json:"-"`
	// Fatal is set if the call counts as failed although its status is an answer.
	Fatal bool `json:"-"`
	// Argument names the argument that does not fit its declaration, if that is
	// the trouble. Missing is set if it was not given.
	Argument string `json:"-"`
	Missing  bool   `json:"-"`
	// Internal is set for a fault of winnow's own.
	Internal bool `json:"-"`
	// Cause is the error that it was made from, if any.
	Cause error `json:"-"`
	// Upload is what a failed upload prints, in Gaffer's form.
	Upload *UploadFailure `json:"-"`

	// noSuchFile is set if the index lacks a file that no update would add.
	noSuchFile bool
}

func (s *Status) Error() string { return s.Message }

// Failed reports whether something went wrong. The other statuses are answers.
func (s *Status) Failed() bool {
	return s.Fatal || s.Status == StatusGitError || s.Status == StatusError
}

// IsFailure reports whether a result or a *Status says that something went wrong.
func IsFailure(result any) bool {
	outcome, ok := result.(interface{ Failed() bool })
	return ok && outcome.Failed()
}

// AsWikifier adds the fields by which wikifier reports a failure.
func (s *Status) AsWikifier() {
	if s.ErrorType == "" && (s.Usage || s.Argument != "") {
		s.ErrorType = ErrorArguments
	}
	s.Success, s.Fatal, s.Code, s.ErrorType = new(false), true, s.withHint(), cmp.Or(s.ErrorType, ErrorOther)
}

// withHint returns the message and the hint as one text.
func (s *Status) withHint() string {
	if s.Hint == "" {
		return s.Message
	}
	return strings.TrimSuffix(s.Message, ".") + ". " + s.Hint
}

func invalid(format string, args ...any) *Status {
	return &Status{Status: StatusError, Message: fmt.Sprintf(format, args...)}
}

// missing returns the status of a required argument that was not given. Chisel
// counts that as a failure of its positional arguments, and Gaffer as a mistake
// in the usage of its flags.
func missing(param Param) *Status {
	status := wrong(param.Name, "%s is required, and must not be empty", param.Name)
	status.Missing, status.Usage = true, param.Usage || !param.Positional
	return status
}

// wrong returns the status of an argument that does not fit its declaration.
func wrong(argument, format string, args ...any) *Status {
	status := invalid(format, args...)
	status.Argument = argument
	return status
}

// Misuse returns the status of a mistake in usage.
func Misuse(format string, args ...any) *Status {
	status := invalid(format, args...)
	status.Usage = true
	return status
}

func (e *Env) statusOf(err error) *Status {
	if status, ok := errors.AsType[*Status](err); ok {
		return status
	}
	if errors.Is(err, index.ErrNoSnapshot) {
		return &Status{Status: StatusNoData, Message: "This project has no index yet.", Hint: "Run `winnow analyze`."}
	}
	if failure, ok := errors.AsType[*git.Error](err); ok && !errors.Is(err, git.ErrBadRef) {
		cwd, _ := os.Getwd()
		return &Status{Status: StatusGitError, Code: failure.Code, Message: failure.Message, Hint: failure.Hint, Cwd: cwd, ProjectDir: e.dir}
	}
	status := invalid("%v", err)
	if status.Cause = err; e.Host != nil && refusal.Of(err) == nil {
		status.Message, status.Internal = e.Host.Hide(err), true
	}
	return status
}
