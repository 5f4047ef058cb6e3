#!/bin/sh
# Installs the protoc for a Python's TensorFlow below DATA_HOME, by the command that opkiln prints.
# usage: install_protoc.sh DATA_HOME PYTHON
set -eu
export XDG_DATA_HOME="$1" OPKILN_DAEMON=off
python=$2

# A cache of its own, since a cached result of protoc's would hide that there is none.
OPKILN_CACHE_DIR=$(mktemp -d)
export OPKILN_CACHE_DIR
trap 'rm -rf "$OPKILN_CACHE_DIR"' EXIT
generate() {
  opkiln build --cpu --print-commands --python "$python" \
    "$(dirname "$0")"/../tests/projects/generated_proto_header/*.proto >/dev/null
}

message=$(generate 2>&1) && exit
command=$(printf '%s\n' "$message" | sed -n 's/^fix: .*, or install one: //p')
if test -z "$command"; then
  printf '%s\nThe tests of .proto files cannot run.\n' "$message" >&2
  test -z "${CI:-}"
  exit
fi
eval "$command --quiet"
generate
