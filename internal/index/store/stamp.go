package store

import (
	"path/filepath"
	"time"

	"winnow/internal/storage"
)

// To check a snapshot means to read all of it, which takes longer than most queries.
// So a file beside it names the last one that was found whole: by its inode, size and
// times, which any write alters, and by the boot, since it is not synced to disk.

func stampPath(snapshot string) string { return filepath.Join(filepath.Dir(snapshot), storage.Stamp) }

// settled is the age from which a write would give a file another time, however coarse its clock.
const settled = 3 * time.Second

func isStamped(path, stamp string) bool {
	return stamp != "" && string(readBeside(stampPath(path))) == stamp
}

// putStamp may fail. The next reader then checks again.
func putStamp(path, stamp string) {
	if stamp != "" {
		_ = replaceWith(stampPath(path), []byte(stamp))
	}
}
