package op

import (
	"cmp"
	"context"
	"time"

	"winnow/internal/notes"
)

// RecordChangeArgs is the arguments of record_change.
type RecordChangeArgs struct {
	WikiArgs
	File   string `json:"file" is:"required positional" help:"a FILE"`
	Reason string `json:"reason" is:"required positional words" help:"WHY, briefly"`
}

// A RecordedChange says what came of a reason.
type RecordedChange struct {
	Outcome
	File             string       `json:"file"`
	Status           notes.Status `json:"status"`
	Journaled        bool         `json:"journaled"`
	DuplicateSkipped bool         `json:"duplicate_skipped"`
	// RemovedFromGraph is only for a deletion. The graph follows the disk, so it is set once the file is gone.
	RemovedFromGraph *bool `json:"removed_from_graph,omitempty"`
	Warned
}

func recordChange(ctx context.Context, p *project, args RecordChangeArgs) (*RecordedChange, error) {
	file, err := p.noted(args.File)
	if err != nil {
		return nil, err
	}
	disk, err := presentFile(notes.NewFolder(p.dir), file)
	if err != nil {
		return nil, err
	}
	result := &RecordedChange{File: file, Status: notes.Yellow}
	return result, p.recordOne(ctx, result, notes.Entry{Action: notes.ActionChange, File: file, Reason: args.Reason}, disk)
}

// RecordDeletionArgs is the arguments of record_deletion.
type RecordDeletionArgs struct {
	WikiArgs
	File   string `json:"file" is:"required positional" help:"a FILE"`
	Reason string `json:"reason" is:"asked positional words" help:"WHY, briefly"`
}

func recordDeletion(ctx context.Context, p *project, args RecordDeletionArgs) (*RecordedChange, error) {
	if args.Reason == "" && p.Served {
		return nil, missing(Param{Name: "reason"})
	}
	file, err := p.noted(args.File)
	if err != nil {
		return nil, err
	}
	disk := notes.NewFolder(p.dir).Read(file)
	if disk.IsDir {
		health, err := p.notes(nil).Health()
		if err != nil {
			return nil, noteFailure(err)
		} else if _, wasFile := health.Row(file); !wasFile {
			return nil, failure(ErrorArguments, "%s is a folder; name a file in it, or delete it and use record_changes", file)
		}
		disk = notes.Content{}
	}
	result := &RecordedChange{File: file, Status: notes.Red, RemovedFromGraph: new(!disk.Exists)}
	err = p.recordOne(ctx, result, notes.Entry{Action: notes.ActionDeletion, File: file, Reason: cmp.Or(args.Reason, "deleted")}, disk)
	if err == nil && disk.Exists {
		p.warner(&result.Warned)(file + " is still on disk, and stays in the map until it is deleted")
	}
	return result, err
}

func (p *project) recordOne(ctx context.Context, result *RecordedChange, entry notes.Entry, disk notes.Content) error {
	if err := checkReason(entry.File, entry.Reason); err != nil {
		return err
	}
	written, err := p.updateNotes(ctx, p.notes(&result.Warned), func(health *notes.Health) ([]notes.Entry, error) {
		applyEntry(health, entry, disk, time.Now())
		return []notes.Entry{entry}, nil
	})
	result.Journaled, result.DuplicateSkipped = len(written) > 0, len(written) == 0
	return err
}

// applyEntry gives a file the row that a recorded change or deletion leaves.
func applyEntry(health *notes.Health, entry notes.Entry, disk notes.Content, now time.Time) {
	row, _ := health.Row(entry.File)
	if entry.Action == notes.ActionDeletion {
		row.Set(notes.Red, entry.Reason, notes.Deleted, disk.Hash, now)
	} else {
		row.Set(notes.Yellow, entry.Reason, "", disk.Hash, now)
	}
	health.Put(entry.File, row)
}
