package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
)

//go:embed grimp_edges.py
var grimpScript string

// pythonOracle asks grimp for the imports among some top-level packages.
func pythonOracle(g *graph, tools string, packages []string) error {
	python := filepath.Join(tools, "venv", "bin", "python")
	if runtime.GOOS == "windows" {
		python = filepath.Join(tools, "venv", "Scripts", "python.exe")
	}
	// Started among the tools, Python imports none of the checkout's code.
	argv := []string{python, "-B", "-S", "-c", grimpScript}
	for _, folder := range packages {
		argv = append(argv, filepath.Join(g.root, folder))
	}
	out, err := command(filepath.Join(tools, "grimp"), argv...).Output()
	if err != nil {
		return fmt.Errorf("run grimp, which `make tools` installs: %w", err)
	}
	var imports map[string]map[string]string
	if err := json.Unmarshal(out, &imports); err != nil {
		return fmt.Errorf("read grimp's answer: %w", err)
	}
	for from, targets := range imports {
		g.see(from)
		for to, statement := range targets {
			g.add(from, to, statement)
		}
	}
	return nil
}
