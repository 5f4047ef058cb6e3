"""Write data.tar.gz: the files that release 0.1.0 (commit 96fae47) leaves behind.

usage: python tests/e2e/release_0_1_0/write_data.py FOLDER_OF_THAT_RELEASES_PROGRAMS

    project/       two small ops, and the opkiln.ini that `opkiln init` wrote for them
    config/        a config.ini, from which that release took all its settings, and a public key
    cache/         the cache after a build of the project
    ops.archive    from `opkiln cache export`
    cuda.archive   the same for project/fill.cu, built for this Python's real TensorFlow
    remote/        a remote store in a folder, from `opkiln cache push`
    answers.json   what that release said about these files

The cache records paths, so the work is done in a fixed folder, with the system's own Python and g++
and the tests' tiny TensorFlow. Only an archive is kept of the CUDA build, whose cache holds text from
NVIDIA's headers.
"""

import json
import shutil
import sys
import tarfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
import remotes
from rig import Environment, Rig, source, write

WORK = Path("/tmp/opkiln-0.1.0")
SETTLING_SECONDS = 2.2  # a probe is recorded only once the files behind it are this old
REGISTER = '#define REGISTER_OP(name)\nREGISTER_OP("%s");\n'
PROJECT = {
    "src/scale.cc": source(
        "FACTOR + LOGGING + offset()",
        '#include "config.h"\n#include "factor.h"\nint offset();\n' + REGISTER % "Scale",
    ),
    "src/offset.cc": "int offset() { return 100; }\n",
    "src/config.h.in": "#cmakedefine01 LOGGING\n",
    "include/factor.h": "#define FACTOR 20\n",
    "more ops/shift.cc": source(7, REGISTER % "Shift"),
}
KERNEL = "__global__ void fill(float* y) { *y = 1; }\nvoid run(float* y) { fill<<<1, 1>>>(y); }\n"
CONFIG = """\
[cache]
folder = ../../cache
max_size = 20G

[remote]
url = ../../remote
trusted_keys = lab.pub
timeout = 30
"""


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mtime = int(member.mtime)
    return member


def main(programs):
    tensorflow = Environment(WORK / "venv")
    rig = Rig(WORK, tensorflow, programs)
    rig.env.update(
        PATH="/usr/bin:/bin",
        CXX="g++",
        OPKILN_PYTHON="/usr/bin/python3",
        PYTHONPATH=tensorflow.package.parent,
        OPKILN_DAEMON="off",
        OPKILN_CACHE_DIR=None,
        XDG_CONFIG_HOME=WORK / "config",
    )
    for name, text in PROJECT.items():
        rig.write(name, text)
    keys = remotes.key_pair(WORK, "lab")
    write(WORK / "config/opkiln/config.ini", CONFIG)
    shutil.copy(keys.public, WORK / "config/opkiln")
    rig("init")
    time.sleep(SETTLING_SECONDS)

    libraries = rig.build(".")
    rig("cache", "export", WORK / "ops.archive")
    rig("cache", "push", env={"OPKILN_SIGNING_KEY": keys.private})
    answers = {"values": {library["name"]: rig.load(library["path"]) for library in libraries}}
    for command in ("ls all", "stats", "verify"):
        answers[command] = json.loads(rig("cache", *command.split(), "--json").stdout)
    write(WORK / "answers.json", json.dumps(answers, indent=1))
    (index,) = WORK.glob("cache/v1/index-*.sqlite")
    index.rename(index.with_name("index-HOST.sqlite"))  # the test gives it its own host's name

    rig.write("fill.cu", KERNEL)
    real = {"OPKILN_PYTHON": sys.executable, "PYTHONPATH": None, "OPKILN_CACHE_DIR": WORK / "cuda"}
    rig.build("fill.cu", "--arch", "sm_80,compute_80", env=real)
    rig("cache", "export", WORK / "cuda.archive", env=real)

    with tarfile.open(Path(__file__).with_name("data.tar.gz"), "w:gz") as tar:
        for name in "project config cache ops.archive cuda.archive remote answers.json".split():
            tar.add(WORK / name, name, filter=anonymous)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    WORK.mkdir()
    try:
        main(Path(sys.argv[1]).resolve())
    finally:
        shutil.rmtree(WORK)
