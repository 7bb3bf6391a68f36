# Each target makes the venvs that it needs. PYTHON picks the interpreter for them.
PYTHON ?= python3
STANDIN_PYTHON ?= $(PYTHON)
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest
NEEDS_MORE := sweep or process or postgres or mariadb or spark or browser or dbt or om113 or package
SLOW := slow or zetasql
export SNOWFLAKE_DISABLE_PLATFORM_DETECTION := true

.PHONY: demo test test-all test-more test-slow check style docs bench test-catalog test-snowflake

demo: .venv/.demo ## Profile generated TPC-H tables with three planted errors, and write out/report.html
	$(BIN)/python examples/demo.py

test: .venv/.dev .venv-fakesnow/.ready ## The tests that need only Python
	$(PYTEST) -n 2 --dist loadgroup -m "not ($(NEEDS_MORE) or $(SLOW))"

test-all: test test-more test-slow

test-more: .venv/.more .venv-fakesnow/.ready .venv-om113/.ready ## Sweeps, and those that need PostgreSQL, MariaDB, Java, Chromium, dbt, the 1.13 client or a venv
	$(PYTEST) -n 2 --dist loadgroup -m "($(NEEDS_MORE)) and not ($(SLOW))"

test-slow: .venv/.more .venv-fakesnow/.ready ## The sweeps, a year of weekly runs, and ZetaSQL's check of BigQuery's SQL
	$(PYTEST) -n 2 --dist loadgroup -m "$(SLOW)"

check: .venv/.dev ## Style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

style: .venv/.dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

docs: .venv/.dev ## Write the files that are generated from the declarations
	$(BIN)/python -m docs.reference
	$(BIN)/python -m year_profiler.report.json_result > connector/year_profiler/report/result.schema.json

bench: .venv/.dev .venv-fakesnow/.ready ## Speed and memory. Needs PostgreSQL's server programs
	$(BIN)/python -m benchmarks.speed

test-catalog: .venv/.dev .venv-fakesnow/.ready ## The catalog tests on a real server: see docs/architecture.md
	@test -n "$$OPENMETADATA_TEST_URL" || { echo "Set OPENMETADATA_TEST_URL and OPENMETADATA_TEST_ADMIN_TOKEN." >&2; exit 2; }
	$(PYTEST) tests/catalog -m "not (postgres or om113 or slow)"

test-snowflake: .venv/.dev ## The conformance suite on a real account: see docs/architecture.md
	@test -n "$$SNOWFLAKE_TEST_URL" || { echo "Set SNOWFLAKE_TEST_URL=snowflake://NAME/DATABASE." >&2; exit 2; }
	$(PYTEST) tests/engines -k account

# An old pip takes many minutes to resolve OpenMetadata's dependencies.
%/bin/python:
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet --upgrade pip
.PRECIOUS: %/bin/python

.venv/.demo .venv/.dev .venv/.more: .venv/.%: pyproject.toml setup.py | .venv/bin/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	$(BIN)/python -m compileall -q connector
	@touch $@

# fakesnow's own dependencies clash with OpenMetadata's, and it needs a newer Python than the product does.
.venv-fakesnow/.ready:
	@$(STANDIN_PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "The Snowflake stand-in needs Python 3.11 or later. Name one, as in STANDIN_PYTHON=python3.11." >&2; exit 2; }
	$(STANDIN_PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python -m pip install --quiet "fakesnow[server]==0.12.1" "snowflake-connector-python<5" numpy
	@touch $@

.venv-om113/.ready: pyproject.toml setup.py | .venv-om113/bin/python
	$(@D)/bin/python -m pip install --quiet "openmetadata-ingestion==1.13.6.3" "sqlalchemy<2.1" --editable .
	@touch $@
