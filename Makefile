# Every target first installs what it needs into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: run demo test lint bench fuzz

run: .venv/installed  # make run ARGS="--port 8080"
	$(BIN)/quizapp serve $(ARGS)

demo: .venv/installed
	$(BIN)/quizapp demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

fuzz: .venv/installed-dev  # make fuzz ARGS="rosters --seconds 600"
	$(BIN)/python -m tests.fuzz $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
