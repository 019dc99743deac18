# Closes a round and publishes its result. The job that runs entries cannot write.
name: Close a round

on:
  workflow_dispatch:
    inputs:
      round:
        description: The round's name, as in rounds/
        type: string
        required: true
      early:
        description: Close before the deadline
        type: boolean
        default: false
      force:
        description: Close though a fresh input refutes an entry
        type: boolean
        default: false

permissions: {}

concurrency:
  group: close-${{ inputs.round }}

env:
  BRANCH: ${{ github.event.repository.default_branch }}
  ROUND: ${{ inputs.round }}

jobs:
  judge:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      actions: read # Tells when a commit arrived.
      contents: read
      issues: read # Finds the forms that still wait.
      pull-requests: read # Finds the pull requests that still wait.
    outputs:
      commit: ${{ steps.checkout.outputs.commit }}
    steps:
      - uses: actions/checkout@v6
        id: checkout
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/golf
      - name: Check that the round may close
        env:
          ACTOR: ${{ github.actor }}
          GITHUB_TOKEN: ${{ github.token }}
        run: golf github may-close -- "$BRANCH" "$ROUND" "$ACTOR"
      - name: Judge the round
        env:
          EARLY: ${{ inputs.early && '--early' || '' }}
          FORCE: ${{ inputs.force && '--force' || '' }}
          GOLF_ROUND_KEYS: ${{ secrets.GOLF_ROUND_KEYS }}
        run: |
          # On a branch, closing would fetch, and this job has no credentials. The next job makes
          # sure that the branch has not moved.
          git switch --quiet --detach
          golf round close ${EARLY:+"$EARLY"} ${FORCE:+"$FORCE"} \
            --require-sandbox --python python3 -- "$ROUND"
          golf github standings -- "$ROUND" > "$RUNNER_TEMP/standings.json"
      - uses: actions/upload-artifact@v7
        with:
          name: standings
          path: ${{ runner.temp }}/standings.json
          overwrite: true
          retention-days: 1

  publish:
    needs: judge
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      actions: write # Starts the board.
      contents: write # Pushes the closed round.
    steps:
      # The credentials stay for the push. This job runs no entry and uploads no artifact.
      - uses: actions/checkout@v6
        with:
          ref: ${{ needs.judge.outputs.commit }}
          persist-credentials: true
          # Only a protected branch needs this secret. Without it, the job's token is used.
          ssh-key: ${{ secrets.BOARD_DEPLOY_KEY }}
      - uses: ./.github/actions/golf
        with:
          judges: false
      - uses: actions/download-artifact@v8
        with:
          name: standings
          path: ${{ runner.temp }}
      - name: Publish the result
        env:
          GITHUB_TOKEN: ${{ github.token }}
          GOLF_ROUND_KEYS: ${{ secrets.GOLF_ROUND_KEYS }}
        run: golf github close -- "$BRANCH" "$ROUND" "$RUNNER_TEMP/standings.json"
