#!/usr/bin/env bash
if [ "$TOOLS" = true ]; then
  sed 's/^golf-harness @/golf-harness[tools] @/' golf-requirements.txt > "$RUNNER_TEMP/tools.txt"
  pip install --quiet -r "$RUNNER_TEMP/tools.txt"
else
  pip install --quiet -r golf-requirements.txt
fi
