package cpp

import (
	"maps"
	"slices"
	"testing"

	"winnow/internal/lang"
	"winnow/internal/lang/filetree"
)

func TestPlacement(t *testing.T) {
	const program = "int main() {}"
	files := map[string]string{
		"CMakeLists.txt":        "set(CODE app/smoke.c)\nadd_executable(smoke ${CODE})\nadd_executable(tool app/tool.c)\nADD_TEST(NAME s COMMAND $<TARGET_FILE:smoke> in.txt)",
		"compile_commands.json": `[{"directory": "/home/x/build", "file": "../app/tool.c", "command": "cc -I../unix -c ../app/tool.c"}]`,
		"app/smoke.c":           program, "tests/plain.c": program, "vendor/z/test.c": program,
		"app/tool.c": "#include <io.h>\n#include <gtest/gtest.h>\n", "unix/io.h": "", "win/io.h": "",
		"lib/googletest/include/gtest/gtest.h": "",
	}
	r := newResolver(filetree.New(slices.Sorted(maps.Keys(files)), nil, func(file string) ([]byte, error) { return []byte(files[file]), nil }))
	place := func(file string) *lang.Placement { return r.Resolve(file, &extract(file, files[file], false).Head) }
	for file, want := range map[string]bool{"app/smoke.c": true, "tests/plain.c": true, "app/tool.c": false, "vendor/z/test.c": false} {
		if got := place(file).Suite != nil; got != want {
			t.Errorf("%s is a test: %t", file, got)
		}
	}
	imports := place("app/tool.c").Imports
	if want := []lang.Target{{File: "unix/io.h"}, {File: "win/io.h", Spare: true}}; !slices.Equal(imports[0].Targets, want) || imports[1].Package != "gtest" {
		t.Errorf("the includes are %+v", imports)
	}
	for file, want := range map[string]lang.RoleKind{
		"app/tool.c": lang.Native, "cmake/a.cmake": lang.Settings, "config.h.in": lang.Settings, "data/in.txt": lang.Settings, "data/other.txt": lang.NoRole,
		"lib/googletest/src/gtest.cc": lang.Settings,
	} {
		if got := r.Role(file).Kind; got != want {
			t.Errorf("%s has the role %d, want %d", file, got, want)
		}
	}
}
