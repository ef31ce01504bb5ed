package op

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"winnow/internal/analytics"
	"winnow/internal/history"
	"winnow/internal/hubclient"
	"winnow/internal/report"
	"winnow/internal/team"
	"winnow/internal/text"
	"winnow/internal/triage"
)

// UploadArgs is the arguments of upload.
type UploadArgs struct {
	Paths     []string `json:"paths" is:"required positional usage" help:"a report, or a folder whose every file is sent, as PATH"`
	Commit    string   `json:"commit_sha" help:"the SHA that was tested (default the CI service's, else the work tree)"`
	Branch    string   `json:"branch" help:"the NAME of the branch that was tested"`
	Framework string   `json:"test_framework" help:"the runner's NAME, if the reports do not say"`
	Suite     string   `json:"test_suite" help:"a LABEL for the upload, such as e2e"`
	Timeout   int      `json:"timeout" default:"300" range:"1.." help:"give each request N seconds"`
	MaxSize   int      `json:"max_file_size_mb" default:"100" range:"1..5120" help:"refuse a file of over N MiB"`
	Debug     bool     `json:"debug" help:"show each request"`
}

// Uploaded is what upload sent.
type Uploaded struct {
	Status    string  `json:"status"`
	SessionID string  `json:"uploadSessionId"`
	ProjectID *string `json:"projectId"`
	Files     int     `json:"filesUploaded"`
	Bytes     int64   `json:"bytesUploaded"`
	Elapsed   int64   `json:"elapsedMs"`
	// RunID is absent if no file was a report.
	RunID string `json:"testRunId,omitempty"`
	URL   string `json:"url"`
}

// An UploadFailure is Gaffer's account of one. Its exit code is 1 for the user's
// fault, 2 for the server's or the network's, and 3 for winnow's own.
type UploadFailure struct {
	Status     string  `json:"status"`
	Kind       string  `json:"kind"`
	ExitCode   int     `json:"exitCode"`
	Message    string  `json:"message"`
	HTTPStatus *int    `json:"httpStatus"`
	SessionID  *string `json:"uploadSessionId"`
}

func uploadFiles(ctx context.Context, env *Env, args UploadArgs) (*Uploaded, error) {
	u := &hubclient.Upload{ID: uuid.NewString()}
	result, err := guarded(func() (*Uploaded, error) { return env.upload(ctx, u, args) })
	if err == nil {
		return result, nil
	}
	status := env.statusOf(err)
	failure := &UploadFailure{Status: StatusError, Kind: "user", ExitCode: 1, Message: status.withHint()}
	switch code := hubclient.StatusOf(err); {
	case status.Internal:
		failure.Kind, failure.ExitCode = "internal", 3
	case code >= http.StatusInternalServerError || code == http.StatusTooManyRequests:
		failure.Kind, failure.ExitCode = "server", 2
	case hubclient.IsPassing(err):
		failure.Kind, failure.ExitCode = "network", 2
	}
	if code := hubclient.StatusOf(err); code != 0 {
		failure.HTTPStatus = &code
	}
	if status.Upload = failure; u.Started {
		failure.SessionID = &u.ID
	}
	return nil, status
}

func (e *Env) upload(ctx context.Context, u *hubclient.Upload, args UploadArgs) (*Uploaded, error) {
	start := time.Now()
	p, err := e.locate(ctx)
	if err = cmp.Or(err, checkCommit(args.Commit)); err != nil {
		return nil, err
	}
	if u.Client, err = p.needHub(); err != nil {
		return nil, err
	}
	if u.Timeout = time.Duration(args.Timeout) * time.Second; args.Debug {
		u.Debug = p.Note
	}
	files, err := filesToUpload(args.Paths, int64(args.MaxSize)<<20)
	if err != nil {
		return nil, err
	}
	result := &Uploaded{Status: "success", Files: len(files)}
	for _, file := range files {
		result.Bytes += file.Size
	}
	run, err := p.joinUpload(ctx, files, args)
	if err != nil {
		return nil, fmt.Errorf("nothing was uploaded: %w", err)
	}
	if run != nil {
		data, _ := json.Marshal(run)
		files = append(files, hubclient.File{Name: analytics.IngestName, Size: int64(len(data)), Data: data})
	}
	given := cmp.Or(run, &analytics.Ingest{Commit: args.Commit, Branch: args.Branch})
	u.Tags = map[string]string{"commitSha": given.Commit, "branch": given.Branch, "framework": given.Framework, "ciProvider": given.CI, "testSuite": args.Suite}
	maps.DeleteFunc(u.Tags, func(_, value string) bool { return value == "" })
	done, err := u.Send(ctx, files)
	switch session := done.Session; {
	case err != nil:
		return nil, err
	case session.ID == "":
		return nil, &hubclient.Error{Message: u.Origin + " did not acknowledge the upload; check the address"}
	case session.Status == StatusError:
		u.Started = true
		return nil, errors.New(session.Message)
	case session.Message != "":
		p.Warn(session.Message)
	}
	if done.Run != nil {
		result.RunID = done.Run.ID
	}
	result.SessionID, result.ProjectID, result.Elapsed = done.Session.ID, text.OrNull(done.Session.ProjectID), time.Since(start).Milliseconds()
	result.URL = u.PageOf(hubclient.Receipt{SessionID: done.Session.ID, ProjectID: done.Session.ProjectID})
	return result, nil
}

// filesToUpload names a file by its path in the folder that was given. It follows no link in there, which could lead to anything.
func filesToUpload(paths []string, most int64) (files []hubclient.File, err error) {
	seen, taken := map[string]bool{}, map[string]bool{analytics.IngestName: true}
	add := func(file, name string, size int64) error {
		abs, _ := filepath.Abs(file)
		if size > most {
			return invalid("%s has over %d MiB; leave it out, or raise --max-file-size-mb", file, most>>20)
		} else if seen[abs] {
			return nil
		}
		for plain, n := name, 2; taken[name]; n++ {
			name = team.Numbered(plain, n)
		}
		seen[abs], taken[name], files = true, true, append(files, hubclient.File{Name: name, Path: file, Size: size})
		return nil
	}
	for _, given := range paths {
		info, err := os.Stat(given)
		if err == nil && !info.IsDir() {
			err = add(given, filepath.Base(given), info.Size())
		} else if err == nil {
			err = fs.WalkDir(os.DirFS(given), ".", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Name() == ".git" && entry.IsDir() {
					return fs.SkipDir
				} else if err != nil || !entry.Type().IsRegular() {
					return err
				} else if info, err = entry.Info(); err != nil {
					return err
				}
				return add(filepath.Join(given, name), name, info.Size())
			})
		}
		if errors.As(err, new(*fs.PathError)) {
			return nil, fmt.Errorf("%w; check the path, and that the runner wrote its report there", err)
		} else if err != nil {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, invalid("there is no file in %s; check that the runner wrote its report there", strings.Join(paths, ", "))
	}
	return files, nil
}

// joinUpload reads the reports among some files, and joins them to the project, so
// that the hub names their tests as `winnow test` does. With none, it returns nil.
func (p *project) joinUpload(ctx context.Context, files []hubclient.File, args UploadArgs) (*analytics.Ingest, error) {
	var all *report.Report
	var own []string
	for _, file := range files {
		own = append(own, file.Path)
		if !report.MayBeOne(file.Name) && !slices.Contains(args.Paths, file.Path) {
			continue
		}
		switch one, err := report.ReadFile(file.Path); {
		case report.IsOther(file.Name, file.Size, err):
		case err != nil:
			return nil, err
		case all == nil:
			all = one
		default:
			all.Merge(one)
		}
	}
	if all == nil {
		return nil, nil
	}
	all.Framework = cmp.Or(args.Framework, all.Framework)
	r := &recording{project: p, sighting: p.lookAround(ctx, nil, nil)(), report: all, run: history.Run{Branch: args.Branch, Started: time.Now()}}
	if r.leaveOut(own, nil); args.Commit != "" {
		if err := r.moveTo(ctx, args.Commit); err != nil {
			return nil, err
		}
	}
	a := triage.Join(all, r.described(), r.workspace, 0)
	err := a.Assess(ctx, nil, "")
	return analytics.IngestOf(a, "", p.setting(args.Suite)), err
}
