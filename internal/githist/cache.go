package githist

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"winnow/internal/storage"
)

// The log and the summary are each a file: a checksum, then a gob. Both can be made
// again from git, so one that is damaged, or of another format, counts as absent.
const (
	logSuffix     = ""
	summarySuffix = ".summary"
	// format seeds the checksum. It changes with what the files hold, or how that is worked out.
	format = 3
)

// IsStored reports whether a history was read into a storage folder, in whole or in part.
func IsStored(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, storage.Commits))
	return err == nil
}

func (h *History) file(suffix string) string {
	return filepath.Join(h.opts.Storage, storage.Commits+suffix)
}

func (h *History) load(suffix string, into any) bool {
	data, err := os.ReadFile(h.file(suffix))
	return err == nil && !h.opts.Fresh && len(data) > 8 && binary.LittleEndian.Uint64(data) == xxh3.HashSeed(data[8:], format) &&
		gob.NewDecoder(bytes.NewReader(data[8:])).Decode(into) == nil
}

// save only warns if it fails, since no answer depends on it.
func (h *History) save(suffix string, value any) {
	out := bytes.NewBuffer(make([]byte, 8))
	err := gob.NewEncoder(out).Encode(value)
	if err == nil {
		err = storage.Prepare(h.opts.Storage)
	}
	if data := out.Bytes(); err == nil {
		binary.LittleEndian.PutUint64(data, xxh3.HashSeed(data[8:], format))
		err = storage.WriteFile(h.file(suffix), data)
	}
	if err != nil && !h.unsaved {
		h.unsaved = true
		h.opts.Warn("git's history was not stored, and will be read again: " + err.Error())
	}
}
