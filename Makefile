PYTHON ?= python3
BIN := .venv/bin
DATA ?= ../shared/data

.PHONY: demo test test-slow lint benchmark

demo: .venv/kernels
	$(BIN)/python examples/demo.py

test: lint .venv/kernels
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

test-slow: .venv/dev .venv/kernels
	$(BIN)/pytest -m slow

lint: .venv/dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

benchmark: .venv/dev .venv/kernels
	$(BIN)/python scripts/benchmark.py $(DATA)

node_modules: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	touch $@

.venv/core: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: .venv/core
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

# Numba notices a change to a kernel's own file, but not to a kernel that it calls.
.venv/kernels: .venv/core $(shell grep -rl --include='*.py' '@kernel' src)
	find src -name '*.nb[ic]' -delete
	touch $@
