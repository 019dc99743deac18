#!/usr/bin/env bash
# The harness is part of this repository.
pip install --quiet --no-deps -r requirements/judge.txt
if [ "$TOOLS" = true ]; then
  pip install --quiet --no-deps -r requirements/run.txt
fi
pip install --quiet --no-deps --no-build-isolation .
