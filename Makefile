PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: run test lint screenshots benchmark constraints

run: .venv/run.stamp
	$(BIN)/scrydon serve $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder $(ARGS)

# mypy and the check for missing migrations load the settings, which must not touch a real data folder.
lint: export SCRYDON_HOME := $(CURDIR)/.venv/lint-home
lint: export DATABASE_URL :=
lint: .venv/dev.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

# Remakes the manual's pictures by following its walk-throughs in Chromium.
screenshots: .venv/dev.stamp
	MANUAL_PICTURES=docs $(BIN)/pytest tests/browser/test_walkthroughs.py

benchmark: .venv/dev.stamp
	$(BIN)/python -m benchmarks.loads
	$(BIN)/python -m benchmarks.pages
	$(BIN)/python -m benchmarks.queries
	$(BIN)/python -m benchmarks.rules
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.long_life

# Pins the versions that are in .venv now.
constraints:
	$(BIN)/python -m pip list --format freeze --exclude scrydon --exclude pip --exclude setuptools > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Scrydon needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Scrydon into .venv ..."
	$(INSTALL) .
	@touch $@

.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Scrydon and its test tools into .venv ..."
	$(INSTALL) '.[dev]'
	@touch $@ .venv/run.stamp
