"""Compile shift.cu by calling nvcc, name the library after its preprocessed text, and run it."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

import tensorflow as tf

nvcc = f"nvcc --disable-warnings --include-path '{tf.sysconfig.get_include()}' shift.cu"
with tempfile.TemporaryDirectory() as scratch:
    keep = f"--keep --keep-dir {scratch}"
    subprocess.check_call(f"{nvcc} --preprocess -o {scratch}/text.cu {keep}", shell=True)
    name = f"./shift_{hashlib.md5(Path(scratch, 'text.cu').read_bytes()).hexdigest()}.so"
    flags = "--compiler-options '-fPIC -D_GLIBCXX_USE_CXX11_ABI=0' --gpu-architecture=sm_75"
    subprocess.check_call(f"{nvcc} {flags} --shared -o {scratch}/made.so {keep}", shell=True)
    shutil.copyfile(f"{scratch}/made.so", name)
print(float(tf.load_op_library(name).shift(1.0)))
