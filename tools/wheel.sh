#!/bin/sh
# Builds the manylinux_2_28 wheel of the working folder, with what wheel_toolchain.sh put in FOLDER.
# usage: wheel.sh FOLDER OUTPUT_FOLDER
set -eu
folder=$1 output=$2

# Nothing of the build machine's may reach the wheel, and a cluster's modules set many of these.
unset CPATH C_INCLUDE_PATH CPPFLAGS LDFLAGS LIBRARY_PATH LD_LIBRARY_PATH LD_RUN_PATH \
  PKG_CONFIG_PATH PYTHONHOME PYTHONPATH
export PATH="$folder/env/bin:$PATH" PYTHONNOUSERSITE=1
export PKG_CONFIG="$folder/env/bin/pkg-config.bin" # its wrapper adds the machine's own folders
export PKG_CONFIG_LIBDIR="$folder/env/lib/pkgconfig:$folder/env/share/pkgconfig"
tools=$(uname -m)-conda-linux-gnu
export CC="$tools-gcc" AR="$tools-ar"
# The sysroot's headers are older than this system call, which the programs try before a slower way.
export CFLAGS=-DSYS_close_range=436

rm -rf "$folder/wheel" "$output"/opkiln-*.whl
python -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir "$folder/wheel" \
  --config-settings=build-dir="$folder/build" .
python "$(dirname "$0")/bundle_wheel.py" "$folder"/wheel/*.whl "$folder/env" "$output"
