PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
FOR_LINT := .venv/for-lint
FOR_TESTS := .venv/for-tests
# The lock fixes the versions of what is asked for. It installs nothing itself.
PIP := $(BIN)/pip install --quiet --constraint requirements.lock
PEERS := .venv/peers

PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

.PHONY: table1 install test test-slow gpu-check benchmark lint format lock

table1: $(INSTALLED)
	$(BIN)/snakemake --cores all results/tables/table1.tsv
	@echo && cat results/tables/table1.txt

install: $(INSTALLED)

# The tests start hundreds of processes, and under PYTHONDONTWRITEBYTECODE each would compile.
test: $(FOR_TESTS)
	$(BIN)/python -m compileall -q src
	$(PYTEST) -m "not slow"

# Whole studies, the editor's page, and real data.
test-slow: $(FOR_TESTS)
	$(PYTEST) -m slow

# The timing comes first, since it fails without a usable GPU, where the tests would only skip.
gpu-check: $(FOR_LINT)
	HF_HUB_OFFLINE=1 $(BIN)/python benchmarks/member.py
	HF_HUB_OFFLINE=1 $(BIN)/pytest -m gpu $$(grep -rl --include="*.py" mark.gpu tests)

benchmark: $(PEERS)/installed
	$(BIN)/python benchmarks/speed/race.py --peers $(PEERS)/bin/python $(OPTIONS)

lint: $(FOR_LINT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakemake --lint

format: $(FOR_LINT)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile workflow/rules

# Resolve pyproject.toml's ranges afresh. torch stays at the version that is pinned now.
lock:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install "$$(grep '^torch==' requirements.lock)" -e '.[dev,fasttext,eflomal,oracles]' hatchling editables
	{ head -n 1 requirements.lock; $(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//'; } > .venv/lock
	mv .venv/lock requirements.lock

$(INSTALLED): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(PIP) "$$(grep '^torch==' requirements.lock)" -e '.[fasttext]'
	touch $@

$(FOR_LINT): $(INSTALLED)
	$(PIP) -e '.[dev]' hatchling
	touch $@

# All that is under the GPL.
$(FOR_TESTS): $(FOR_LINT)
	$(PIP) -e '.[eflomal,oracles]'
	touch $@

# The benchmark's peers, with the same torch and transformers as ours.
$(PEERS)/installed: $(INSTALLED)
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet supar==1.1.4 onnxruntime==1.32.0 onnx==1.24.0 \
		$$(grep -E '^(torch|transformers)==' requirements.lock)
	touch $@
