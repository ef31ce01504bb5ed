package hub

import (
	"cmp"
	"net/http"

	"winnow/internal/analytics"
	"winnow/internal/intake"
	"winnow/internal/refusal"
	"winnow/internal/team"
)

// This file has Gaffer's routes that take runs and files.

const (
	// idempotencyKey makes a repeat of a request add nothing.
	idempotencyKey = "Idempotency-Key"
	sessionHeader  = "X-Gaffer-Upload-Session"
)

func writeRoutes() []route {
	ingestRoute := on("POST /api/v1/ingest", "ingest", team.Upload, "Record a run. A repeat of its id records nothing, and answers 202", ingest)
	ingestRoute.also = http.StatusAccepted
	return []route{
		ingestRoute.creates().takes(intake.MaxRun, idempotencyKey),
		on("POST /api/upload", "upload", team.Upload, "Record files as one run, or add them to a session", upload).creates().takes(intake.MaxRequest, idempotencyKey, sessionHeader),
		on("POST /api/upload/session", "openSession", team.Upload, "Start an upload of several requests", openSession).creates().takes(64<<10, idempotencyKey),
		on("POST /api/upload/session/{uploadSessionId}/finalize", "finalizeSession", team.Upload, "Record a session's files as one run", finalize),
		on("POST /api/upload/mpu/create", "createFile", team.Upload, "Start a file that comes in parts", createFile).creates(),
		on("PUT /api/upload/mpu/part", "putPart", team.Upload, "Send one part of a file", putPart).takes(intake.PartSize),
		on("POST /api/upload/mpu/complete", "completeFile", team.Upload, "End a file that came in parts, and its upload unless that is a session", completeFile).takes(1 << 20),
		on("DELETE /api/upload/mpu/abort", "abortFile", team.Upload, "Drop a file that was coming in parts", abortFile),
	}
}

// with is the arguments of a route that has a body, and may need telling its project.
type with[Body any] struct {
	analytics.Scope
	Body Body `json:"body"`
}

type ingested struct {
	*analytics.Receipt
	ProjectID string `json:"projectId"`
}

func ingest(c *call, args with[analytics.Ingest]) (*ingested, error) {
	args.Body.RunID = cmp.Or(args.Body.RunID, c.r.Header.Get(idempotencyKey))
	p, err := c.project(args.ProjectID)
	if err != nil {
		return nil, err
	}
	receipt, err := c.Ingest(c.ctx, p, &args.Body)
	if err == nil && receipt.Duplicate {
		c.status = http.StatusAccepted
	}
	return &ingested{receipt, p.ID}, err
}

// progress is the end of an upload, or else how many files it was just given.
type progress struct {
	Session *endedSession `json:"uploadSession,omitempty"`
	Run     *reference    `json:"testRun,omitempty"`
	Files   int           `json:"filesReceived,omitempty"`
}

type endedSession struct {
	ID        string `json:"id"`
	ProjectID string `json:"projectId"`
	Status    string `json:"processingStatus" enum:"completed error"`
	// Message says why there is no run.
	Message string `json:"message,omitempty"`
}

type reference struct {
	ID string `json:"id"`
}

func (c *call) finalize(p *team.Project, id string) (*progress, error) {
	u, err := c.Finalize(c.ctx, p, id)
	if err != nil {
		return nil, err
	}
	done := &progress{Session: &endedSession{u.ID, p.ID, u.Status, u.Message}}
	if u.Message == "" {
		done.Run = &reference{u.ID}
	}
	return done, nil
}

// session returns an upload by its id alone, or in the project that is named.
func (c *call) session(project, id string) (*team.UploadSession, *team.Project, error) {
	if project == "" {
		return c.Team.FindUpload(c.ctx, c.actor, id, c.scope)
	}
	p, err := c.project(project)
	if err != nil {
		return nil, nil, err
	}
	u, err := c.Team.Upload(c.ctx, p.Number, id)
	return u, p, err
}

// open returns the session of an id, or with none a new upload.
func (c *call) open(project, session string, given tags, isSession bool) (*team.UploadSession, *team.Project, error) {
	if session != "" {
		return c.session(project, session)
	}
	p, err := c.project(project)
	if err != nil {
		return nil, nil, err
	}
	u, err := c.Open(c.ctx, p, c.r.Header.Get(idempotencyKey), given.texts(), isSession)
	return u, p, err
}

func upload(c *call, args with[fileForm]) (*progress, error) {
	session := c.r.Header.Get(sessionHeader)
	u, p, err := c.open(args.ProjectID, session, args.Body.tags, false)
	// A request that is repeated finds its upload ended.
	if err == nil && (session != "" || u.Status == team.Pending) {
		if err = c.Add(c.ctx, u, &args.Body.Batch); session == "" && refusal.Conflict.Is(err) {
			err = nil
		}
	}
	if err != nil || session != "" {
		return &progress{Files: args.Body.Len()}, err
	}
	return c.finalize(p, u.ID)
}

type sessionRequest struct {
	Tags tags `json:"tags,omitempty"`
}

type openedSession struct {
	ID string `json:"uploadSessionId"`
}

func openSession(c *call, args with[sessionRequest]) (*openedSession, error) {
	u, _, err := c.open(args.ProjectID, "", args.Body.Tags, true)
	if err != nil {
		return nil, err
	}
	return &openedSession{u.ID}, nil
}

type inSession struct {
	analytics.Scope
	Session string `json:"uploadSessionId" is:"required" help:"the upload's id"`
}

func finalize(c *call, args inSession) (*progress, error) {
	u, p, err := c.session(args.ProjectID, args.Session)
	if err != nil {
		return nil, err
	}
	return c.finalize(p, u.ID)
}

type fileRequest struct {
	Name    string `json:"fileName"`
	Size    int64  `json:"fileSize"`
	Tags    tags   `json:"tags,omitempty"`
	Session string `json:"uploadSessionId,omitempty"`
}

type createdFile struct {
	ID       string `json:"uploadId"`
	Session  string `json:"uploadSessionId"`
	Key      string `json:"key"`
	PartSize int    `json:"partSize"`
	Parts    int    `json:"numParts"`
}

func createFile(c *call, args with[fileRequest]) (*createdFile, error) {
	f, err := intake.NewFile(args.Body.Name, args.Body.Size)
	if err != nil {
		return nil, err
	}
	u, _, err := c.open(args.ProjectID, args.Body.Session, args.Body.Tags, false)
	if err != nil {
		return nil, err
	}
	added := []team.File{*f}
	err = c.Team.AddFiles(c.ctx, u, added)
	return &createdFile{f.ID, u.ID, added[0].Name, intake.PartSize, intake.Parts(f)}, err
}

type fileArgs struct {
	inSession
	File string `json:"uploadId" is:"required" help:"the file's id"`
}

type partArgs struct {
	fileArgs
	Number int `json:"partNumber" is:"required" range:"1.." help:"counted from 1"`
	Body   raw `json:"body"`
}

func putPart(c *call, args partArgs) (part intake.Part, err error) {
	u, _, err := c.session(args.ProjectID, args.Session)
	if part.Number = args.Number; err == nil {
		part.ETag, err = c.AddPart(c.ctx, u, args.File, args.Number, args.Body)
	}
	return part, err
}

type completion struct {
	Session string        `json:"uploadSessionId"`
	File    string        `json:"uploadId"`
	Parts   []intake.Part `json:"parts"`
}

func completeFile(c *call, args with[completion]) (*progress, error) {
	u, p, err := c.session(args.ProjectID, args.Body.Session)
	if err == nil {
		err = c.Complete(c.ctx, u, args.Body.File, args.Body.Parts)
	}
	if err != nil || u.IsSession {
		return &progress{Files: 1}, err
	}
	return c.finalize(p, u.ID)
}

var done = outcome{"ok"}

func abortFile(c *call, args fileArgs) (outcome, error) {
	u, _, err := c.session(args.ProjectID, args.Session)
	if err == nil {
		err = c.Abort(c.ctx, u, args.File)
	}
	return done, err
}
