package version

import (
	"runtime/debug"
	"testing"

	"winnow/internal/testtools"
)

func TestABuildNamesItsCommit(t *testing.T) {
	const commit = "build\tvcs.revision=7bd7f0b1c2d3e4f5a6b7c8d9e0f1a2b3c4d5e6f7\nbuild\tvcs.time=2026-12-31T23:15:44Z\n"
	for _, c := range []struct {
		version, settings, want string
		exact                   bool
	}{
		{"v1.2.0", commit + "build\tvcs.modified=false\n", "v1.2.0 (commit 7bd7f0b1c2d3 of 2026-12-31, linux/arm64)", true},
		{"v1.2.0+dirty", commit + "build\tvcs.modified=true\n", "v1.2.0+dirty (commit 7bd7f0b1c2d3 of 2026-12-31 with edits, linux/arm64)", false},
		{"(devel)", "", "(devel) (commit not recorded, linux/arm64)", false},
	} {
		b := Of(testtools.Must(debug.ParseBuildInfo("mod\twinnow\t" + c.version + "\t\nbuild\tGOOS=linux\nbuild\tGOARCH=arm64\n" + c.settings)))
		testtools.Equal(t, "the line", b.String(), c.want)
		testtools.Equal(t, c.version+" is exact", b.IsExact(), c.exact)
	}
}
