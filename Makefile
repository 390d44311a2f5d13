PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST := build/lowest
PACKAGES := probe_lite parsers datasets features models forensics cli
# A strict editable install links each file, so it is redone when the list of files changes.
FILES := $(shell find $(PACKAGES) -type f ! -name '*.pyc' | sort | cksum | cut -d' ' -f1)
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --config-settings editable_mode=strict
# With MIRRORS=DIR, local clones are read instead of the repositories' remote.
CORPUS = $(BIN)/python -m gpu_forensics.datasets.corpus build/corpus $(if $(MIRRORS),--mirrors "$(MIRRORS)")

.PHONY: demo test test-lowest test-installs lint docs model lab slurm-lab slurm-recipes corpus benchmark

demo: $(VENV)/linked-$(FILES)
	$(BIN)/gpu-forensics diagnose examples/failed-run

# The tests start many processes, and each would otherwise compile the package again.
test: $(VENV)/dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n 2 --dist loadfile

# Every test but those that need torch, with each direct dependency at its lower bound.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet uv
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct \
		--requirements pyproject.toml --extra test
	$(LOWEST)/bin/pip install --quiet --no-deps --config-settings editable_mode=strict -e .
	PYTHONDONTWRITEBYTECODE= $(LOWEST)/bin/pytest -q -n 2 --dist loadfile $(TESTS)

test-installs:
	$(PYTHON) tests/installing/check_installs.py

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/linked-$(FILES)
	$(BIN)/python -m gpu_forensics.remedies.listing > docs/causes.md
	$(BIN)/python -c "import json; from gpu_forensics import Verdict; \
		print(json.dumps(Verdict.model_json_schema(mode='serialization'), indent=1))" > docs/verdict.schema.json

model: lab
	$(CORPUS) --split development --unlabelled
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m gpu_forensics.training.shipped models/shipped \
		build/corpus tests/fixtures/cases build/lab

lab: $(VENV)/dev
	$(BIN)/python -m gpu_forensics.datasets.lab build/lab

slurm-lab: $(VENV)/dev
	$(BIN)/python -m gpu_forensics.datasets.lab.slurm build/slurm-lab

slurm-recipes: $(VENV)/dev
	$(BIN)/python -m gpu_forensics.datasets.lab.slurm build/slurm-recipes --recipes examples

corpus: $(VENV)/linked-$(FILES)
	$(CORPUS)

benchmark: $(VENV)/dev
	$(BIN)/python benchmarks/large_log.py
	$(BIN)/python benchmarks/telemetry.py
	$(BIN)/python benchmarks/dumps.py
	$(BIN)/python benchmarks/probe_overhead.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/switch.py
	$(BIN)/python benchmarks/profiler_traces.py
	$(BIN)/python benchmarks/scan.py
	$(BIN)/python benchmarks/lemons.py
	$(BIN)/python benchmarks/watching.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/linked-$(FILES): pyproject.toml | $(BIN)/pip
	$(INSTALL) -e .
	@rm -f $(VENV)/linked-*; touch $@

$(VENV)/dev: pyproject.toml | $(VENV)/linked-$(FILES)
	$(INSTALL) -e '.[dev]'
	@touch $@
