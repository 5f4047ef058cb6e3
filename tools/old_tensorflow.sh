#!/bin/sh
# Makes an environment with a TensorFlow of the old C++ ABI, and FOLDER/ready once that is done.
# usage: old_tensorflow.sh FOLDER
set -eu
folder=$1

rm -rf "$folder"
for python in "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.[87].*/bin/python python3.8 python3.7; do
  "$python" -m venv "$folder" >/dev/null 2>&1 && break
  rm -rf "$folder"
done
if ! test -d "$folder" && command -v micromamba >/dev/null; then
  micromamba create --yes --quiet --prefix "$folder" --channel conda-forge python=3.8 pip
fi
if ! test -d "$folder"; then
  echo 'No Python 3.7 or 3.8, pyenv or micromamba: the tests on an old TensorFlow cannot run.' >&2
  test -z "${CI:-}"
  exit
fi

"$folder/bin/python" -m pip install --quiet --upgrade pip
"$folder/bin/python" -m pip install --quiet --no-compile 'tensorflow==2.4.4' 'protobuf<3.21'
touch "$folder/ready"
