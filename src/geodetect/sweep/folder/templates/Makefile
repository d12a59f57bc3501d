# `make` installs the versions in requirements/ into .venv, and runs the study.

# Snakemake's options. To run another config by default: ARGS ?= --configfile config/mine.yaml
ARGS ?=
PYTHON ?= $(shell python3.X -c '' 2>/dev/null && echo python3.X || echo python3)
export PATH := $(CURDIR)/.venv/bin:$(PATH)
# Contents decide whether to install again, since an archive does not keep dates.
WANTED = cat requirements/pins.txt requirements/*.whl | cksum

.PHONY: all setup

all: setup
	.venv/bin/python -m snakemake --cores all $(ARGS)

# An environment works only in the place where it was made.
setup:
	@grep -qsF "$$(pwd -P)/.venv" .venv/bin/activate && .venv/bin/python -c '' \
		|| { rm -rf .venv && $(PYTHON) -m venv .venv; }
	@[ "$$($(WANTED))" = "$$(cat .venv/installed 2>/dev/null)" ] || { \
		echo "Installing requirements/pins.txt into .venv"; \
		.venv/bin/python -m pip uninstall --quiet --quiet --yes geodetect \
		&& .venv/bin/python -m pip install --quiet --no-input --requirement requirements/pins.txt \
		&& $(WANTED) > .venv/installed; }
