# The harness's own linters and tests.
name: CI

# No path filter on pull requests: a required check that is skipped would block the merge.
on:
  pull_request:
  push:
    branches: [main]
    paths-ignore: [scoreboard.md, scoreboard/**]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: .ci/run 3.12 3.13 3.14

  # Only a Mac can show that the Seatbelt profile confines entries and lets them run.
  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make score ARGS=--require-sandbox
      - run: .venv/bin/golf doctor
      - run: make test
        env:
          GOLF_TEST_CONFINED: "1"
