PYTHON ?= python3
SUITE ?= speed
POWERSHELL ?= .venv/powershell/bin/pwsh
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check

.PHONY: demo test test-hosts lint lint-action docs screenshots recording bench

demo: .venv/app
	$(BIN)/memtui demo

test: .venv/test
	$(BIN)/pytest -q -n auto --ignore tests/hosts

test-hosts: .venv/test .venv/hosts/installed $(POWERSHELL)
	MEMTUI_TEST_HOSTS=.venv/hosts MEMTUI_TEST_POWERSHELL=$(POWERSHELL) \
	  scripts/loopback-only $(BIN)/pytest -q -n auto tests/hosts

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-action: .venv/action/bin/actionlint
	PATH="$(CURDIR)/.venv/action/bin:$$PATH" sh -c 'actionlint && shellcheck scripts/action'

docs: .venv/app
	$(BIN)/python scripts/reference.py

screenshots: .venv/app
	PYTHONPATH=tests $(BIN)/python scripts/screenshots.py

recording: .venv/app
	PYTHONPATH=tests $(BIN)/python scripts/recording.py

# From a plain install: an editable one slows `python -c pass`, which would flatter every ratio.
bench:
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/python $(PIP) '.[semantic]'
	PYTHONPATH=tests .venv/bench/bin/python -m benchmarks.$(SUITE) $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) --editable .
	touch $@

.venv/test .venv/lint: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) --editable '.[$(@F)]'
	touch $@ .venv/app

.venv/hosts/installed: tests/hosts/package.json | $(BIN)/python
	mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && npm install --ignore-scripts --no-audit --no-fund --no-package-lock
	touch $@

# Without micromamba, name your own: make test-hosts POWERSHELL=$(command -v pwsh)
.venv/powershell/bin/pwsh: | $(BIN)/python
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/powershell" -c conda-forge powershell

.venv/action/bin/actionlint: | $(BIN)/python
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/action" -c conda-forge actionlint shellcheck
