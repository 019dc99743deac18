PYTHON ?= python3
BIN := .venv/bin
# Not .venv/bin/golf, which stops working when the clone is moved or renamed.
# The variable lets it install, through uv, a Python that golf.toml names and that is not here.
GOLF := GOLF_FETCH_PYTHON=1 $(BIN)/python -m harness
PIP := $(BIN)/python -m pip --quiet --disable-pip-version-check
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

# A file's name reaches the shell through the environment, so that it stays text.
override FILE := $(value FILE)
export FILE

.PHONY: help score play check seal verify test lint bench lock clean
.DEFAULT_GOAL := help

# Naming a Python with no target sets up the virtual environment with it.
help: $(if $(filter command line,$(origin PYTHON)),.venv/run.ok) ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-7s %s\n", $$1, $$2 }' Makefile
	@echo "Pass flags on with ARGS, as in: make score ARGS=--help"

score: .venv/run.ok ## Judge every entry, print the ranking, write scoreboard.md
	@$(GOLF) score $(ARGS)

play: .venv/run.ok ## Golf in the browser: build the site, and serve it on this machine
	@$(GOLF) play $(ARGS)

check: .venv/run.ok ## Judge one entry: make check FILE=solutions/remind/you.py
	@test -n "$$FILE" || { echo "usage: make check FILE=solutions/<puzzle>/<you>.py" >&2; exit 2; }
	@$(GOLF) check $(ARGS) -- "$$FILE"

seal: .venv/run.ok ## Seal an entry for an open round: make seal FILE=solutions/<puzzle>/you.py
	@test -n "$$FILE" || { echo "usage: make seal FILE=solutions/<puzzle>/<you>.py" >&2; exit 2; }
	@$(GOLF) seal $(ARGS) -- "$$FILE"

verify: .venv/run.ok ## Check the puzzles, and search their cases for holes
	@$(GOLF) verify $(ARGS)

test: .venv/dev.ok ## Run the harness's tests
	$(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

lint: .venv/dev.ok ## Run ruff, import-linter and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/python -m mypy
	@for puzzle in cases/*/; do $(BIN)/python -m mypy "$$puzzle"*.py || exit; done

bench: .venv/bench.ok ## Measure speed and memory; ARGS=--help lists the choices
	@$(BIN)/python -m bench $(ARGS)

lock: ## Pin the dependencies anew (needs uv)
	$(COMPILE) pyproject.toml --extra tools --group build -o requirements/run.txt
	$(COMPILE) pyproject.toml --group build -c requirements/run.txt -o requirements/judge.txt
	$(COMPILE) --group dev -c requirements/run.txt -o requirements/dev.txt
	$(COMPILE) --group bench -c requirements/run.txt -o requirements/bench.txt

clean: ## Remove the virtual environment
	rm -rf .venv

.venv/run.ok: requirements/run.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
	  echo "golf needs Python 3.11 or later. Install it, or name it:" >&2; \
	  echo "  make $(strip $(MAKECMDGOALS) PYTHON=python3.12)" >&2; \
	  exit 1; }
	@echo "Setting up .venv (only the first time)..." >&2
	@$(PYTHON) -m venv --clear .venv >/dev/null || { rm -rf .venv; \
	  echo "Python cannot make a virtual environment. On Debian or Ubuntu: apt install python3-venv" >&2; \
	  exit 1; }
	@$(PIP) install --no-deps -r $< || { \
	  echo "The pinned packages could not be installed. Is the network up?" >&2; exit 1; }
	@$(PIP) install --no-deps --no-build-isolation --editable .
	@touch $@

.venv/%.ok: requirements/%.txt .venv/run.ok
	@$(PIP) install --no-deps -r $<
	@touch $@
