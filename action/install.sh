#!/usr/bin/env bash
# Builds winnow from the action's own source. With "key", it only names that build
# for the cache, and names none if winnow is on PATH already.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ "${1-}" = key ]; then
	if ! command -v winnow >/dev/null; then
		source=$(find go.mod go.sum embed.go README.md cmd internal docs skills -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
		echo "key=winnow-$RUNNER_OS-$RUNNER_ARCH-${ImageOS-}-$source" >>"$GITHUB_OUTPUT"
	fi
	exit 0
fi

bin=$RUNNER_TEMP/winnow-bin
if [ ! -x "$bin/winnow" ]; then
	# The job's own Go stays as it is, and fetches a newer one for this build if it must.
	GOTOOLCHAIN=auto GOFLAGS='' GOWORK=off CGO_ENABLED=1 go build -trimpath -buildvcs=false -o "$bin/winnow" ./cmd/winnow
fi
echo "$bin" >>"$GITHUB_PATH"
