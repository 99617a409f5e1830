PYTHON ?= python3
VENV ?= .venv
DATASET ?= $(or $(TABIYA_DATASET),data/dataset)
EVALS ?= 50
NODES ?= 50000
BIN := $(VENV)/bin
TABIYA := $(BIN)/tabiya
INSTALL ?= $(BIN)/pip install --quiet
KERNEL := pyproject.toml Cargo.toml etl/native/Cargo.toml $(shell find etl/native/src -name '*.rs')
GENERATOR := $(wildcard benchmarks/generator/*.* benchmarks/generator/src/*.rs)
EVERYTHING := --editable ".[anki,dask,dev,s3,serve]" ./benchmarks/generator
IN_PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile
BIOME ?= $(or $(shell command -v biome),$(VENV)/biome/bin/biome)

# Recipes read these from the environment, so that no character in them means anything to the shell.
export SOURCE DATASET MONTH BASE_URL

.PHONY: help install build-index repertoire engine test test-quick test-slow lint lint-python lint-rust lint-javascript bench

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

install: $(VENV)/.tabiya ## Make .venv/bin/tabiya, kernel included

build-index: install $(if $(filter 0,$(EVALS)),,engine) ## Index MONTH=2025-01 from Lichess, SOURCE=path, or the sample; LIMIT=games, EVALS=50
	$(TABIYA) index --dataset "$$DATASET" $(if $(LIMIT),--limit $(LIMIT)) $(ARGS) \
		$(if $(MONTH),--month "$$MONTH" $(MIRROR)) $(if $(SOURCE),-- $(SOURCES),$(if $(MONTH),,--sample))
	$(if $(MONTH),$(TABIYA) download openings --dataset "$$DATASET" $(MIRROR) || echo "The built-in names of openings will do." >&2)
	$(if $(filter 0,$(EVALS)),,$(TABIYA) evals fill --dataset "$$DATASET" --positions $(EVALS))

repertoire: install engine ## Build 22 lines for Black against 1. e4, from the dataset or else the sample; NODES=50000
	test -e "$$DATASET/manifest.json" || $(TABIYA) index --dataset "$$DATASET" --sample
	$(TABIYA) repertoire --dataset "$$DATASET" --side black --moves "1. e4" --lines 22 --nodes $(NODES) \
		$(foreach format,pgn html json bin apkg,-o data/repertoire/black-vs-e4.$(format)) $(ARGS)

engine: ## Install the system's Stockfish, if there is no engine
	@PATH="$$PATH:/usr/games" command -v "$${TABIYA_ENGINE:-stockfish}" >/dev/null || { \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		if command -v apt-get >/dev/null; then $$sudo apt-get update -qq && $$sudo apt-get install -y -qq stockfish; \
		elif command -v dnf >/dev/null; then $$sudo dnf install -y stockfish; \
		elif command -v brew >/dev/null; then brew install stockfish; \
		else echo "Install Stockfish, or set TABIYA_ENGINE to a UCI engine." >&2; exit 1; fi; }

test: $(VENV)/.dev engine ## Run the tests, the kernel's and Python's
	cargo test --quiet --package tabiya-kernel
	$(BIN)/pytest $(IN_PARALLEL) $(ARGS)

test-quick: $(VENV)/.dev engine ## Run the Python tests that need no browser, cluster or real games (under a minute)
	$(BIN)/pytest $(IN_PARALLEL) -m "not slow and not heavy" $(ARGS)

test-slow: $(VENV)/.dev ## Check a real month's rows and searches against python-chess (twenty minutes)
	$(BIN)/pytest -m slow $(ARGS)

lint: lint-python lint-rust lint-javascript ## Run ruff, mypy, the import check, rustfmt, clippy and Biome

lint-python: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lint-rust: | $(BIN)/python
	cargo fmt --all --check
	PYO3_PYTHON=$(abspath $(BIN)/python) cargo clippy --quiet --workspace --all-features -- -D warnings

lint-javascript: | $(BIN)/python $(BIOME)
	$(BIOME) lint --error-on-warnings --no-errors-on-unmatched

bench: $(VENV)/.dev engine ## Run the benchmarks beside their peers; ARGS="--help" lists them
	$(BIN)/python -m benchmarks $(ARGS)

MIRROR = $(if $(BASE_URL),--base-url "$$BASE_URL")

# A SOURCE that exists is one path, spaces and all. Any other is left to the shell: a list, a pattern, ~/file.
SOURCES = $(if $(shell test -e '$(subst ','\'',$(SOURCE))' && echo yes),"$$SOURCE",$(SOURCE))

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.tabiya: $(KERNEL) | $(BIN)/python
	$(INSTALL) --editable ".[anki,serve]"
	@touch $@

$(VENV)/.dev: $(KERNEL) $(GENERATOR) | $(BIN)/python
	$(INSTALL) $(EVERYTHING)
	@touch $@ $(VENV)/.tabiya

$(BIOME):
	micromamba create --yes --quiet --prefix $(abspath $(VENV))/biome --channel conda-forge "biome>=2.4"
