PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/.app
	$(BIN)/trtexporter demo

test: $(VENV)/.test
	$(BIN)/pytest

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/mypy --strict --explicit-package-bases tools/monitoring
	$(BIN)/lint-imports

# Each of these runs the module of its name in tools/, which says what it needs.
GENERATORS := configuration-docs examples metrics-reference monitoring sample-snapshot screenshot
LONG_RUNS := benchmark check-image hostile preview rotation-model soak
.PHONY: $(GENERATORS) $(LONG_RUNS) fuzz

$(GENERATORS) $(LONG_RUNS): $(VENV)/.test
	$(BIN)/python -m tools.$(subst -,_,$@)

FUZZ_SECONDS ?= 120
fuzz: $(VENV)/.test
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m tools.fuzz all -max_total_time=$(FUZZ_SECONDS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.app: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	@touch $@

$(VENV)/.lint: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	@touch $@
