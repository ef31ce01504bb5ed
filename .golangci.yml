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
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point down: cli, op, the analyses, the stores, then the outside world.
    # Tests may use the layers above them to build their input.
    depguard:
      rules:
        op:
          files: ["**/internal/op/**", "!$test"]
          deny:
            - { pkg: winnow/internal/cli, desc: imports point down the layers }
        analyses:
          files:
            - "**/internal/cluster/**"
            - "**/internal/flaky/**"
            - "**/internal/selection/**"
            - "**/internal/triage/**"
            - "!$test"
          deny:
            - { pkg: winnow/internal/cli, desc: imports point down the layers }
            - { pkg: winnow/internal/op, desc: imports point down the layers }
        stores:
          files: ["**/internal/history/**", "**/internal/index/**", "!$test"]
          deny:
            - { pkg: winnow/internal/cli, desc: imports point down the layers }
            - { pkg: winnow/internal/op, desc: imports point down the layers }
            - { pkg: winnow/internal/cluster, desc: imports point down the layers }
            - { pkg: winnow/internal/flaky, desc: imports point down the layers }
            - { pkg: winnow/internal/selection, desc: imports point down the layers }
            - { pkg: winnow/internal/triage, desc: imports point down the layers }
        outside:
          files:
            - "**/internal/collect/**"
            - "**/internal/config/**"
            - "**/internal/errtext/**"
            - "**/internal/git/**"
            - "**/internal/lang/**"
            - "**/internal/parallel/**"
            - "**/internal/quarantine/**"
            - "**/internal/report/**"
            - "**/internal/runner/**"
            - "**/internal/shell/**"
            - "**/internal/storage/**"
            - "**/internal/text/**"
            - "!$test"
          deny:
            - { pkg: winnow/internal/cli, desc: imports point down the layers }
            - { pkg: winnow/internal/op, desc: imports point down the layers }
            - { pkg: winnow/internal/cluster, desc: imports point down the layers }
            - { pkg: winnow/internal/flaky, desc: imports point down the layers }
            - { pkg: winnow/internal/selection, desc: imports point down the layers }
            - { pkg: winnow/internal/triage, desc: imports point down the layers }
            - { pkg: winnow/internal/history, desc: imports point down the layers }
            - { pkg: winnow/internal/index, desc: imports point down the layers }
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
