"""Marks that skip a test where the machine lacks what it needs."""

import os
import shutil

import pytest

from support import DATA_HOME, EARLY_XLA_PYTHON, MATCHING_NVCC, NVCC, OLD_PYTHON, ORACLES

needs_nvcc = pytest.mark.skipif(not NVCC, reason="nvcc is not installed")
needs_old = pytest.mark.skipif(not OLD_PYTHON, reason="OPKILN_TEST_OLD_PYTHON is not set")
needs_early_xla = pytest.mark.skipif(
    not EARLY_XLA_PYTHON, reason="OPKILN_TEST_EARLY_XLA_PYTHON is not set"
)
needs_matching_nvcc = pytest.mark.skipif(
    not MATCHING_NVCC, reason="OPKILN_TEST_NVCC does not name an nvcc of NVRTC's own release"
)
needs_oracles = pytest.mark.skipif(
    not (ORACLES / "ready").exists(), reason="tools/oracles.sh has not filled build/oracles"
)
needs_clang = pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")
needs_protoc = pytest.mark.skipif(
    not DATA_HOME or not os.path.isdir(DATA_HOME),
    reason="tools/install_protoc.sh has not filled OPKILN_TEST_DATA_HOME",
)

COMPILERS = ["g++", pytest.param("clang++", marks=needs_clang)]
