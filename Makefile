PYTHON_VERSION := $(shell cat .python-version)
# The default interpreter serves where the pinned one is not installed.
PYTHON ?= $(shell command -v python$(PYTHON_VERSION) || echo python3)
BIN := .venv/bin

.PHONY: demo test lint benchmark

# The demo needs no compiler, so it goes on if gensim cannot be built.
demo: .venv/installed-base
	-@$(MAKE) --no-print-directory --silent .venv/installed-gensim
	$(BIN)/corpusdb demo

test: .venv/installed-test
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/installed-lint
	.ci/lint

benchmark: .venv/installed-benchmark
	$(BIN)/python -m benchmarks $(ARGS)

.venv/python-$(PYTHON_VERSION):
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed-gensim: | .venv/installed-base
	$(BIN)/python -m corpusdb.install_gensim
	touch $@

.venv/installed-test .venv/installed-benchmark: | .venv/installed-gensim

.venv/installed-%: pyproject.toml .venv/python-$(PYTHON_VERSION)
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	touch $@
