package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// tsc's other reasons for reading a file are its settings, and imports that it
// adds by itself, such as that of a JSX runtime. Those end in "to import ...".
var importReason = regexp.MustCompile(`^\s+(?:Imported|Referenced) via (.+) from file '([^']+)'(?: with packageId '[^']+')?$`)

// typescriptOracle asks tsc why it reads each file of some projects.
func typescriptOracle(g *graph, tools string, projects []string) error {
	tsc := filepath.Join(tools, "node_modules", "typescript", "bin", "tsc")
	temp, err := os.MkdirTemp("", "winnow-oracle")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	for _, project := range projects {
		project, err := withoutReferences(tsc, filepath.Join(g.root, project), temp)
		if err != nil {
			return err
		}
		out, err := command(g.root, "node", tsc, "--project", project, "--listFilesOnly", "--explainFiles", "--pretty", "false").Output()
		if err != nil && !strings.Contains(string(out), "\n  ") {
			return fmt.Errorf("tsc --project %s: %w\n%s", project, err, out)
		}
		var file string
		for line := range strings.Lines(string(out)) {
			line = strings.TrimRight(line, "\r\n")
			switch reason := importReason.FindStringSubmatch(line); {
			case reason != nil:
				g.add(filepath.Join(g.root, reason[2]), file, reason[1])
			case strings.Contains(line, "error TS"):
				g.warn(line)
			case !strings.HasPrefix(line, " "):
				file = filepath.Join(g.root, line)
				g.see(file)
			}
		}
	}
	return nil
}

// withoutReferences returns settings like a project's that refer to no other project.
// For an import of one, tsc looks for its built declarations and not for its source.
func withoutReferences(tsc, project, temp string) (string, error) {
	out, err := command(temp, "node", tsc, "--project", project, "--showConfig").Output()
	if err != nil {
		return "", fmt.Errorf("tsc --project %s: %w\n%s", project, err, out)
	}
	var config struct {
		Files      []string
		References []any
	}
	if err := json.Unmarshal(out, &config); err != nil || len(config.References) == 0 {
		return project, err
	}
	for i, file := range config.Files {
		config.Files[i] = filepath.Join(filepath.Dir(project), file)
	}
	// References are not inherited.
	text, err := json.Marshal(map[string]any{"extends": project, "files": config.Files, "include": []string{}})
	if err != nil {
		return "", err
	}
	file := filepath.Join(temp, "tsconfig.json")
	return file, os.WriteFile(file, text, 0o666)
}
