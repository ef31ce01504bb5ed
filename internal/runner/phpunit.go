package runner

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"winnow/internal/lang/php"
)

func startsPHPUnit(words []string) int {
	return indexProgram(words, "", "phpunit", "phpunit.phar", "simple-phpunit", "pest")
}

// phpunit returns the project's own runner if it has one, and reports whether that is Pest.
func (j *job) phpunit() (program []string, isPest bool) {
	if custom := j.custom(); custom != nil {
		return custom, indexProgram(custom, "", "pest") >= 0
	}
	for dir := range upward(j.dir) {
		for _, name := range []string{"vendor/bin/pest", "bin/phpunit", "vendor/bin/phpunit", "vendor/bin/simple-phpunit", "tools/phpunit", "phpunit.phar"} {
			if j.exists(dir, name) {
				return []string{"php", relative(j.dir, path.Join(dir, name))}, path.Base(name) == "pest"
			}
		}
	}
	return []string{"phpunit"}, false
}

func phpunitSettings(opts Options, dir string) string {
	for _, name := range php.SettingsNames() {
		if opts.exists(dir, name) {
			return opts.read(dir, name)
		}
	}
	return ""
}

// planPHPUnit selects by the names of classes, since before version 10 PHPUnit takes one path at most.
func planPHPUnit(j *job) (commands []Command) {
	const missing = "install PHP, and run composer install"
	program, isPest := j.phpunit()
	if isPest {
		return j.withFiles(program, missing)
	}
	add := func(own ...string) {
		c := j.command(program, own, j.Args)
		c.missing = cmp.Or(c.missing, missing)
		commands = append(commands, c)
	}
	settings := php.ReadSettings(phpunitSettings(j.Options, j.dir))
	if len(j.files) == 0 {
		if len(settings.Suites) == 0 && j.custom() == nil {
			add(phpTestFolder(j.Options, j.dir))
		} else {
			add()
		}
		return commands
	}
	// The settings or the user may choose among the suites, or have a filter of their own.
	canFilter := settings.DefaultSuite == "" && !hasFlag(slices.Concat(program, j.Args), "--filter", "--configuration", "-c")
	var classes []string
	for _, file := range j.files {
		if collected, _ := settings.Collects(relative(j.dir, file.Path)); collected && canFilter && len(j.files) > 1 && path.Ext(file.Path) == ".php" {
			classes = append(classes, classesOf(file)...)
		} else {
			add(j.arg(file.Path))
		}
	}
	// PCRE limits the size of a pattern, and a longer one would save little.
	switch filter := `/\b(` + strings.Join(distinct(classes), "|") + `)\b/i`; {
	case len(classes) == 0:
	case j.all || len(filter) > min(maxPHPFilter, roomAfter(program, j.Args)):
		add()
	default:
		add("--filter", filter)
	}
	return commands
}

const maxPHPFilter = 16000

// classesOf returns patterns for the classes that a file's tests may be in.
func classesOf(file File) []string {
	stem, _, _ := strings.Cut(path.Base(file.Path), ".")
	classes := []string{regexp.QuoteMeta(stem)}
	for _, title := range file.Tests {
		if class, _, ok := strings.Cut(title, "::"); ok {
			classes = append(classes, class)
		}
	}
	return classes
}

func phpTestFolder(opts Options, dir string) string {
	for _, name := range []string{"tests", "test", "Tests"} {
		if opts.exists(dir, name) {
			return name
		}
	}
	return "."
}

// phpunitReport leaves a report of the user's own in its place.
func phpunitReport(opts Options, args []string, stem string) []string {
	text := phpunitSettings(opts, ".")
	if hasFlag(args, "--log-junit", "--no-logging") || strings.Contains(text, `type="junit"`) {
		return nil
	}
	return []string{"--log-junit", cmp.Or(php.ReadSettings(text).JUnit.File, stem+".xml")}
}

func isPHPUnitSuite(opts Options, dir, name string) bool {
	if slices.Contains(php.SettingsNames(), name) {
		return !opts.isLeftToCommand(dir)
	}
	if name != "composer.json" || opts.isLeftToCommand(dir) {
		return false
	}
	for above := range upward(dir) {
		if phpunitSettings(opts, above) != "" {
			return false
		}
	}
	for file := range sourceFiles(opts, path.Join(dir, phpTestFolder(opts, dir))) {
		if strings.HasSuffix(file, "Test.php") {
			return true
		}
	}
	return false
}
