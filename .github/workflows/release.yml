name: release

# A tag is published. A run started by hand only builds and tries the files.
on:
  push: {tags: ["v*"]}
  workflow_dispatch:

permissions: {contents: read}

defaults:
  run: {shell: bash}

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners, since a build needs the C library that it was made with.
          - {runner: ubuntu-22.04, platform: linux/amd64}
          - {runner: ubuntu-22.04-arm, platform: linux/arm64}
          - {runner: macos-15-intel, platform: darwin/amd64}
          - {runner: macos-15, platform: darwin/arm64}
          - {runner: windows-2025, platform: windows/amd64}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true, cache: false}
      - name: Build
        env:
          PLATFORM: ${{ matrix.platform }}
        run: go run -trimpath ./cmd/release -url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME" "$PLATFORM"
      - name: Install it, and run the tests of one change
        run: |
          if [ "$RUNNER_OS" = Windows ]; then
            7z e -o"$RUNNER_TEMP/bin" dist/*.zip '*/winnow.exe'
          else
            WINNOW_INSTALL_DIR="$RUNNER_TEMP/bin" sh install.sh dist
          fi
          "$RUNNER_TEMP/bin/winnow" --version | grep "commit $(git rev-parse --short=12 HEAD)"
          mkdir "$RUNNER_TEMP/try" && cd "$RUNNER_TEMP/try"
          go mod init try
          printf 'package try\nimport "testing"\nfunc TestIt(t *testing.T) {}\n' >try_test.go
          git init -q && git add . && git -c user.name=ci -c user.email=ci@example.invalid commit -qm Start
          printf 'func TestNew(t *testing.T) {}\n' >>try_test.go
          ../bin/winnow test --affected --ref HEAD --json | jq -e '.summary.total == 1 and .green'
      - uses: actions/upload-artifact@v4
        with: {name: "${{ matrix.runner }}", path: dist}

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    permissions: {contents: write}
    steps:
      - uses: actions/download-artifact@v4
        with: {path: parts}
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir dist
          for part in parts/*; do cp "$part"/* dist; done
          sort -u parts/*/checksums.txt >dist/checksums.txt
          (cd dist && sha256sum --check checksums.txt)
          gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
