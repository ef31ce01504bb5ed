package runner

import (
	"strings"
	"testing"
)

func TestIsOnlyRunner(t *testing.T) {
	p := newProject(t, map[string]string{"package.json": `{"scripts": {
		"test": "cross-env A=1 npm run unit", "unit": "jest --ci", "both": "jest && eslint .",
		"after": "jest", "postafter": "eslint .", "loop": "npm run loop"}}`})
	for line, want := range map[string]bool{
		"pytest -x": true, "uv run python3 -m pytest": true, "go test ./...": true, "cargo test": true,
		"npx vitest run": true, "node --test": true, "npm test": true, "npm test -- -t x": true, "yarn unit": true,
		"make test": false, "python run.py pytest": false, "go run . test": false, "c8 mocha": false, "node test.js": false,
		"npm run both": false, "npm run after": false, "npm run loop": false, "npm run absent": false, "npm test --workspaces": false,
	} {
		if got := IsOnlyRunner(p.Root, strings.Fields(line)); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}
