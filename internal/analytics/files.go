package analytics

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"winnow/internal/history"
	"winnow/internal/refusal"
	"winnow/internal/runfiles"
)

// This file serves what is kept of a run. A name that a client gives is only
// ever compared with those of its files.

// kept is a run and its files.
type kept struct {
	*history.Run
	reports, logs []runfiles.File
	policy        string
}

func (p *Project) kept(ctx context.Context, args RunArgs) (*kept, error) {
	run, err := FindRun(ctx, p.History, args.RunID)
	if err != nil {
		return nil, err
	}
	files, err := p.Files.List(ctx, run.ID, p.Now)
	k := &kept{Run: run, policy: p.Files.Policy()}
	for _, file := range files {
		if file.IsLog {
			k.logs = append(k.logs, file)
		} else {
			k.reports = append(k.reports, file)
		}
	}
	return k, err
}

func (k *kept) noReport() string {
	return "No report file of this run is kept; get_test_run_details has its results. " + k.policy
}

func (k *kept) noLog() string {
	if k.Source != history.Wrapped && k.Source != history.Captured {
		return "This run has no log, since winnow did not see it run; get_test_run_details has its errors."
	}
	return "No log of this run is kept; get_test_run_details has its errors. Output to a terminal is not logged. " + k.policy
}

// named returns the file that has a name. None says why there may be no files.
func named(files []runfiles.File, name, none string) (*runfiles.File, error) {
	if at := slices.IndexFunc(files, func(f runfiles.File) bool { return f.Name == name }); at >= 0 {
		return &files[at], nil
	} else if len(files) == 0 {
		return nil, refusal.Missing.Errorf("%s", none)
	}
	names := each(cut(files, 20, 0), func(f *runfiles.File) string { return f.Name })
	return nil, refusal.Missing.Errorf("the run has no file called %.200q; give one of: %s", name, strings.Join(names, ", "))
}

func (p *Project) secondsLeft(file *runfiles.File) int { return int(file.Expires.Sub(p.Now).Seconds()) }

// Reports is the report files of a run.
type Reports struct {
	RunID       string       `json:"testRunId"`
	ProjectID   string       `json:"projectId"`
	ProjectName string       `json:"projectName"`
	Files       []ReportFile `json:"files"`
	// ExpiresIn is the most that the files last, and Message says what ends that sooner.
	ExpiresIn int    `json:"urlExpiresInSeconds,omitempty"`
	Message   string `json:"message"`
}

// A ReportFile is a copy of a report, as it was read.
type ReportFile struct {
	Name        string `json:"filename"`
	Size        int64  `json:"size"`
	ContentType string `json:"contentType"`
	URL         string `json:"downloadUrl"`
}

// ReportFiles lists the reports that are kept of a run.
func ReportFiles(ctx context.Context, p *Project, args RunArgs) (*Reports, error) {
	k, err := p.kept(ctx, args)
	if err != nil {
		return nil, err
	}
	reports := &Reports{RunID: k.ID, ProjectID: p.ID, ProjectName: p.Name, Message: k.noReport()}
	reports.Files = each(k.reports, func(f *runfiles.File) ReportFile {
		return ReportFile{f.Name, f.Size, runfiles.ContentType(f.Name), f.URL}
	})
	if len(k.reports) > 0 {
		reports.ExpiresIn, reports.Message = p.secondsLeft(&k.reports[0]), k.policy
	}
	return reports, nil
}

// LinkArgs is the arguments of ReportLink.
type LinkArgs struct {
	RunArgs
	Name string `json:"filename" help:"one that get_report lists; else index.html or the first"`
}

// A Link is the address of a file. It lasts until ExpiresAt at most, and Message
// says what ends that sooner.
type Link struct {
	URL       string    `json:"url"`
	Name      string    `json:"filename"`
	RunID     string    `json:"testRunId"`
	ExpiresAt time.Time `json:"expiresAt"`
	ExpiresIn int       `json:"expiresInSeconds"`
	Message   string    `json:"message"`
}

// ReportLink gives the address of a run's report, or of its log.
func ReportLink(ctx context.Context, p *Project, args LinkArgs) (*Link, error) {
	k, err := p.kept(ctx, args.RunArgs)
	if err != nil {
		return nil, err
	}
	files := slices.Concat(k.reports, k.logs)
	if args.Name == "" && len(files) > 0 {
		isIndex := func(f runfiles.File) bool { return path.Base(f.Name) == "index.html" }
		args.Name = files[max(0, slices.IndexFunc(files, isIndex))].Name
	}
	file, err := named(files, args.Name, k.noReport())
	if err != nil {
		return nil, err
	}
	return &Link{file.URL, file.Name, k.ID, file.Expires, p.secondsLeft(file), k.policy}, nil
}

// LogArgs is the arguments of RunLogs.
type LogArgs struct {
	RunArgs
	Name  string `json:"file" help:"output.log to read it; else the logs are listed"`
	Query string `json:"q" help:"only lines that hold this, in any case"`
	After int64  `json:"after" range:"0.." help:"the byte offset to start at, from nextAfter"`
	Limit int    `json:"limit" default:"200" range:"1..1000" help:"most lines"`
}

// Logs is a run's logs, or else a page of one.
type Logs struct {
	Files    []LogFile `json:"files,omitzero"`
	*LogPage `is:"optional"`
	Message  string `json:"message,omitempty"`
}

// A LogFile is what a run printed.
type LogFile struct {
	Name string `json:"file"`
	Size int64  `json:"size"`
}

// A LogPage is some lines of a log. Next is null, and Truncated false, at its end.
type LogPage struct {
	LogFile
	Lines     []runfiles.Line `json:"lines"`
	Next      *int64          `json:"nextAfter"`
	Truncated bool            `json:"truncated"`
}

// RunLogs lists a run's logs, or reads one.
func RunLogs(ctx context.Context, p *Project, args LogArgs) (*Logs, error) {
	k, err := p.kept(ctx, args.RunArgs)
	if err != nil {
		return nil, err
	}
	if args.Name == "" {
		logs := &Logs{Files: each(k.logs, func(f *runfiles.File) LogFile { return LogFile{f.Name, f.Size} })}
		if len(k.logs) == 0 {
			logs.Message = k.noLog()
		}
		return logs, nil
	}
	file, err := named(k.logs, args.Name, k.noLog())
	if err != nil {
		return nil, err
	}
	lines, next, err := file.Lines(args.After, args.Query, args.Limit)
	return &Logs{LogPage: &LogPage{LogFile{file.Name, file.Size}, lines, next, next != nil}}, err
}
