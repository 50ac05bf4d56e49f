PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint docs screenshots bench

demo: .venv/app
	$(BIN)/memtui demo

test: .venv/test
	$(BIN)/pytest -q -n auto

lint: .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/app
	$(BIN)/python scripts/reference.py

screenshots: .venv/app
	PYTHONPATH=tests $(BIN)/python scripts/screenshots.py

# From a plain install: an editable one slows `python -c pass`, which would flatter every ratio.
bench:
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/python $(PIP) .
	PYTHONPATH=tests .venv/bench/bin/python -m benchmarks.speed $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) --editable .
	touch $@

.venv/test .venv/lint: pyproject.toml | $(BIN)/python
	$(BIN)/python $(PIP) --editable '.[$(@F)]'
	touch $@ .venv/app
