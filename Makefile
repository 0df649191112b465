PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
PYTEST := $(BIN)/python -m pytest --numprocesses 2 --dist loadfile
COMPILE := $(BIN)/python -c "from samplescope.warm_up import warm_up; warm_up(everything=True)"

.PHONY: serve test test-slow lint notebook benchmarks docs

serve: $(VENV)/.serve
	$(BIN)/samplescope serve $(ARGS)

test: $(VENV)/.dev
	$(PYTEST) -m "not slow" $(ARGS)

# A server's workers give way to every other process. Starting at the lowest priority keeps the
# tests that run alongside from starving them.
test-slow: $(VENV)/.dev
	nice -n 19 $(PYTEST) -m slow $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

notebook: $(VENV)/.dev
	$(BIN)/jupyter lab notebooks

benchmarks: $(VENV)/.dev
	$(PIP) --no-deps pyagrum lifelines autograd autograd-gamma
	$(BIN)/python -m benchmarks $(ARGS)

docs: $(VENV)/.dev
	$(BIN)/python docs/generate.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"SampleScope needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.serve: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[examples,learning,networks]"
	$(COMPILE)
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[dev]"
	$(COMPILE)
	@touch $@
