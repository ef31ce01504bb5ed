package testtools

import (
	"os"
	"path/filepath"
)

// PrepareHome readies a scratch folder for use as HOME. It turns Go's telemetry off there, since
// the go command would leave a process behind that writes to the folder while it is being removed.
func PrepareHome(dir string) error {
	for _, settings := range []string{".config", "Library/Application Support"} {
		telemetry := filepath.Join(dir, settings, "go", "telemetry")
		if err := os.MkdirAll(telemetry, 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(telemetry, "mode"), []byte("off"), 0o666); err != nil {
			return err
		}
	}
	return nil
}
