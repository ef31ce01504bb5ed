package store

import (
	"fmt"
	"os"
	"syscall"
)

// stampOf returns "" if it cannot tell a file from all others.
func stampOf(info os.FileInfo) string {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	stat, ok := info.Sys().(*syscall.Stat_t)
	if err != nil || !ok {
		return ""
	}
	return fmt.Sprintln(stat.Dev, stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), string(boot))
}
