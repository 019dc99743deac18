# Scores the main branch, commits the board and publishes the site.
# The jobs that run entries cannot write.
name: Board

# No path filter: an edited board must be put right, and a filter sees only 300 files of a push.
on:
  push:
    branches: [main, master]
  # The gate starts it so, since a push with a workflow's token starts nothing.
  workflow_dispatch:

permissions: {}

# Runs take turns. Each scores the branch as it is when its turn comes.
concurrency:
  group: board-${{ github.ref }}

env:
  GOLF_CACHE_DIR: /tmp/golf-verdicts

jobs:
  plan:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      commit: ${{ steps.plan.outputs.commit }}
      count: ${{ steps.plan.outputs.count }}
      shards: ${{ steps.plan.outputs.shares }}
      site: ${{ steps.plan.outputs.site }}
      python: ${{ steps.golf.outputs.python }}
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: ./.github/actions/golf
        id: golf
      - name: Plan the shards
        id: plan
        env:
          PUBLIC: ${{ !github.event.repository.private && '--public' || '' }}
        run: golf github plan ${PUBLIC:+"$PUBLIC"} >> "$GITHUB_OUTPUT"

  score:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read
    strategy:
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ needs.plan.outputs.commit }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/golf
        with:
          python: ${{ needs.plan.outputs.python }}
      - uses: actions/cache/restore@v5
        with:
          path: ${{ env.GOLF_CACHE_DIR }}
          key: verdicts-${{ github.run_id }}
          restore-keys: verdicts-
      - name: Score a shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ needs.plan.outputs.count }}
          # Only an open round needs this secret, and no other step gets it.
          GOLF_ROUND_KEYS: ${{ secrets.GOLF_ROUND_KEYS }}
        run: |
          mkdir -p "$RUNNER_TEMP/shard" "$GOLF_CACHE_DIR"
          golf score --shard "$SHARD/$SHARDS" --require-sandbox --require-languages \
            --python python3 --json > "$RUNNER_TEMP/shard/shard-$SHARD.json"
          cp -r "$GOLF_CACHE_DIR" "$RUNNER_TEMP/shard/cache-$SHARD"
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard
          overwrite: true
          retention-days: 1

  publish:
    needs: [plan, score]
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write # Pushes the board.
    steps:
      # The credentials stay for the push. This job runs no entry and uploads no artifact.
      - uses: actions/checkout@v6
        with:
          ref: ${{ needs.plan.outputs.commit }}
          persist-credentials: true
          # Only a protected branch needs this secret. Without it, the job's token is used.
          ssh-key: ${{ secrets.BOARD_DEPLOY_KEY }}
      - uses: ./.github/actions/golf
        with:
          judges: false
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - name: Join the caches
        run: golf github join-caches "$RUNNER_TEMP"/shards/cache-*
      - uses: actions/cache/save@v5
        with:
          path: ${{ env.GOLF_CACHE_DIR }}
          key: verdicts-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Publish the board
        run: |
          # The ranking holds golfers' text, which a runner must not read for commands.
          golf merge --require-languages "$RUNNER_TEMP"/shards/shard-*.json > /dev/null
          golf github publish "$GITHUB_REF_NAME"

  # This job comes last, so that the board is out whatever becomes of it.
  site:
    needs: [plan, publish]
    if: needs.plan.outputs.site == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
      id-token: write # Shows Pages which run the site comes from.
      pages: write # Publishes the site.
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ needs.plan.outputs.commit }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/golf
        with:
          judges: false
          tools: true
      - name: Check that Pages is on
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: golf github pages
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      # The shards hold the verdicts, so this runs no entry and needs no key.
      - name: Build the site
        run: golf site -o "$RUNNER_TEMP/site" "$RUNNER_TEMP"/shards/shard-*.json
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site
      - uses: actions/deploy-pages@v5
        id: deploy
