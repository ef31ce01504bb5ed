version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      # The usual set, and ST1000, which requires a comment on every package.
      checks: [all, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down: the adapters, op, the analyses, the stores, then the outside
    # world. Each rule names a layer, and keeps it from all below. Tests may use the
    # layers above them to build their input.
    depguard:
      rules:
        adapters:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/httpapi/**"
            - "!**/internal/hub/**"
            - "!**/internal/mcp/**"
            - "!**/internal/toolbox/**"
            - "!**/internal/web/**"
            - "!$test"
          deny:
            - { pkg: winnow/internal/cli, desc: imports point down the layers }
            - { pkg: winnow/internal/httpapi, desc: imports point down the layers }
            - { pkg: winnow/internal/hub$, desc: imports point down the layers }
            - { pkg: winnow/internal/mcp, desc: imports point down the layers }
            - { pkg: winnow/internal/toolbox, desc: imports point down the layers }
            - { pkg: winnow/internal/web, desc: imports point down the layers }
        op:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/httpapi/**"
            - "!**/internal/hub/**"
            - "!**/internal/mcp/**"
            - "!**/internal/toolbox/**"
            - "!**/internal/web/**"
            - "!**/internal/op/**"
            - "!$test"
          deny:
            - { pkg: winnow/internal/op, desc: imports point down the layers }
        analyses:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/httpapi/**"
            - "!**/internal/hub/**"
            - "!**/internal/mcp/**"
            - "!**/internal/toolbox/**"
            - "!**/internal/web/**"
            - "!**/internal/op/**"
            - "!**/internal/analytics/**"
            - "!**/internal/cluster/**"
            - "!**/internal/depmap/**"
            - "!**/internal/flaky/**"
            - "!**/internal/intake/**"
            - "!**/internal/learn/**"
            - "!**/internal/notes/**"
            - "!**/internal/risk/**"
            - "!**/internal/selection/**"
            - "!**/internal/triage/**"
            - "!$test"
          deny:
            - { pkg: winnow/internal/analytics, desc: imports point down the layers }
            - { pkg: winnow/internal/cluster, desc: imports point down the layers }
            - { pkg: winnow/internal/depmap, desc: imports point down the layers }
            - { pkg: winnow/internal/flaky, desc: imports point down the layers }
            - { pkg: winnow/internal/intake, desc: imports point down the layers }
            - { pkg: winnow/internal/learn, desc: imports point down the layers }
            - { pkg: winnow/internal/notes, desc: imports point down the layers }
            - { pkg: winnow/internal/risk, desc: imports point down the layers }
            - { pkg: winnow/internal/selection, desc: imports point down the layers }
            - { pkg: winnow/internal/triage, desc: imports point down the layers }
        stores:
          files:
            - "**/internal/**"
            - "!**/internal/cli/**"
            - "!**/internal/httpapi/**"
            - "!**/internal/hub/**"
            - "!**/internal/mcp/**"
            - "!**/internal/toolbox/**"
            - "!**/internal/web/**"
            - "!**/internal/op/**"
            - "!**/internal/analytics/**"
            - "!**/internal/cluster/**"
            - "!**/internal/depmap/**"
            - "!**/internal/flaky/**"
            - "!**/internal/intake/**"
            - "!**/internal/learn/**"
            - "!**/internal/notes/**"
            - "!**/internal/risk/**"
            - "!**/internal/selection/**"
            - "!**/internal/triage/**"
            - "!**/internal/githist/**"
            - "!**/internal/history/**"
            - "!**/internal/index/**"
            - "!**/internal/runfiles/**"
            - "!**/internal/team/**"
            - "!$test"
          deny:
            - { pkg: winnow/internal/githist, desc: imports point down the layers }
            - { pkg: winnow/internal/history, desc: imports point down the layers }
            - { pkg: winnow/internal/index, desc: imports point down the layers }
            - { pkg: winnow/internal/runfiles, desc: imports point down the layers }
            - { pkg: winnow/internal/team, desc: imports point down the layers }
        product:
          files: ["!$test"]
          deny:
            - { pkg: winnow/internal/testtools, desc: only tests may use the pinned runners }
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
