#!/usr/bin/env bash
# Runs the affected tests, or uploads reports, by the action's inputs.
set -uo pipefail

[ -z "${INPUT_API_ENDPOINT-}" ] || export WINNOW_API_URL=$INPUT_API_ENDPOINT
[ -z "${INPUT_PROJECT_ID-}" ] || export WINNOW_PROJECT_ID=$INPUT_PROJECT_ID
[ -z "${INPUT_TOKEN-}" ] || export WINNOW_TOKEN=$INPUT_TOKEN
[ "${INPUT_DEBUG-}" != true ] || export WINNOW_DEBUG=1

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }

finish() {
	if [ "$1" = 0 ]; then output status success; else output status error; fi
	exit "$1"
}

if [ -z "${INPUT_REPORT_PATH-}" ]; then
	read -rd '' -a args <<<"${INPUT_COMMAND:-test --affected} ${INPUT_ARGS-}"
	winnow "${args[@]}"
	finish $?
fi

if [ "${IS_FORK-}" = true ] && [ -z "${WINNOW_TOKEN-}${ACTIONS_ID_TOKEN_REQUEST_URL-}" ]; then
	echo "A pull request from a fork has no key, so nothing is uploaded."
	output status skipped
	exit 0
fi

flags=(--json)
flag() { [ -z "$2" ] || flags+=("--$1=$2"); }
flag commit-sha "${INPUT_COMMIT_SHA-}"
flag branch "${INPUT_BRANCH-}"
flag test-framework "${INPUT_TEST_FRAMEWORK-}"
flag test-suite "${INPUT_TEST_SUITE-}"
flag timeout "${INPUT_UPLOAD_TIMEOUT-}"
flag max-file-size-mb "${INPUT_MAX_FILE_SIZE_MB-}"

result=$(winnow upload "${flags[@]}" -- "$INPUT_REPORT_PATH") || finish $?
echo "$result"
field() { sed -n "s/.*\"$1\":\"\([^\"]*\)\".*/\1/p" <<<"$result"; }
output test_run_id "$(field testRunId)"
output project_id "$(field projectId)"
finish 0
