PYTHON ?= python3

# The `golf` that is installed, or else one that is set up in .venv on first use.
# Without the semicolon, make before 4.3 looks for a program named `command`.
GOLF ?= $(if $(shell command -v golf;),golf,.venv/bin/golf)
READY := $(filter .venv/bin/golf,$(GOLF))

# A file's name reaches the shell through the environment, so that it stays text.
override FILE := $(value FILE)
export FILE

.PHONY: help score check seal verify clean
.DEFAULT_GOAL := help

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-7s %s\n", $$1, $$2 }' Makefile

score: $(READY) ## Judge every entry, print the ranking, write scoreboard.md
	@$(GOLF) score

check: $(READY) ## Judge one entry: make check FILE=solutions/<puzzle>/you.py
	@test -n "$$FILE" || { echo "usage: make check FILE=solutions/<puzzle>/<you>.py" >&2; exit 2; }
	@$(GOLF) check -- "$$FILE"

seal: $(READY) ## Seal an entry for an open round: make seal FILE=solutions/<puzzle>/you.py
	@test -n "$$FILE" || { echo "usage: make seal FILE=solutions/<puzzle>/<you>.py" >&2; exit 2; }
	@$(GOLF) seal -- "$$FILE"

verify: $(READY) ## Check the puzzles
	@$(GOLF) verify

clean: ## Remove the virtual environment
	rm -rf .venv

.venv/bin/golf: golf-requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "golf needs Python 3.11 or later. Install it, or name it: make PYTHON=python3.12" >&2; \
	  exit 1; }
	@echo "Setting up .venv (only the first time)..." >&2
	@$(PYTHON) -m venv --clear .venv
	@sed 's/^golf-harness @/golf-harness[tools] @/' $< > .venv/requirements.txt
	@.venv/bin/python -m pip install --quiet --disable-pip-version-check -r .venv/requirements.txt
