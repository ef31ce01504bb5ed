package golearn

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// sources holds the probes, and the code that decides what the compiler is given.
// Their hash is part of the compiler's name in go's build cache.
//
//go:embed probe/*.go compile.go instrument.go
var sources embed.FS

// runTool stands in for a tool of the build.
func runTool(salt, modCache string, argv []string) int {
	switch {
	case filepath.Base(argv[0]) != "compile":
	case slices.Contains(argv, "-V=full"):
		if out, err := exec.Command(argv[0], argv[1:]...).Output(); err == nil {
			fmt.Printf("%s winnow-%x\n", bytes.TrimSpace(out), sourcesHash(salt))
			return 0
		}
	default:
		// A package that fails is compiled again as it is. Its errors are then those of
		// the user's text or, if there are none, it is left to the graph.
		if args, err := instrumented(argv[1:], modCache); err == nil && args != nil {
			if out, err := exec.Command(argv[0], args...).CombinedOutput(); err == nil {
				_, _ = os.Stderr.Write(out)
				return 0
			}
		}
	}
	return become(argv, os.Environ())
}

func sourcesHash(salt string) uint64 {
	all := []byte(salt)
	_ = fs.WalkDir(sources, ".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := sources.ReadFile(path)
		all = append(all, data...)
		return nil
	})
	return xxh3.Hash(all)
}

// instrumented returns the compiler's arguments with other files, or nil if there
// is nothing to change. That must depend only on what go's cache is keyed by.
func instrumented(args []string, modCache string) ([]string, error) {
	args = expand(args)
	first := len(args)
	for first > 0 && strings.HasSuffix(args[first-1], ".go") {
		first--
	}
	flags, files := args[:first], args[first:]
	value := func(flag string) string {
		if at := slices.Index(flags, flag); at >= 0 && at+1 < len(args) {
			return args[at+1]
		}
		return ""
	}
	work, path, standard := filepath.Dir(value("-o")), value("-p"), slices.Contains(flags, "-std")
	if !filepath.IsAbs(work) || standard && hooksOf(path) == nil {
		return nil, nil
	}
	var read []*source
	for at, file := range files {
		s, err := readSource(file, work, func(origin string) bool {
			return standard || !isWithin(origin, modCache) && !strings.Contains(origin, "/vendor/")
		})
		if err != nil {
			return nil, err
		}
		if s != nil {
			s.at, read = at, append(read, s)
		}
	}
	if len(read) == 0 {
		return nil, nil
	}
	var added []byte
	var err error
	if standard {
		added, err = sources.ReadFile("probe/" + path + ".go")
		err = errors.Join(err, addHooks(read, hooksOf(path)))
	} else {
		added, err = addFlags(read, path, slices.Contains(flags, "-race"))
	}
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(work, "winnow")
	if err != nil {
		return nil, err
	}
	files = append(slices.Clone(files), filepath.Join(dir, "_winnow.go"))
	err = os.WriteFile(files[len(files)-1], added, 0o600)
	for _, s := range read {
		if len(s.inserts) > 0 {
			files[s.at] = filepath.Join(dir, filepath.Base(files[s.at]))
			err = errors.Join(err, os.WriteFile(files[s.at], s.rewritten(), 0o600))
		}
	}
	return slices.Concat(flags, files), err
}

// expand reads the file in which go hands over a long list of arguments.
func expand(args []string) []string {
	if len(args) != 1 || !strings.HasPrefix(args[0], "@") {
		return args
	}
	data, _ := os.ReadFile(args[0][1:])
	args = strings.Split(strings.TrimSpace(string(data)), "\n")
	for i, arg := range args {
		args[i] = strings.NewReplacer(`\\`, `\`, `\n`, "\n").Replace(arg)
	}
	return args
}

// hooksOf returns the statement to put first in some functions of a standard package.
func hooksOf(path string) map[string]string {
	switch path {
	case "syscall":
		return map[string]string{"forkExec": "winnowStart(argv0, argv, attr)"}
	case "os":
		return map[string]string{"Exit": "winnowExit(code)"}
	case "testing":
		return map[string]string{
			"M.Run":          "winnowList(m); defer winnowCheck(winnowSurroundings())",
			"tRunner":        `winnowMark("begin", t.name)`,
			"fRunner":        `winnowMark("begin", f.name)`,
			"runExample":     `winnowMark("begin", eg.Name); defer func() { if !ok { winnowSpoil(eg.Name) } }()`,
			"T.Parallel":     `defer winnowMark("resume", t.name)`,
			"common.Fail":    "winnowSpoil(c.name)",
			"common.SkipNow": "winnowSpoil(c.name)",
		}
	}
	return nil
}
