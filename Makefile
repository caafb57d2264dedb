PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check kafka benchmarks

demo: .venv/installed
	$(BIN)/liveqe demo

test: .venv/installed-dev
	$(BIN)/pytest $(PYTEST_ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

kafka:
	deploy/kafka/start.sh .kafka/broker 9092 9093

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
