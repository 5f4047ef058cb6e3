"""Marks that skip a test where the machine lacks what it needs."""

import shutil

import pytest

from support import MATCHING_NVCC, NVCC, OLD_PYTHON

needs_nvcc = pytest.mark.skipif(not NVCC, reason="nvcc is not installed")
needs_old = pytest.mark.skipif(not OLD_PYTHON, reason="OPKILN_TEST_OLD_PYTHON is not set")
needs_matching_nvcc = pytest.mark.skipif(
    not MATCHING_NVCC, reason="OPKILN_TEST_NVCC does not name an nvcc of NVRTC's own release"
)
needs_clang = pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")

COMPILERS = ["g++", pytest.param("clang++", marks=needs_clang)]
