name: Install golf
description: Install the checked-out commit's harness, and the Python that it judges on.

inputs:
  judges:
    description: Whether this job runs entries, and so needs their Python.
    default: "true"
  python:
    description: The exact Python for entries. Otherwise it is the one that golf.toml names.
    default: ""
  tools:
    description: Whether to add the `tools` extra, which building the site needs.
    default: "false"

outputs:
  python:
    description: The exact version that `python3` now is.
    value: ${{ steps.entries.outputs.python-version }}

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: "3.13"
    - name: Install the harness
      shell: bash
      env:
        TOOLS: ${{ inputs.tools }}
      run: |
        python3 -m venv "$RUNNER_TEMP/golf"
        PATH="$RUNNER_TEMP/golf/bin:$PATH" bash -e "$GITHUB_ACTION_PATH/install.sh"
        mkdir "$RUNNER_TEMP/bin"
        ln -s "$RUNNER_TEMP/golf/bin/golf" "$RUNNER_TEMP/bin"
    - name: Put it on the path
      shell: bash
      # A fixed folder that holds only `golf`; nothing from a pull request goes into it.
      run: echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH" # zizmor: ignore[github-env]
    - name: Read the Python version
      id: named
      if: inputs.judges == 'true'
      shell: bash
      run: golf github python >> "$GITHUB_OUTPUT"
    - uses: actions/setup-python@v6
      id: entries
      if: inputs.judges == 'true'
      with:
        python-version: ${{ inputs.python || steps.named.outputs.version || '3.13' }}
