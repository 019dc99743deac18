# Reviews open pull requests and entry forms, admits what may get in, and comments on each.
name: Gate

# An event only wakes the gate, which then asks GitHub what is open. Only the default branch's code
# runs here, and nothing is read from the run that a pull request started.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Review]
    types: [requested, completed]
  issues:
    types: [opened, edited, reopened, labeled]
  push:
    branches: [main, master]
    paths-ignore: [scoreboard.md, scoreboard/**]
  workflow_dispatch:

permissions: {}

# Runs take turns, and a new one takes the place of one that waits. So none may skip its work.
concurrency:
  group: gate

env:
  BRANCH: ${{ github.event.repository.default_branch }}
  GOLF_CACHE_DIR: /tmp/golf-verdicts

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      actions: read # Tells when a commit arrived.
      contents: read
      issues: read # Lists the forms.
      pull-requests: read # Lists the pull requests.
    outputs:
      count: ${{ steps.collect.outputs.count }}
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/golf
      - name: Collect the offers
        id: collect
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: golf github collect "$RUNNER_TEMP/offers.json" >> "$GITHUB_OUTPUT"
      - uses: actions/cache/restore@v5
        if: steps.collect.outputs.count > 0
        with:
          path: ${{ env.GOLF_CACHE_DIR }}
          key: verdicts-${{ github.run_id }}
          restore-keys: verdicts-
      - name: Review the offers
        if: steps.collect.outputs.count > 0
        env:
          # A seal gets in only if it passes, so it must be opened. A report holds no source.
          GOLF_ROUND_KEYS: ${{ secrets.GOLF_ROUND_KEYS }}
        run: |
          golf github review --require-sandbox --python python3 \
            "$BRANCH" "$RUNNER_TEMP/offers.json" "$RUNNER_TEMP/reports"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.collect.outputs.count > 0 }}
        with:
          name: reports
          path: ${{ runner.temp }}/reports
          overwrite: true
          retention-days: 1

  admit:
    needs: review
    # One review that fails does not hold up the others.
    if: ${{ !cancelled() && needs.review.outputs.count > 0 }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      actions: write # Starts the board.
      contents: write # Pushes what gets in.
      issues: write # Answers and closes forms.
      pull-requests: write # Answers pull requests.
    steps:
      # The credentials stay for the push. This job runs no entry and uploads no artifact.
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: true
          # Only a protected branch needs this secret. Without it, the job's token is used.
          ssh-key: ${{ secrets.BOARD_DEPLOY_KEY }}
      - uses: ./.github/actions/golf
        with:
          judges: false
      - uses: actions/download-artifact@v8
        with:
          name: reports
          path: ${{ runner.temp }}/reports
      - name: Admit what passes
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: golf github admit "$BRANCH" "$RUNNER_TEMP/reports" "$RUNNER_TEMP/replies.json"
      - name: Post the comments
        if: ${{ !cancelled() }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: golf github comment "$RUNNER_TEMP/replies.json"
