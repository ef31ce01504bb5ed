name: ci

on:
  pull_request:
  push: {branches: [main]}
  schedule: [{cron: "0 3 * * 1"}]

permissions: {contents: read}

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: actions/setup-go@v5
        with: {go-version: "1.26"}
      - uses: mamba-org/setup-micromamba@v2
      # With its earlier runs, the audit covers more than one change.
      - uses: actions/cache/restore@v4
        with:
          path: .winnow/history.db
          key: history-${{ github.run_id }}
          restore-keys: history-
      - run: .ci/run -short=${{ github.event_name != 'schedule' }}
      # A red run is the one that the audit learns from.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: .winnow/history.db
          key: history-${{ github.run_id }}
