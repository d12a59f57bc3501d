# Needs only make and Python 3.11 or later. Pass Snakemake options as: make ARGS="--configfile mine.yaml"

PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
INSTALL := .venv/bin/python -m pip install --quiet --no-input

.PHONY: all setup test lint test-slurm test-travel test-lowest test-newest bench pins

all: .venv/run.installed
	.venv/bin/snakemake --cores all $(ARGS)

setup: .venv/run.installed

test: lint
	.venv/bin/pytest --numprocesses auto --dist worksteal

lint: .venv/test.installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/snakefmt --check Snakefile workflow/rules
	.venv/bin/snakemake --lint

test-slurm: .venv/test.installed
	tests/cluster/with_slurm.sh .venv/bin/pytest -m slurm tests/cluster

# These three install environments of their own, so they need the network.
test-travel: .venv/test.installed
	.venv/bin/pytest -m downloads tests/cli/test_installs.py

test-lowest test-newest: .venv/versions.installed
	tests/other_versions.sh $(@:test-%=%)

bench: .venv/bench.installed
	.venv/bin/python -m benchmarks $(ARGS)

.venv/run.installed: pyproject.toml requirements/pins.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("geodetect needs Python 3.11 or later: try make PYTHON=python3.13")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	$(INSTALL) --constraint requirements/pins.txt --editable '.[cluster]'
	touch $@

.venv/test.installed: .venv/run.installed
	$(INSTALL) --constraint requirements/pins.txt --editable '.[test]'
	$(INSTALL) --constraint requirements/pins.txt --only-binary girg-sampling girg-sampling \
		|| echo "girg-sampling has no wheel for this Python: the tests against it will be skipped"
	touch $@

.venv/versions.installed: .venv/test.installed
	$(INSTALL) --constraint requirements/pins.txt --editable '.[versions]'
	touch $@

.venv/bench.installed: .venv/test.installed
	$(INSTALL) --constraint requirements/pins.txt --editable '.[peers]'
	touch $@

.PHONY: docs
docs: .venv/docs.installed
	.venv/bin/python -m geodetect.sweep.schema docs/config.md
	.venv/bin/mkdocs build

test: .venv/docs.installed

.venv/docs.installed: .venv/run.installed
	$(INSTALL) --constraint requirements/pins.txt --editable '.[docs]'
	touch $@

# For maintainers; needs uv. Add ARGS=--upgrade to move to newer versions.
pins:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements/pins.txt $(ARGS)
