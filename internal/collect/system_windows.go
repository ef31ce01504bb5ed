package collect

import (
	"errors"
	"os"
)

// A shim would be a batch file here, and those misread arguments.
const canShim = false

// lastingCopy returns the path of a copy of a file that outlives the session, or
// else the file itself. Each user has a temporary folder of their own.
func lastingCopy(file string) string {
	lasting := os.TempDir() + `\winnow-node-loader.cjs`
	if os.Rename(file, lasting) != nil {
		return file
	}
	return lasting
}

func replaceProcess(string, []string, []string) error { return errors.ErrUnsupported }

func openTerminal(*os.File) (read, write *os.File, err error) { return nil, nil, errors.ErrUnsupported }
