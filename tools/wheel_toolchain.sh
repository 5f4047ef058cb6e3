#!/bin/sh
# Installs all that builds the wheel into FOLDER/env: a compiler whose sysroot has glibc 2.28, the
# libraries to bundle, and a Python. FOLDER/packages keeps the packages, which hold the licences.
# usage: wheel_toolchain.sh FOLDER
set -eu
folder=$1

if ! command -v micromamba >/dev/null; then
  cat >&2 <<END
error: \`make wheel\` needs micromamba, to install a compiler and libraries for glibc 2.28.
fix: Put micromamba on PATH. It is one file, and needs no root; with conda:
  conda create --prefix ~/micromamba --channel conda-forge micromamba
  PATH=\$PATH:~/micromamba/bin make wheel
END
  exit 1
fi

platform=linux-$(uname -m | sed 's/x86_64/64/')
rm -rf "$folder/env" "$folder/build"
# With ICU, SQLite would bring 40 MB more, and need a newer libstdc++ than RHEL 8 has.
CONDA_OVERRIDE_GLIBC=2.28 CONDA_PKGS_DIRS=$folder/packages \
  micromamba create --yes --quiet --no-rc --prefix "$folder/env" --override-channels \
  --channel conda-forge "sysroot_$platform=2.28" "gcc_impl_$platform=14" pkg-config python=3.13 pip \
  glib jansson libuv 'libsqlite<3.51' openssl elfutils libcurl zlib
"$folder/env/bin/python" -I -m pip install --quiet --root-user-action=ignore \
  auditwheel meson-python ninja patchelf wheel
touch "$folder/ready"
