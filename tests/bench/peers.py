"""Building an op the usual way: nvcc and g++ under make, alone or behind a compiler cache."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import support

FLAGS_SCRIPT = Path(__file__).with_name("tensorflow_flags.py")


def spawn_time(command, env):
    """The wall time of a process, without the subprocess module's own share."""
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    words = [str(word) for word in command]
    start = time.perf_counter()
    status = os.waitpid(os.posix_spawnp(words[0], words, env, file_actions=quiet), 0)[1]
    elapsed = time.perf_counter() - start
    assert status == 0, words
    return elapsed


class Nvcc:
    def __init__(self, scratch, cores):
        self.scratch, self.cores = scratch, cores
        asked = subprocess.run(
            [sys.executable, FLAGS_SCRIPT], capture_output=True, text=True, check=True
        )
        compile_flags, self.link_flags = (line.split() for line in asked.stdout.splitlines())
        # nvcc must see its own CUDA headers, not the copy that TensorFlow bundles.
        forwarding = scratch / "forwarding/third_party/gpus/cuda"
        forwarding.mkdir(parents=True)
        (forwarding / "include").symlink_to(Path(support.NVCC).resolve().parent.parent / "include")
        self.flags = [f"-I{scratch}/forwarding", "-O2", "-w", "-DNDEBUG", "-DGOOGLE_CUDA=1"]
        self.flags += [flag.replace("--std", "-std") for flag in compile_flags]

    def command(self, source, output):
        if ".cu" not in source.suffixes:
            return ["g++", *self.flags, "-fPIC", "-c", str(source), "-o", str(output)]
        cuda = ["-arch=sm_90", "--expt-relaxed-constexpr", "-Xcompiler", "-fPIC", "-x", "cu"]
        return [support.NVCC, *self.flags, *cuda, "-c", str(source), "-o", str(output)]

    def make(self, sources):
        """Builds from nothing, and returns the library's path."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        objects = {f"{source.name}.o": source for source in sources}
        link = [support.NVCC, "-shared", "-arch=sm_90", *objects, *self.link_flags, "-o", "op.so"]
        rules = [f"op.so: {' '.join(objects)}\n\t{shlex.join(link)}\n"]
        rules += [
            f"{name}:\n\t{shlex.join(self.command(source, name))}\n"
            for name, source in objects.items()
        ]
        (folder / "Makefile").write_text("".join(rules))
        env = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
        subprocess.run(["make", "-s", f"-j{self.cores}"], cwd=folder, env=env, check=True)
        return folder / "op.so"

    def hit_time(self, tool, source):
        """The median time of a hit on the object alone; a link would come on top."""
        env = {
            **os.environ,
            "CCACHE_DIR": str(self.scratch / "ccache"),
            "SCCACHE_DIR": str(self.scratch / "sccache"),
            "SCCACHE_SERVER_UDS": str(self.scratch / "sccache.sock"),
        }
        command = [tool, *self.command(source, self.scratch / "cached.o")]
        try:
            spawn_time(command, env)
            return statistics.median(
                spawn_time(command, env) for _ in range(21 if tool == "ccache" else 3)
            )
        finally:
            if tool == "sccache":
                subprocess.run([tool, "--stop-server"], env=env, capture_output=True, check=False)
