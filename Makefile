# On Debian or Ubuntu, each target installs what it needs: system packages with apt, the rest under
# build/.
#
#   make demo     build the example ops and compare their results with NumPy
#   make test     unit tests, also with sanitizers; a short fuzz run; end-to-end tests
#   make lint     clang-format, clang-tidy, ruff and mypy
#   make bench    time opkiln and nvcc on the same sources
#   make matrix   build and check the test ops with several TensorFlow releases
#   make generate compare 10,000 generated programs with nvcc; set OPKILN_TEST_NVCC (see .ci/run)
#   make soak     build under 10,000 seeded kills and faults
#   make wheel    a self-contained manylinux_2_28 wheel in dist/; needs micromamba, and no root
#
# PYTHON selects the interpreter. ARGS is passed to pytest, or to the bench, matrix, generate or
# soak script.

PYTHON ?= python3
FUZZ_RUNS ?= 20000
CORES := $(shell nproc)
MAKEFLAGS += --jobs=3 --no-print-directory
unexport PYTHONDONTWRITEBYTECODE  # or each import of TensorFlow would compile it again
unexport MAKEFLAGS  # or ninja would try to join make's job server

VENV := $(CURDIR)/build/venv
OLD := $(CURDIR)/build/old-venv
export PATH := $(VENV)/bin:$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK := 1
PIP := $(VENV)/bin/python -m pip --quiet
TENSORFLOW := $(if $(shell nvidia-smi -L 2>/dev/null | grep '^GPU '),tensorflow[and-cuda],tensorflow)
LOCAL_WHEEL = $$(echo build/wheel/opkiln-*.whl)
# Without micromamba the wheel's tests are skipped, except in CI.
TESTED_WHEEL := $(if $(CI)$(shell command -v micromamba),wheel)

# Cases, probes and projects are model-written inputs, and their spelling is part of what they test.
SOURCES = $(shell find base cache client daemon ops tests -path tests/cases -prune -o \
  -path tests/probes -prune -o -path tests/projects -prune -o \
  -path 'tests/fuzz/*/*' -prune -o -type f \( $(1) \) -print | sort)

.PHONY: demo test lint bench matrix generate soak wheel clean
.PHONY: instrumented compiled installed old-installed tf1-installed protoc unit sanitized fuzz warm format tidy python-lint

demo: installed
	@echo '== A first build, through the daemon'
	opkiln build ops/examples/bias_act/bias_act.cu
	@echo '== Both examples against NumPy'
	TF_CPP_MIN_LOG_LEVEL=2 python ops/examples/check.py
	@echo '== The same build again, from the cache'
	opkiln build --json ops/examples/bias_act/bias_act.cu

test: unit sanitized fuzz warm old-installed protoc $(TESTED_WHEEL) tf1-installed build/oracles/ready
	OPKILN_CACHE_DIR='$(CURDIR)/build/test-cache' \
	OPKILN_TEST_SANITIZED_BIN='$(CURDIR)/build/sanitized' \
	OPKILN_TEST_OLD_PYTHON="$$(test ! -e '$(OLD)/ready' || echo '$(OLD)/bin/python')" \
	OPKILN_TEST_DATA_HOME='$(CURDIR)/build/data' \
	OPKILN_TEST_WHEEL="$(if $(TESTED_WHEEL),$$(echo '$(CURDIR)'/dist/opkiln-*.whl))" \
	python -m pytest --numprocesses=$$(($(CORES) < 3 ? $(CORES) + 1 : 4)) --dist=loadfile \
	  --no-loadscope-reorder --durations=10 $(ARGS)

lint: format tidy python-lint

bench: installed
	tools/system_packages.sh ccache
	python tests/bench/compile.py $(ARGS)

matrix: installed
	python tests/matrix.py $(ARGS)

generate: installed
	python tests/generate.py --cases 10000 $(ARGS)

soak: installed
	python tests/soak.py $(ARGS)

wheel: build/manylinux/ready
	tools/wheel.sh '$(CURDIR)/build/manylinux' dist

clean:
	rm -rf build dist

# Set-up

build/system: tools/system_packages.sh
	tools/system_packages.sh
	mkdir -p build && touch $@

build/venv/tools: tools/requirements.txt | build/system
	test -x '$(VENV)/bin/pip' || $(PYTHON) -m venv '$(VENV)'
	$(PIP) install --upgrade pip
	$(PIP) install --requirement $<
	touch $@

build/venv/tensorflow: | build/venv/tools
	$(PIP) install --no-compile '$(TENSORFLOW)'
	touch $@

build/old-venv/ready: tools/old_tensorflow.sh | build/system
	tools/old_tensorflow.sh '$(OLD)'

build/oracles/ready: tools/oracles.sh
	tools/oracles.sh '$(CURDIR)/build/oracles'

build/manylinux/ready: tools/wheel_toolchain.sh
	tools/wheel_toolchain.sh '$(CURDIR)/build/manylinux'

compiled: build/venv/tools
	rm -rf build/wheel
	$(PIP) wheel --no-build-isolation --no-deps --wheel-dir build/wheel \
	  --config-settings=build-dir=build/plain --config-settings=setup-args=-Dtests=true .

installed: compiled build/venv/tensorflow
	$(PIP) install --force-reinstall --no-deps $(LOCAL_WHEEL)
	$(PIP) install "$(LOCAL_WHEEL)[cu12]"

tf1-installed: installed
	$(PIP) install "$(LOCAL_WHEEL)[tf1]"

old-installed: compiled build/old-venv/ready
	if test -e '$(OLD)/ready'; then \
	  '$(OLD)/bin/pip' install --quiet --force-reinstall --no-deps $(LOCAL_WHEEL) && \
	  '$(OLD)/bin/pip' install --quiet "$(LOCAL_WHEEL)[cu11]"; fi

protoc: installed old-installed
	tools/install_protoc.sh '$(CURDIR)/build/data' '$(VENV)/bin/python'
	test ! -e '$(OLD)/ready' || tools/install_protoc.sh '$(CURDIR)/build/data' '$(OLD)/bin/python'

# Tests

warm: installed
	rm -rf build/test-cache
	OPKILN_CACHE_DIR='$(CURDIR)/build/test-cache' OPKILN_DAEMON=off opkiln warm

unit: compiled
	meson test -C build/plain --print-errorlogs --timeout-multiplier 4

build/sanitized/build.ninja: | build/venv/tools
	meson setup build/sanitized -Dwerror=true -Doptimization=1 -Db_sanitize=address,undefined \
	  -Dc_args=-fno-sanitize-recover=all

sanitized: build/sanitized/build.ninja
	ninja -C build/sanitized --quiet
	G_SLICE=always-malloc meson test -C build/sanitized --print-errorlogs --timeout-multiplier 8

build/fuzz/build.ninja: | build/venv/tools
	CC=clang meson setup build/fuzz -Dfuzz=true -Dwerror=true -Doptimization=1 -Db_lundef=false \
	  -Db_sanitize=address,undefined -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'

instrumented: build/fuzz/build.ninja
	meson setup --reconfigure build/fuzz >/dev/null
	ninja -C build/fuzz --quiet all fuzzers

fuzz: instrumented
	tools/run_fuzzers.sh build/fuzz $(FUZZ_RUNS)

# Linters

format: build/system
	clang-format --dry-run --Werror $(call SOURCES,-name '*.[ch]' -o -name '*.cc' -o -name '*.cu')

tidy: instrumented
	@printf '%s\n' $(call SOURCES,-name '*.c') | \
	  nice xargs -P $(CORES) -n 4 clang-tidy -p build/fuzz --quiet

python-lint: build/venv/tools
	ruff check
	ruff format --check
	mypy
