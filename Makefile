PYTHON ?= python3.15
BIN := .venv/bin

.PHONY: demo ready test check kafka benchmarks

demo: .venv/installed
	$(BIN)/liveqe demo

# The tests start hundreds of processes, so bytecode, kernels and Kafka's jars are made once, beforehand.
# Without Java, Kafka's tests skip.
ready: .venv/installed-dev
	$(BIN)/python -m compileall -q streams services tests
	$(BIN)/python -c 'from liveqe.simulation.warm_up import warm_up; warm_up()'
	-deploy/kafka/start.sh --fetch

test: ready
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(PYTEST_ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

kafka:
	deploy/kafka/start.sh .kafka/broker 9092 9093

benchmarks: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@ .venv/installed
