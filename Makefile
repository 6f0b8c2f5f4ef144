# Every target installs what it needs, under $(CACHE), before it runs.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/thetis
BUILD_DIR ?= build/release
JOBS ?= $(shell nproc)
SERVE_FLAGS ?= --data-dir data
BENCH_FLAGS ?=
# What `make lint` checks.
FILES ?= $(shell find src bench tests tools -name '*.cc' -o -name '*.h' -o -name '*.py')

# An environment's folder is named for its file's contents, so a change installs a new one.
environment = $(1)-$(shell cat $(2) | sha256sum | cut -c1-12)
BUILD_ENV := $(call environment,$(CACHE)/build,environment.yml tools/duckdb-source.txt)
TEST_ENV := $(call environment,$(CACHE)/test,tests/environment.yml)
# For root, PostgreSQL runs as another user, who cannot read root's home folder.
BENCH_HOME ?= $(if $(filter 0,$(shell id -u)),/var/cache/thetis,$(CACHE))
BENCH_ENV := $(call environment,$(BENCH_HOME)/bench,bench/environment.yml)
CLIENTS_ENV := $(call environment,$(CACHE)/clients,bench/clients.yml)

export PATH := $(BUILD_ENV)/bin:$(PATH)
export THETIS_BUILD_ENV := $(BUILD_ENV)
export THETIS_TEST_ENV := $(TEST_ENV)
export THETIS_CLIENTS_ENV := $(CLIENTS_ENV)
export THETIS_BIN := $(abspath $(BUILD_DIR))/bin/thetis
export CCACHE_DIR := $(CACHE)/ccache
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := true
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime

.PHONY: run build test lint bench configure configure-tests env clean

run: build
	$(THETIS_BIN) serve $(SERVE_FLAGS)

build: configure
	cmake --build $(BUILD_DIR) -j $(JOBS) --target thetis

# CMake remembers the paths of the compiler and the libraries, so a new environment starts afresh.
configure: $(BUILD_ENV)/.installed
	@test -f $(BUILD_DIR)/build.ninja && grep -qsF '$(BUILD_ENV)' $(BUILD_DIR)/CMakeCache.txt \
	  || cmake --fresh --preset release -B $(BUILD_DIR)

configure-tests: configure $(TEST_ENV)/.installed
	cmake --preset release -B $(BUILD_DIR) -DTHETIS_TESTS=ON -UGTest_DIR

test: configure-tests
	cmake --build $(BUILD_DIR) -j $(JOBS)
	ctest --test-dir $(BUILD_DIR) -j $(JOBS) --output-on-failure
	PATH="$(TEST_ENV)/bin:$$PATH" python -m pytest tests

lint: configure-tests $(CLIENTS_ENV)/.installed
	@PATH="$(TEST_ENV)/bin:$$PATH" python tools/lint.py \
	  --build-dir $(BUILD_DIR) --cache $(CACHE)/lint --jobs $(JOBS) $(strip $(FILES))

bench: configure $(BENCH_ENV)/.installed $(CLIENTS_ENV)/.installed
	cmake --build $(BUILD_DIR) -j $(JOBS) --target thetis bench_programs
	@$(BENCH_ENV)/bin/python -m bench --cache $(CACHE)/bench-data $(BENCH_FLAGS)

# `eval "$$(make -s env)"` puts the compiler and the test tools in the calling shell.
env: $(BUILD_ENV)/.installed $(TEST_ENV)/.installed
	@echo 'export PATH="$(BUILD_ENV)/bin:$(TEST_ENV)/bin:$$PATH"'
	@env | grep -E '^(THETIS_.*_ENV|CCACHE_)' | sed 's/^/export /'

clean:
	rm -rf build

$(BUILD_ENV)/.installed:
	tools/create-environment $(BUILD_ENV) environment.yml
	$(BUILD_ENV)/bin/python tools/fetch_duckdb_headers.py tools/duckdb-source.txt $(BUILD_ENV)/include/duckdb-source
	touch $@

$(TEST_ENV)/.installed:
	tools/create-environment $(TEST_ENV) tests/environment.yml
	touch $@

$(BENCH_ENV)/.installed:
	tools/create-environment $(BENCH_ENV) bench/environment.yml
	touch $@

$(CLIENTS_ENV)/.installed:
	tools/create-environment $(CLIENTS_ENV) bench/clients.yml
	touch $@
