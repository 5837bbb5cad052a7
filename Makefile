PYTHON ?= python3
BIN := .venv/bin
PACKAGES := $(patsubst %/pyproject.toml,%,$(wildcard tandem-*/pyproject.toml plugins/tandem-*/pyproject.toml))
SOURCES := tandem_core $(wildcard plugins/builtin/tandem_* $(addsuffix /tandem_*,$(PACKAGES)))
BENCHES ?= $(sort $(wildcard tests/bench/bench_*.py))
JS_BIN := .ci/js/node_modules/.bin
PAGE := plugins/builtin/tandem_browser/page
PRETTIER := $(JS_BIN)/prettier --print-width 120 --log-level warn
BUNDLE := $(JS_BIN)/esbuild $(PAGE)/main.js --bundle --inject:./$(PAGE)/dom/builtins.js --minify-whitespace \
	--line-limit=200 --log-level=warning --banner:js='// Generated from page/ by `make page`. Do not edit.'

# Tests and benchmarks start Python hundreds of times. Without bytecode, each start would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint lint-page page bench dist setup pins

demo: .venv/installed
	$(BIN)/python .ci/system.py browser
	$(BIN)/tandem demo

test: setup lint
	$(BIN)/tandem check
	$(BIN)/pytest -q -n 3 --dist loadfile

lint: .venv/installed lint-page
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy $(SOURCES)
	$(BIN)/lint-imports .ci/imports.ini
	$(BIN)/python .ci/public_api.py

lint-page: .ci/js/node_modules
	$(JS_BIN)/oxlint --config .ci/js/oxlint.json --deny-warnings $(PAGE)
	$(JS_BIN)/tsc --project $(PAGE)
	$(PRETTIER) --check $(PAGE)
	@$(BUNDLE) | cmp --silent - $(PAGE).bundle.js || { echo '$(PAGE).bundle.js is stale. Run `make page`.'; exit 1; }

# The bundle is committed, so that installing and running Tandem needs no Node.
page: .ci/js/node_modules
	$(PRETTIER) --write $(PAGE)
	$(BUNDLE) --outfile=$(PAGE).bundle.js

# One script's failure does not stop the others.
bench: setup
	$(BIN)/python .ci/system.py node
	@failed=; for bench in $(BENCHES); do \
		echo "== $$bench"; began=$$(date +%s); $(BIN)/python $$bench || failed="$$failed $$bench"; \
		echo "($$(($$(date +%s) - began)) s)"; echo; \
	done; test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }

dist: .venv/installed
	$(BIN)/uv build --all-packages --out-dir dist

setup: .venv/installed tests/widgets/node_modules
	$(BIN)/python .ci/system.py browser tests

.venv/installed: pyproject.toml $(addsuffix /pyproject.toml,$(PACKAGES)) .ci/constraints.txt
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/pip install --quiet uv; }
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraints .ci/constraints.txt --group dev \
		$(addprefix --editable ./,. $(PACKAGES))
	touch $@

%/node_modules: %/package-lock.json | .venv/installed
	$(BIN)/python .ci/system.py node
	npm ci --silent --ignore-scripts --prefix $*
	touch $@

pins: .venv/installed
	$(BIN)/uv export --quiet --upgrade --all-packages --all-groups --no-emit-workspace --no-hashes --no-header \
		--no-annotate --output-file .ci/constraints.txt
