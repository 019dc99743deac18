# Judges a pull request with a read-only token, as its check. Each run also wakes gate.yml, and
# its start is the record of when the commit arrived.
name: Review

# No path filter: a required check that is skipped would block the merge.
on:
  pull_request:
    # An edit may change the base branch, or take out words that the gate refuses.
    types: [opened, synchronize, reopened, ready_for_review, labeled, edited]

permissions:
  actions: read # Tells when the commit arrived.
  contents: read

concurrency:
  group: review-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      GOLF_CACHE_DIR: /tmp/golf-verdicts
    steps:
      # Only the base is checked out, so the harness and the action below are the base's.
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.base_ref }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/golf
      - name: Fetch the head
        env:
          GITHUB_TOKEN: ${{ github.token }}
          HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        run: |
          git -c credential.helper='!gh auth git-credential' fetch --quiet origin "$HEAD_COMMIT"
          golf github arrival > "$RUNNER_TEMP/arrival"
      - uses: actions/cache/restore@v5
        with:
          path: ${{ env.GOLF_CACHE_DIR }}
          key: verdicts-${{ github.run_id }}
          restore-keys: verdicts-
      - name: Review
        env:
          HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
        run: |
          golf review --base HEAD --head "$HEAD_COMMIT" --author "$AUTHOR" \
            --at "$(cat "$RUNNER_TEMP/arrival")" \
            --require-sandbox --python python3 --json > "$RUNNER_TEMP/report.json"
      - name: Write the summary and annotations
        if: ${{ !cancelled() }}
        run: golf github summary "$RUNNER_TEMP/report.json"
