// Package winnow holds the files of the repository that a server hands out as they are.
package winnow

import "embed"

// Files has the manual and the skill.
//
//go:embed README.md docs skills
var Files embed.FS
