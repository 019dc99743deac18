# Posts a review's report on its pull request, which a fork's own run has no right to do.
name: Comment

# This runs only the default branch's code. The report is parsed as data and rendered anew.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Review]
    types: [completed]

permissions: {}

# One at a time for a commit, so that two runs never both write a first comment.
concurrency:
  group: comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_sha }}

jobs:
  comment:
    # A review that runs out of time ends as cancelled, and must not keep an older verdict.
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure", "cancelled", "timed_out"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: read # Downloads the report.
      contents: read # Installs the harness.
      pull-requests: write # Writes the comment.
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./.github/actions/golf
        with:
          judges: false
      # Without a report the comment says so, rather than keep an older verdict.
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          name: report
          path: ${{ runner.temp }}/untrusted
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Post the comment
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: golf github comment "$RUNNER_TEMP/untrusted/report.json"
