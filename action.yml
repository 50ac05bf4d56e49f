name: memtui
description: Checks the agents' memory, applies its rules to a change, and runs its cases.
branding:
  icon: check-square
  color: blue
inputs:
  range:
    description: The commits to hold against the rules. By default, those of the pull request or the push.
    default: ""
  working-directory:
    description: Where the repository is checked out.
    default: .
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false
    - name: Install memtui
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/memtui"
        "$RUNNER_TEMP/memtui/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the memory
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        RANGE: ${{ inputs.range }}
        BEFORE: ${{ github.event.merge_group.base_sha || (github.event_name == 'push' && github.event.before) || '' }}
        TARGET: ${{ github.base_ref || github.event.repository.default_branch }}
      run: PATH="$RUNNER_TEMP/memtui/bin:$PATH" bash "$GITHUB_ACTION_PATH/scripts/action"
