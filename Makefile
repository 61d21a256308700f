PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
# Without bytecode, importing MLflow takes three times as long.
UV_COMPILE_BYTECODE ?= 1

.PHONY: help setup run test test-all lint check lowest peers bench docs gallery

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-9s %s\n", $$1, $$2}' Makefile

setup: $(READY) ## Install the locked dependencies into .venv

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv

# --inexact keeps uv itself.
$(READY): pyproject.toml uv.lock | $(BIN)/uv
	UV_PROJECT_ENVIRONMENT=$(VENV) UV_COMPILE_BYTECODE=$(UV_COMPILE_BYTECODE) \
	  $(BIN)/uv sync --quiet --frozen --inexact --python $(BIN)/python
	touch $@

run: setup ## Run a small real sweep and write its report
	$(BIN)/python -m harness experiment=quick

test: setup ## Run the quick tests, which need nothing but Python
	$(BIN)/python -m pytest -q -n auto --dist worksteal $(if $(SLOW),,-m "not slow") $(PYTEST_ARGS)

test-all: ## Run every test, the slow ones too
	$(MAKE) test SLOW=yes

lint: setup ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: setup ## Recompute the CI benchmark and compare it with its reference
	$(BIN)/python -m harness check

lowest: setup ## Run a sweep, fit and predict with the oldest versions that pyproject.toml allows
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(VENV)-lowest
	$(BIN)/uv pip install --quiet --python $(VENV)-lowest --resolution lowest-direct '.[dask]'
	mkdir $(VENV)-lowest/trial
	cd $(VENV)-lowest/trial && ../bin/python "$(CURDIR)/tests/lowest.py"

docs: setup ## Build the manual as a site in site/, and fail on any warning
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --doctree-dir $(VENV)/doctrees docs site

gallery: setup ## Run the gallery's commands, and write their output and pictures into its pages
	$(BIN)/python docs/gallery.py

peers: setup ## Compare with R's e1071, kernlab, rpart and pROC on the same folds
	$(BIN)/python experiments/peers.py

bench: setup ## Time the harness beside GridSearchCV and its other peers (about 10 minutes)
	$(BIN)/python experiments/bench.py
