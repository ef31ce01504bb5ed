package op

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"winnow/internal/config"
	"winnow/internal/extractor"
	"winnow/internal/index"
)

// This file decides which extractors run.

// An extractorChoice is the extractors in effect, and what the user should know of the choice.
type extractorChoice struct {
	index.Extractors
	// settings holds those that were given, and warnings says which have no effect.
	settings []Setting
	warnings []string
	// unheeded is the repository's file, if it lacks the user's consent.
	unheeded string
}

// maxExtractorTimeout is in seconds.
const maxExtractorTimeout = 3600

// chooseExtractors starts no program. A setting that cannot be used is left out with a warning.
func (p *project) chooseExtractors() *extractorChoice {
	c := &extractorChoice{Extractors: index.Extractors{Dir: p.scope}}
	if p.Getenv(extractor.Marker) != "" {
		return c
	}
	use := func(key, name, source, origin string, find func(name, dir string) (*extractor.Program, error)) *extractor.Program {
		if name == "" {
			return nil
		}
		c.settings = append(c.settings, Setting{key, name, source})
		program, err := find(name, p.dir)
		if err != nil {
			c.warnings = append(c.warnings, origin+" is not used: "+err.Error())
		}
		return program
	}
	units, dependencies := p.Getenv("WINNOW_EXTRACTOR"), p.Getenv("WINNOW_DEP_EXTRACTOR")
	c.Units = use("extractor", units, "env", p.spelling("WINNOW_EXTRACTOR"), extractor.Find)
	c.Dependencies = use("dep_extractor", dependencies, "env", p.spelling("WINNOW_DEP_EXTRACTOR"), extractor.Find)
	if dependencies == "" {
		c.Dependencies = use("bootstrap", p.Getenv("WINNOW_BOOTSTRAP"), "env", p.spelling("WINNOW_BOOTSTRAP")+", which is never imported as Python,", extractor.At)
	}
	hasDependencies := dependencies != "" || c.Dependencies != nil
	allowed := p.AllowRepoExtractor || p.isOn("WINNOW_ALLOW_REPO_EXTRACTOR")
	if p.AllowRepoExtractor {
		c.settings = append(c.settings, Setting{"allow_repo_extractor", true, "flag"})
	} else if allowed {
		c.settings = append(c.settings, Setting{"allow_repo_extractor", true, "env"})
	}
	switch file := p.chiselFile(config.ExtensionsFile); {
	case file == "" || units != "" && hasDependencies:
	case !allowed:
		c.unheeded = file
	default:
		named, err := config.LoadExtensions(file)
		if err != nil {
			c.warnings = append(c.warnings, err.Error())
			break
		}
		if units == "" {
			c.Units = use("extractor", named.Extractor, file, file+": extractor", extractor.Inside)
		}
		if !hasDependencies {
			c.Dependencies = use("dep_extractor", named.DepExtractor, file, file+": dep_extractor", extractor.Inside)
		}
	}
	c.setTimeout(p.Env)
	return c
}

func (c *extractorChoice) programs() (programs []*extractor.Program) {
	for _, program := range []*extractor.Program{c.Units, c.Dependencies} {
		if program != nil {
			programs = append(programs, program)
		}
	}
	return programs
}

func (c *extractorChoice) setTimeout(env *Env) {
	const variable = "WINNOW_EXTRACTOR_TIMEOUT"
	given := env.Getenv(variable)
	if given == "" {
		return
	}
	c.settings = append(c.settings, Setting{"extractor_timeout", given, "env"})
	seconds, err := strconv.ParseFloat(given, 64)
	if inRange := seconds > 0 && seconds <= maxExtractorTimeout; err != nil || !inRange {
		c.warnings = append(c.warnings, fmt.Sprintf("%s is not used: it is %.40q; give a number of seconds above 0, up to %d", env.spelling(variable), given, maxExtractorTimeout))
		return
	}
	for _, program := range c.programs() {
		program.Timeout = time.Duration(seconds * float64(time.Second))
	}
}

func (p *project) consentHint() string {
	return "pass --allow-repo-extractor or set " + p.spelling("WINNOW_ALLOW_REPO_EXTRACTOR") + "=1 if you trust the repository"
}

// mentioned holds the unheeded files that this process has spoken of, so that a server does so once.
var mentioned sync.Map

// report puts the choice's warnings with those of the index. A query has no field for them.
func (c *extractorChoice) report(p *project, ix *index.Index, mode index.Mode) {
	if c.unheeded != "" {
		if _, said := mentioned.LoadOrStore(c.unheeded, true); !said {
			p.Warn(c.unheeded + " is ignored, since it names programs to run; " + p.consentHint())
		}
	}
	ix.ExtractorWarnings = append(c.warnings, ix.ExtractorWarnings...)
	if all := ix.ExtractorWarnings; mode != index.Refresh && len(all) > 0 {
		more := ""
		if len(all) > 1 {
			more = " (`winnow update` gives " + Plural(len(all)-1, "more warning") + ")"
		}
		p.Warn(all[0] + more)
	}
}

func (p *project) checkExtractors() (check Check, applies bool) {
	c := p.chooseExtractors()
	switch {
	case len(c.warnings) > 0:
		return troubled(CheckWarn, errors.New(c.warnings[0]), "Correct the setting, or remove it."), true
	case c.unheeded != "":
		return troubled(CheckWarn, fmt.Errorf("%s is ignored; %s", c.unheeded, p.consentHint()), ""), true
	}
	var paths []string
	for _, program := range c.programs() {
		paths = append(paths, program.Path)
	}
	return fine("%s", cmp.Or(strings.Join(paths, " and "), "none")), len(c.settings) > 0
}
