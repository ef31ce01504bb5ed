package notes

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

// A Status says whether a file's note can be trusted. The values are wikifier's.
type Status string

// The statuses.
const (
	Green  Status = "🟢 Green"
	Yellow Status = "🟡 Yellow"
	Red    Status = "🔴 Red"
)

// How a row came by its status.
const (
	Verified  = "verified"
	Forced    = "forced"
	NoNote    = "no_wiki"
	Unchecked = "unchecked"
	// Legacy is for a green row that does not say.
	Legacy  = "legacy"
	Deleted = "deleted"
)

// The reasons that winnow gives itself.
const (
	ReasonStub     = "Initial stub"
	ReasonChanged  = "content changed since last mark-green"
	ReasonMissing  = "missing on disk (check-changes)"
	ReasonReturned = "back on disk (check-changes)"
)

// A State is a status, with when and why it was given.
type State struct {
	Status       Status `json:"status"`
	Updated      string `json:"last_updated"`
	Reason       string `json:"reason"`
	Verification string `json:"verification,omitempty"`
}

// A Row is the health of one file.
type Row struct {
	State
	// Hash is that of the content which was last recorded or marked green.
	Hash string `json:"source_content_hash,omitempty"`
	// Symbols and NoteHash are as of the last mark-green. Symbols is nil if they were not known.
	Symbols  []string `json:"public_symbols,omitzero"`
	NoteHash string   `json:"wiki_hash,omitempty"`
	// Was is the state that a check replaced. It returns if the file does.
	Was *State `json:"was,omitempty"`

	// unknown holds the fields that another program wrote.
	unknown map[string]json.RawMessage
}

// IsStub reports whether nobody has said anything of the file, or edited it since it was first seen.
func (r Row) IsStub() bool {
	return r.Status == Yellow && r.Verification == "" && strings.HasPrefix(r.Reason, ReasonStub)
}

// IsDeleted reports whether the file's deletion is recorded. Any other red row needs that done.
func (r Row) IsDeleted() bool { return r.Status == Red && r.Verification == Deleted }

// IsDirty reports whether the file is no longer as it was last recorded.
func (r Row) IsDirty() bool {
	return r.Was != nil || r.Status == Yellow && strings.HasPrefix(r.Reason, ReasonChanged) || r.Status == Red && r.Reason == ReasonMissing
}

// Set gives the row a state on a person's word.
func (r *Row) Set(status Status, reason, verification, hash string, now time.Time) {
	r.State, r.Hash, r.Was = State{status, now.Format(time.RFC3339), reason, verification}, hash, nil
	// A reason that happens to be that of a stub must not make the row one, since stubs are not stored.
	if r.IsStub() {
		r.Reason = "recorded: " + reason
	}
}

// Observe returns the row as it is for what is on disk. Doing that twice changes nothing more.
func (r Row) Observe(disk Content, now time.Time) Row {
	recorded := r
	if r.Was != nil {
		recorded.State, recorded.Was = *r.Was, nil
	}
	flag := func(status Status, reason string) Row {
		if recorded.Status == status && strings.HasPrefix(recorded.Reason, reason) {
			return recorded
		} else if r.Status != status || r.Reason != reason {
			r.State, r.Was = State{Status: status, Updated: now.Format(time.RFC3339), Reason: reason}, &recorded.State
		}
		return r
	}
	switch {
	case disk.Err != nil:
		return r
	case !disk.Exists && recorded.IsDeleted():
		// The hash is of a file that was still there when its deletion was recorded.
		recorded.Hash = ""
		return recorded
	case !disk.Exists:
		return flag(Red, ReasonMissing)
	case recorded.IsDeleted() && !disk.Matches(r.Hash), recorded.Status == Red && recorded.Reason == ReasonMissing:
		return flag(Yellow, ReasonReturned)
	case r.Hash != "" && !disk.Matches(r.Hash):
		return flag(Yellow, ReasonChanged)
	}
	return recorded
}

// isNewer reports whether a row stands before another for the same file. What a person
// said counts first, since a check can be made again. A row with no time is the oldest.
func (r Row) isNewer(other Row) bool {
	at, _ := parseStamp(r.Updated)
	then, _ := parseStamp(other.Updated)
	return cmp.Or(r.recordedAt().Compare(other.recordedAt()), at.Compare(then)) > 0
}

// recordedAt returns when a person last gave the row a state, or zero if none has.
func (r Row) recordedAt() (at time.Time) {
	if r.Was != nil {
		r.State = *r.Was
	}
	if !r.IsStub() {
		at, _ = parseStamp(r.Updated)
	}
	return at
}
