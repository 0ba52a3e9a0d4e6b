PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= $(shell sh .ci/find-python)
VENV ?= .venv
TOOLS ?= $(VENV)/elsewhere
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test test-fast test-differential test-windows test-versions lint lint-script bench faults constraints clean

run: $(VENV)/.run
	$(BIN)/dicesearch hillclimb --from EXP
	$(BIN)/dicesearch target META_PROBABILITY_2
	$(BIN)/dicesearch equilibrium --method fictitious --tol 1e-5

test: lint
	$(BIN)/pytest -n 2 --dist worksteal -q -m "not slow_fault"

test-fast: $(VENV)/.dev
	$(BIN)/pytest -n 2 --dist worksteal -q @tests/fast-subset.txt

lint: $(VENV)/.dev lint-script
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The coach's script. Node is needed for nothing else.
ifneq ($(shell command -v npm)$(CI),)
lint-script: node_modules
	npm run --silent lint
else
lint-script:
	@echo "There is no npm, so the coach's script is not checked."
endif

node_modules: package.json
	npm install --silent --no-audit --no-fund
	touch $@

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ARGS)

faults: $(VENV)/.dev
	$(BIN)/python -m tests.faults $(ARGS)
	$(BIN)/pytest -q tests/test_faults.py -k "not slice"

test-differential: $(VENV)/.dev
	$(BIN)/python -m tests.differential $(ARGS)

# These two install into $(TOOLS). The first needs Wine, and fetches Windows Python with micromamba.
test-windows: $(VENV)/.dev
	$(BIN)/python -m tests.elsewhere windows $(TOOLS)

test-versions: $(VENV)/.dev
	$(BIN)/python -m tests.elsewhere lowest $(TOOLS) $(ARGS)
	$(BIN)/python -m tests.elsewhere newest $(TOOLS) $(ARGS)

# Pins the newest releases that install together. Run `make test` afterwards.
constraints: $(VENV)/.python
	$(BIN)/python -m venv --clear $(TOOLS)/constraints
	$(TOOLS)/constraints/bin/python -m pip install --quiet --editable ".[dev]"
	$(TOOLS)/constraints/bin/python -m pip freeze --exclude-editable > constraints.txt

clean:
	rm -rf $(VENV) build dist *.egg-info node_modules

$(VENV)/.python: .python-version
	@test -x $(BIN)/python || { \
		python="$(PYTHON)"; test -n "$$python" && "$$python" -m venv $(VENV); }
	@$(BIN)/python --version | grep -qF "Python $(PYTHON_VERSION)." || { \
		echo "$(VENV) does not use Python $(PYTHON_VERSION). Run make clean, and try again." >&2; \
		exit 1; }
	@touch $@

$(VENV)/.run: pyproject.toml constraints.txt $(VENV)/.python
	$(INSTALL) .
	touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: pyproject.toml constraints.txt $(VENV)/.python
	$(INSTALL) ".[$*]"
	touch $@
