package main

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"winnow"
	"winnow/internal/cli"
	"winnow/internal/version"
)

// documentation returns the licence, the manual and the shells' completions.
func documentation(root string) (tree, error) {
	licence, err := os.ReadFile(filepath.Join(root, "LICENSE"))
	if err != nil {
		return nil, fmt.Errorf("%w; run this in the root of winnow's source", err)
	}
	files, commands := tree{"LICENSE": licence}, cli.Commands()
	for name, generate := range map[string]func(io.Writer) error{
		"winnow.bash": func(w io.Writer) error { return commands.GenBashCompletionV2(w, true) },
		"winnow.fish": func(w io.Writer) error { return commands.GenFishCompletion(w, true) },
		"_winnow":     commands.GenZshCompletion,
		"winnow.ps1":  commands.GenPowerShellCompletionWithDesc,
	} {
		var script bytes.Buffer
		if err := generate(&script); err != nil {
			return nil, err
		}
		files["completions/"+name] = script.Bytes()
	}
	return files, fs.WalkDir(winnow.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(winnow.Files, name)
		}
		return err
	})
}

// addManPages writes one for each command.
func addManPages(files tree, build version.Build) error {
	var add func(*cobra.Command) error
	add = func(command *cobra.Command) error {
		var page bytes.Buffer
		command.DisableAutoGenTag = true
		if err := doc.GenMan(command, &doc.GenManHeader{Section: "1", Date: &build.Time, Source: "winnow " + build.Version, Manual: "winnow"}, &page); err != nil {
			return err
		}
		files["man/"+strings.ReplaceAll(command.CommandPath(), " ", "-")+".1"] = page.Bytes()
		for _, child := range command.Commands() {
			if child.IsAvailableCommand() {
				if err := add(child); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return add(cli.Commands())
}
