package console

import "testing"

func TestIsTestCommand(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"pytest", "cd x && FOO=1 uv run pytest -q 2>&1 | tail", ".venv/bin/python3.12 -W error -m pytest", "python -m unittest",
			"uv run --with x python -m coverage run -m py.test", "timeout 60 env A=1 go test ./...", "go -C sub test",
			"cargo +nightly test", "cargo nextest run", "node --test", "npx -y jest@29", "pnpm exec vitest run", "yarn mocha",
			"node node_modules/.bin/jest", "npm t", "npm run test:unit", "pnpm --filter web test", "yarn workspace a test", "bun test",
			"make -C sub lint test", "chisel run -- x", "bash -lc 'cd a; pytest'", "for i in 1 2; do pytest; done", "tox -e py",
			"docker compose run --rm web pytest",
		},
		false: {
			"", "cat pytest.ini", "grep jest package.json", `git commit -m "fix go test"`, "echo pytest", "pip install pytest",
			"uv add pytest", "npm install jest", "yarn add -D vitest", "go vet ./...", "go test -c", "pytest --collect-only",
			"pytest --version", "cargo test --no-run", "make build", "npm run build:test", "command -v pytest", "python -c pytest",
			"test -f x", "cat <<E\npytest\nE", "winnow affected", "pytest 'unclosed", "node server.js",
		},
	} {
		for _, line := range lines {
			if IsTestCommand(line) != want {
				t.Errorf("IsTestCommand(%q) = %v", line, !want)
			}
		}
	}
}

func TestIsWrapped(t *testing.T) {
	for line, want := range map[string]bool{
		"winnow test --affected": true, "cd a && ./winnow --project-dir . run -- pytest | tail": true, "chisel run pytest": true,
		"npx gaffer test -- jest": true, "pytest": false, "winnow query flaky": false, "echo winnow test": false,
	} {
		if IsWrapped(line) != want {
			t.Errorf("IsWrapped(%q) = %v", line, !want)
		}
	}
}

func TestDir(t *testing.T) {
	for line, want := range map[string]string{
		"pytest": "", "cd a && pytest": "a", `cd "my café/" && cd b; pytest; cd ..`: "my café/b", "cd a && cd /srv && pytest": "/srv",
		"cd $X && pytest": "", "pytest && cd a": "", "(cd a && pytest)": "a", "(cd a && make) && pytest": "",
	} {
		if got := Dir(line); got != want {
			t.Errorf("Dir(%q) = %q, want %q", line, got, want)
		}
	}
}
