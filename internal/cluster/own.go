package cluster

import (
	"iter"
	"slices"
	"strings"

	"winnow/internal/errtext"
	"winnow/internal/text/ascii"
)

// Frames returns the project's own frames of a failure, innermost first.
func Frames(failure Failure, opts Options) []errtext.Frame {
	var frames []errtext.Frame
	for frame, isOwn := range failure.frames(opts) {
		if isOwn {
			frames = append(frames, frame)
		}
	}
	return slices.Compact(frames)
}

// frames yields each frame, innermost first, and whether it is the project's.
func (f *Failure) frames(opts Options) iter.Seq2[errtext.Frame, bool] {
	return func(yield func(errtext.Frame, bool) bool) {
		// Rust and Go give the innermost place in the message.
		texts := []string{f.Message, f.Detail}
		if strings.Contains(f.Detail, f.Message) {
			texts = texts[1:]
		}
		for _, text := range texts {
			for frame := range errtext.Stack(text) {
				frame.File = strings.TrimPrefix(strings.ReplaceAll(frame.File, `\`, "/"), "./")
				name := ""
				if opts.Own != nil {
					name = opts.Own(frame.File, f.File)
				}
				if name != "" {
					frame.File = name
				}
				if !yield(frame, name != "" || seemsOwn(frame, f.Suite)) {
					return
				}
			}
		}
	}
}

// seemsOwn guesses whether a frame is in the project that has the suite.
func seemsOwn(frame errtext.Frame, suite string) bool {
	switch file := frame.File; file[strings.LastIndexByte(file, '.')+1:] {
	case "java", "kt", "scala", "groovy", "cs", "fs", "vb":
		return isOwnPackage(frame.Function, suite)
	case "go":
		if isGoLibrary(frame) {
			return false
		}
	}
	if strings.HasPrefix(frame.File, "node:") || strings.HasPrefix(frame.File, "<") {
		return false
	}
	path := "/" + frame.File
	return !ascii.ContainsAny(path, "/site-packages/", "/dist-packages/", "/lib/python", "/Lib/", "/_pytest/", "/node_modules/",
		"/pkg/mod/", "/vendor/", "/rustc/", "/.cargo/", "/.rustup/", "/gems/", "/lib/ruby/")
}

// isGoLibrary knows the standard library by the folders that Go is installed
// in, and under -trimpath by the packages that every test's stack has.
func isGoLibrary(frame errtext.Frame) bool {
	if before, inside, ok := strings.Cut(frame.File, "/src/"); ok {
		root, _, _ := strings.Cut(inside, "/")
		isGoRoot := ascii.ContainsAny(before, "/go-1.", "/go1.", "/go/1.", "/golang", "/libexec") || errtext.BaseName(before) == "go"
		if isGoRoot && !strings.Contains(root, ".") {
			return true
		}
	}
	switch errtext.BaseName(errtext.Parent(frame.File, "/")) {
	case "runtime", "testing", "reflect":
		return frame.Function == "panic" || ascii.HasAnyPrefix(frame.Function, "runtime.", "testing.", "reflect.")
	}
	return errtext.BaseName(frame.File) == "_testmain.go"
}

// isOwnPackage reports whether a JVM or .NET function shares the root of the
// suite's package. If the suite has no package, any but the well-known will do.
func isOwnPackage(function, suite string) bool {
	if strings.Contains(suite, ".") && !errtext.IsSource(suite) {
		root, rest, _ := strings.Cut(suite, ".")
		if owner, _, ok := strings.Cut(rest, "."); ok && len(root) <= 3 && !ascii.IsUpper(ascii.At(root, 0)) {
			root += "." + owner // As in com.example.
		}
		return strings.HasPrefix(function, root+".")
	}
	return !ascii.HasAnyPrefix(function, "java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.",
		"junit.", "org.junit.", "org.opentest4j.", "org.testng.", "org.hamcrest.", "org.assertj.", "org.mockito.",
		"org.gradle.", "org.apache.maven.", "org.springframework.", "System.", "Microsoft.", "Xunit.", "NUnit.")
}

// isTestCode reports whether a file holds tests, as opposed to what they test
// or a fixture that they share.
func (f *Failure) isTestCode(file string) bool {
	base := errtext.BaseName(file)
	if strings.HasSuffix(base, ".rs") { // Unit tests are in the file that they test.
		return strings.Contains("/"+file, "/tests/")
	}
	stem := errtext.Parent(base, ".")
	return base == errtext.BaseName(f.File) || ascii.HasAnyPrefix(stem, "test_", "Test") ||
		ascii.HasAnySuffix(stem, "_test", "_spec", ".test", ".spec", "Test", "Tests", "TestCase")
}
