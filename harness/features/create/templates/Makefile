PYTHON ?= python3

# The `golf` that is installed, or else one that is set up in .venv on first use.
# Without the semicolon, make before 4.3 looks for a program named `command`.
GOLF ?= $(if $(shell command -v golf;),golf,.venv/bin/golf)
READY := $(filter .venv/bin/golf,$(GOLF))
# The variable lets it install, through uv, a Python that golf.toml names and that is not here.
RUN := GOLF_FETCH_PYTHON=1 $(GOLF)

# A file's name reaches the shell through the environment, so that it stays text.
override FILE := $(value FILE)
export FILE

.PHONY: help score play check seal verify clean
.DEFAULT_GOAL := help

# Naming a Python with no target sets up the virtual environment with it.
help: $(if $(filter command line,$(origin PYTHON)),$(READY)) ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-7s %s\n", $$1, $$2 }' Makefile
	@echo "Pass flags on with ARGS, as in: make score ARGS=--help"

score: $(READY) ## Judge every entry, print the ranking, write scoreboard.md
	@$(RUN) score $(ARGS)

play: $(READY) ## Golf in the browser: build the site, and serve it on this machine
	@$(RUN) play $(ARGS)

check: $(READY) ## Judge one entry: make check FILE=solutions/<puzzle>/you.py
	@test -n "$$FILE" || { echo "usage: make check FILE=solutions/<puzzle>/<you>.py" >&2; exit 2; }
	@$(RUN) check $(ARGS) -- "$$FILE"

seal: $(READY) ## Seal an entry for an open round: make seal FILE=solutions/<puzzle>/you.py
	@test -n "$$FILE" || { echo "usage: make seal FILE=solutions/<puzzle>/<you>.py" >&2; exit 2; }
	@$(RUN) seal $(ARGS) -- "$$FILE"

verify: $(READY) ## Check the puzzles
	@$(RUN) verify $(ARGS)

clean: ## Remove the virtual environment
	rm -rf .venv

.venv/bin/golf: golf-requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "golf needs Python 3.11 or later. Install it, or name it:" >&2; \
	  echo "  make $(strip $(MAKECMDGOALS) PYTHON=python3.12)" >&2; \
	  exit 1; }
	@echo "Setting up .venv (only the first time)..." >&2
	@$(PYTHON) -m venv --clear .venv
	@sed 's/^golf-harness @/golf-harness[tools] @/' $< > .venv/requirements.txt
	@.venv/bin/python -m pip install --quiet --disable-pip-version-check -r .venv/requirements.txt
