package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/jvm/build"
	"winnow/internal/text/ascii"
)

func startsGradle(words []string) int { return indexJVMProgram(words, "gradle", "gradlew") }

// A gradleTask is one that runs some of the selected tests.
type gradleTask struct {
	dir, name    string
	filters      []string
	isUnfiltered bool
}

func planGradle(j *job) (commands []Command) {
	add := func(parts ...[]string) {
		c := j.command(append(parts, j.Args)...)
		if c.missing == "" {
			c.missing = "install Gradle"
		}
		commands = append(commands, c)
	}
	// A command of the user's may have any tasks, and a filter holds only for the last.
	if custom := j.custom(); custom != nil {
		add(custom)
		return commands
	}
	program, tasks := []string{j.jvmProgram("gradle", "gradlew", ".bat"), "--continue"}, j.gradleTasks()
	var shared []string
	for _, task := range tasks {
		project, isKnown := j.gradlePath(task.dir)
		// A task that is up to date writes no report.
		words := []string{project + "clean" + strings.ToUpper(task.name[:1]) + task.name[1:], project + task.name}
		if !task.isUnfiltered && !slices.Contains(j.Args, "--tests") && 2*size(task.filters...) < roomAfter(program, j.Args)/len(tasks) {
			for _, filter := range distinct(task.filters) {
				words = append(words, "--tests", filter)
			}
		}
		if isKnown {
			shared = append(shared, words...)
		} else {
			add(program, []string{"-p", j.arg(task.dir)}, words)
		}
	}
	if len(shared) > 0 {
		add(program, shared)
	}
	return commands
}

// gradlePath returns what precedes the name of a project's task, if the settings show that it follows from the folder.
func (j *job) gradlePath(dir string) (prefix string, ok bool) {
	if dir == j.dir {
		return ":", true
	}
	settings, _ := j.builds().Settings(j.dir)
	name := strings.ReplaceAll(relative(j.dir, dir), "/", ":")
	isListed := ascii.ContainsAny(strings.ReplaceAll(settings, "'", `"`), `"`+name+`"`, `":`+name+`"`)
	if !isListed || strings.Contains(settings, "projectDir") || strings.Contains(strings.ReplaceAll(settings, "rootProject.name", ""), ".name") {
		return "", false
	}
	return ":" + name + ":", true
}

func (j *job) gradleTasks() (tasks []*gradleTask) {
	files, read := j.files, j.builds()
	if len(files) == 0 {
		for file := range sourceFiles(j.Options, j.dir) {
			if _, set := build.SourceSet(file); languageOf(file) == "jvm" && (set == "test" || strings.HasSuffix(set, "Test") && set != "androidTest" || set == "" && lang.InTestFolder(file)) {
				files = append(files, File{Path: file})
			}
		}
	}
	byFolder := map[string]*gradleTask{}
	for _, file := range files {
		folder := path.Dir(file.Path)
		if _, known := byFolder[folder]; !known {
			byFolder[folder] = nil
			if m := read.ModuleOf(folder); len(j.files) > 0 || m.Root == j.dir {
				task := j.gradleTask(m.Dir, file.Path)
				at := slices.IndexFunc(tasks, func(other *gradleTask) bool { return other.dir == task.dir && other.name == task.name })
				if at < 0 {
					at, tasks = len(tasks), append(tasks, task)
				}
				byFolder[folder] = tasks[at]
			}
		}
		if task := byFolder[folder]; task != nil {
			task.add(j, file)
		}
	}
	return tasks
}

// gradleTask returns the task for a file's source set. One that only gathers others takes no filter.
func (j *job) gradleTask(module, file string) *gradleTask {
	script, _ := j.builds().Script(module)
	task := &gradleTask{dir: module, name: "test", isUnfiltered: j.all || len(j.files) == 0}
	_, set := build.SourceSet(file)
	switch {
	case set == "androidTest":
		task.name, task.isUnfiltered = "connectedAndroidTest", true
	case set == "jvmTest":
		task.name = set
	case j.exists(module, "src/commonMain") || set == "commonTest":
		task.name, task.isUnfiltered = "allTests", true
	case j.exists(module, "src/main/AndroidManifest.xml") || strings.Contains(script, "android {"):
		task.isUnfiltered = true
	case set == "test" || set == "":
	case ascii.ContainsAny(script, set+"(", set+" by ", `"`+set+`"`, "'"+set+"'"):
		task.name = set
	default:
		task.name, task.isUnfiltered = "check", true
	}
	return task
}

func (task *gradleTask) add(j *job, file File) {
	if task.isUnfiltered {
		return
	}
	tests, ok := j.jvmTests(file)
	task.isUnfiltered = !ok
	for _, test := range tests {
		switch {
		case test.isOpen:
			task.filters = append(task.filters, test.class, test.class+"$*")
		case test.method == "":
			task.filters = append(task.filters, test.class)
		case test.isLoose:
			task.filters = append(task.filters, test.class+"."+test.method+"*")
		default:
			task.filters = append(task.filters, test.class+"."+test.method)
		}
	}
}
