#!/bin/sh
# Runs each fuzzer from its seeds. The random seed is fixed, so a failure can be repeated.
# usage: run_fuzzers.sh BUILD_FOLDER RUNS [SECONDS_EACH]
set -eu
build=$1 runs=$2 seconds=${3:-10}

for source in tests/fuzz/*_fuzz.c; do
  name=$(basename "$source" _fuzz.c)
  work=$build/corpus/$name
  rm -rf "$work"
  mkdir -p "$work"
  test ! -d "tests/fuzz/$name" || cp -R "tests/fuzz/$name/." "$work"
  if ! G_SLICE=always-malloc "$build/tests/fuzz/${name}_fuzz" -seed=1 -runs="$runs" -timeout=30 \
    -max_total_time="$seconds" -artifact_prefix="$work-" "$work" >"$work.log" 2>&1; then
    tail -n 80 "$work.log"
    exit 1
  fi
  echo "fuzz $name: $(tail -n 1 "$work.log")"
done
