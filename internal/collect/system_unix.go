//go:build unix

package collect

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"
)

const canShim = true

// lastingCopy returns the path of a copy of a file that outlives the session and
// that any user can read, or else the file itself.
func lastingCopy(file string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return file
	}
	dir, _ := filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprintf("winnow-node-%d", os.Geteuid())))
	_ = os.Mkdir(dir, 0o755)
	// Whoever can write to the folder could run code as this user.
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || info.Mode().Perm()&0o022 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return file
	}
	lasting := filepath.Join(dir, fmt.Sprintf("loader-%x.cjs", crc32.ChecksumIEEE(data)))
	// Replacing it each time keeps it from being cleared away as old.
	if os.Chmod(file, 0o644) != nil || os.Rename(file, lasting) != nil {
		return file
	}
	return lasting
}

// replaceProcess returns only if the program cannot start.
func replaceProcess(program string, argv, env []string) error {
	return syscall.Exec(program, argv, env)
}

// openTerminal returns the two ends of a terminal that is as large as another,
// and passes text unchanged.
func openTerminal(like *os.File) (read, write *os.File, err error) {
	if read, write, err = pty.Open(); err == nil {
		_ = pty.InheritSize(like, write)
		_, _ = term.MakeRaw(int(write.Fd()))
	}
	return read, write, err
}
