#!/bin/sh
# Makes the references for --tf1 and --py2: FOLDER/tf1 with TensorFlow 1.15 and the libraries of its
# time, and FOLDER/py2 with Python 2.7. FOLDER/py3 has the newest Python, with no TensorFlow,
# and FOLDER/xla the oldest TensorFlow on which ops run under XLA.
# usage: oracles.sh FOLDER
set -eu
folder=$1

if ! command -v micromamba >/dev/null; then
  echo 'No micromamba: the tests against TensorFlow 1.15, 2.18 and Python 2.7 cannot run.' >&2
  test -z "${CI:-}"
  exit
fi

create() {
  micromamba create --yes --quiet --prefix "$folder/$1" --channel conda-forge "python=$2" pip
  python=$folder/$1/bin/python
  shift 2
  "$python" -W ignore -m pip install --quiet --no-compile "$@"
}

rm -rf "$folder"
create tf1 3.7 'tensorflow-gpu==1.15.5' 'protobuf<3.21' 'scipy==1.2.3' 'pillow==6.2.2'
create py2 2.7 'numpy==1.16.6'
create py3 3.13 fissix numpy zombie-imp
create xla 3.11 'tensorflow-cpu==2.18.1' nvidia-cuda-runtime-cu12 nvidia-cuda-nvcc-cu12 \
  nvidia-cuda-cccl-cu12
touch "$folder/ready"
