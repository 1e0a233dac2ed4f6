PYTHON ?= python$(shell cat .python-version)
BIN = .venv/bin
CPU_TORCH ?= https://download.pytorch.org/whl/cpu

.PHONY: demo test lint install

demo: .venv/.installed
	$(BIN)/taxofit demo

test: .venv/.installed-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.installed

$(BIN)/python:
	$(PYTHON) -m venv .venv

# On Linux, PyPI's torch brings several GB of CUDA. With no GPU, and no source of your own, try the CPU build first.
.venv/.torch: constraints.txt | $(BIN)/python
	@if [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null \
		&& ! $(BIN)/pip config list | grep -qE 'index-url|find-links'; then \
		$(BIN)/pip install --retries 1 --constraint constraints.txt torch --index-url $(CPU_TORCH) \
		|| echo "The CPU build of torch could not be had, so the larger one comes from PyPI."; fi
	@touch $@

.venv/.installed: pyproject.toml .venv/.torch
	$(BIN)/pip install --constraint constraints.txt --editable .
	@touch $@

.venv/.gensim: tests/install-gensim | $(BIN)/python
	tests/install-gensim $(BIN)/pip
	@touch $@

.venv/.installed-dev: pyproject.toml .venv/.torch .venv/.gensim
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@ .venv/.installed
