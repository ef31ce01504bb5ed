package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/dart"
)

func startsDart(words []string) int    { return indexProgram(words, "test", "dart") }
func startsFlutter(words []string) int { return indexProgram(words, "test", "flutter") }

func planDart(j *job) []Command { return j.withFiles(j.sdkTest("dart"), "install the Dart SDK") }

func planFlutter(j *job) (commands []Command) {
	// Flutter refuses to run the tests for a device together with the others.
	isForDevice := func(file File) bool { return lang.Within(file.Path, path.Join(j.dir, "integration_test")) }
	for _, wanted := range []bool{false, true} {
		part := *j
		part.files = slices.DeleteFunc(slices.Clone(j.files), func(file File) bool { return isForDevice(file) != wanted })
		if len(part.files) > 0 || len(j.files) == 0 && !wanted {
			commands = append(commands, part.withFiles(j.sdkTest("flutter"), "install the Flutter SDK")...)
		}
	}
	return commands
}

func (j *job) sdkTest(program string) []string {
	if custom := j.custom(); custom != nil {
		return custom
	}
	return []string{program, "test"}
}

func dartReport(opts Options, args []string, stem string) []string {
	if hasFlag(args, "--file-reporter", "--machine") || strings.Contains(opts.read("dart_test.yaml"), "file_reporters") {
		return nil
	}
	return []string{"--file-reporter=json:" + stem + ".jsonl"}
}

func isDartPackage(opts Options, dir, name string) bool {
	return hasDartTests(opts, dir, name) && !dart.IsFlutter(opts.read(dir, name))
}

func isFlutterPackage(opts Options, dir, name string) bool {
	return hasDartTests(opts, dir, name) && dart.IsFlutter(opts.read(dir, name))
}

func hasDartTests(opts Options, dir, name string) bool {
	if name != dart.Manifest || opts.isLeftToCommand(dir) {
		return false
	}
	for file := range sourceFiles(opts, path.Join(dir, "test")) {
		if strings.HasSuffix(file, "_test.dart") {
			return true
		}
	}
	return opts.exists(dir, "dart_test.yaml")
}
