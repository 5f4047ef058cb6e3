"""The soak's two libraries, and what a build without faults makes of each version of them."""

import hashlib
import itertools
import os
import shutil
import struct
import sysconfig
import tempfile
from contextlib import contextmanager
from pathlib import Path

from rig import Environment, Rig, source, write

NVIDIA = Path(sysconfig.get_path("purelib"), "nvidia")
FLAGS = ["--device-compiler", "nvrtc"]  # nvcc's library would be right too, but have other bytes
KERNEL_MARK = 0x5EED5EE0

# Each file's version is the digit in the place of its @. All start at 0.
FILES = {
    "op.cc": source(
        "10 * HEADER + @", '#include "tensorflow/core/framework/op.h"\n#include "op.h"'
    ),
    "op.h": "#define HEADER @\n",
    "kernel.cu": source(
        "HOST",
        '#include "kernel.h"\n'
        "template <class T> __global__ void fill(T *out) { *out = 0x5EED5EE@; }\n"
        "void launch(int *out, cudaStream_t stream) { fill<<<1, 1, 0, stream>>>(out); }",
    ),
    "kernel.h": "#define HOST @\n",
}
VERSIONS = {"op.cc": 4, "op.h": 3, "kernel.cu": 10, "kernel.h": 2}
LIBRARIES = {"op.cc": ("op.cc", "op.h"), "kernel.cu": ("kernel.cu", "kernel.h")}


def digest(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def tensorflow_with_cuda(folder):
    """The tiny TensorFlow as a CUDA build, beside this Python's NVRTC and CUDA headers."""
    assert (NVIDIA / "cuda_nvrtc").is_dir(), "the soak needs the extra cu12 in this Python"
    environment = Environment(folder)
    (environment.package.parent / "nvidia").symlink_to(NVIDIA)
    write(
        environment.package / "python/platform/build_info.py",
        "build_info = {'is_cuda_build': True, 'cuda_version': '12.5'}\n",
    )
    write(
        environment.package / "include/unsupported/Eigen/CXX11/Tensor",
        "namespace Eigen { struct GpuDevice { cudaStream_t stream() const { return 0; } }; }\n",
    )
    return environment


class Checkout(Rig):
    """The sources, with a cache and a daemon of their own."""

    def __init__(self, folder, environment, settings):
        super().__init__(folder, environment)
        self.env.update(settings)
        self.versions = dict.fromkeys(FILES, 0)
        for name, text in FILES.items():
            self.write(name, text.replace("@", "0"))

    def build(self, *args, **options):
        return super().build(*args, *FLAGS, **options)

    def edit(self, name, version):
        """Changes one byte in place, and leaves the file's size and mtime as they were."""
        path = self.project / name
        before = path.stat()
        with path.open("r+b", buffering=0) as file:
            os.pwrite(file.fileno(), b"%d" % version, FILES[name].index("@"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.versions[name] = version


class Project:
    """Makes checkouts for one compiler, and knows the right libraries."""

    def __init__(self, folder, environment, compiler, preload):
        self.folder, self.environment = folder, environment
        self.settings = {"CXX": compiler, "OPKILN_ARCH": "sm_90", "LD_PRELOAD": preload}
        self.warm_cache = Path(tempfile.mkdtemp(dir=folder)) / "cache"
        self.digests = {}
        with self.checkout(warm=False) as first:
            for library in LIBRARIES:
                first.build(library)
            first.settle()
            first("stop")
            shutil.copytree(first.cache, self.warm_cache)

    @contextmanager
    def checkout(self, warm=True):
        """A warm cache has the probes, opkiln's runtime and version 0, and nothing else."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        checkout = Checkout(folder, self.environment, self.settings)
        if warm:
            shutil.copytree(self.warm_cache, checkout.cache)
        try:
            yield checkout
        finally:
            checkout.close()
            shutil.rmtree(folder, ignore_errors=True)

    def clean_digest(self, library, versions):
        """Builds that version where no fault has ever been, and checks its marks."""
        if (library, versions) not in self.digests:
            with self.checkout() as clean:
                for name, version in zip(LIBRARIES[library], versions):
                    clean.edit(name, version)
                (built,) = clean.build(library, env={"OPKILN_DAEMON": "off"})
                clean.env["LD_LIBRARY_PATH"] = NVIDIA / "cuda_runtime/lib"
                shown, (own, header) = clean.load(built["path"]), versions
                if library == "op.cc":
                    assert shown == 10 * header + own
                else:
                    assert shown == header
                    assert struct.pack("<I", KERNEL_MARK + own) in Path(built["path"]).read_bytes()
                self.digests[library, versions] = digest(built["path"])
        return self.digests[library, versions]

    def is_right(self, found, library, seen):
        """Whether a digest is that of the library, with each file at a version in `seen`."""
        choices = itertools.product(*(reversed(seen[name]) for name in LIBRARIES[library]))
        return any(found == self.clean_digest(library, versions) for versions in choices)
