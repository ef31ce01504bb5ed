name: winnow
description: Run the tests that a change needs, or upload reports to your team's hub.
branding: {icon: filter, color: blue}

inputs:
  command:
    description: The command of winnow's that runs the tests.
    default: test --affected
  args:
    description: Further arguments for it, divided at spaces and line ends.
  report_path:
    description: A report, or a folder. With this, the action uploads and runs no test.
  working_directory:
    description: The project's folder.
    default: .
  api_endpoint:
    description: The hub's address, if .winnow/config.toml does not name it. Any path is ignored.
  project_id:
    description: The hub's project, if the key or the repository has several.
  token:
    description: A key of the hub. Without one, the job needs `id-token` set to `write`.
  gaffer_upload_token:
    description: Gaffer's name for token.
  gaffer_api_key:
    description: Gaffer's older name for token.
  commit_sha:
    description: For an upload, the commit that was tested.
  branch:
    description: For an upload, the branch that was tested.
  test_framework:
    description: For an upload, the runner's name.
  test_suite:
    description: For an upload, a label such as e2e.
  upload_timeout:
    description: The seconds that each request of an upload may take.
    default: "30"
  max_file_size_mb:
    description: The size of the largest file to upload.
    default: "100"
  cli_version:
    description: Ignored. The action's own ref is the version.
  debug:
    description: With true, each request to the hub is shown.
    default: "false"

outputs:
  status:
    description: success, error, or skipped for an upload from a fork that has no key.
    value: ${{ steps.run.outputs.status }}
  test_run_id:
    description: The run that was uploaded.
    value: ${{ steps.run.outputs.test_run_id }}
  project_id:
    description: The project that it went to.
    value: ${{ steps.run.outputs.project_id }}

runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install.sh" key'
    - if: steps.find.outputs.key != ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/winnow-bin
        key: ${{ steps.find.outputs.key }}
    - if: steps.find.outputs.key != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install.sh"'
    # Inputs pass through variables, so that none is ever read as shell.
    - id: run
      shell: bash
      working-directory: ${{ inputs.working_directory }}
      run: '"$GITHUB_ACTION_PATH/action/run.sh"'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORT_PATH: ${{ inputs.report_path }}
        INPUT_API_ENDPOINT: ${{ inputs.api_endpoint }}
        INPUT_PROJECT_ID: ${{ inputs.project_id }}
        INPUT_TOKEN: ${{ inputs.token || inputs.gaffer_upload_token || inputs.gaffer_api_key }}
        INPUT_COMMIT_SHA: ${{ inputs.commit_sha }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_TEST_FRAMEWORK: ${{ inputs.test_framework }}
        INPUT_TEST_SUITE: ${{ inputs.test_suite }}
        INPUT_UPLOAD_TIMEOUT: ${{ inputs.upload_timeout }}
        INPUT_MAX_FILE_SIZE_MB: ${{ inputs.max_file_size_mb }}
        INPUT_DEBUG: ${{ inputs.debug }}
        IS_FORK: ${{ github.event_name == 'pull_request' && github.event.pull_request.head.repo.full_name != github.repository }}
