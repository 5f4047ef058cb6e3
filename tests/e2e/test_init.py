"""`opkiln init`: the file that it writes builds what the folder, or its own build, built."""

from __future__ import annotations

from pathlib import Path

import pytest
from trees import plant, whole

from rig import Rig, source

MARK = '#include "tensorflow/core/framework/op.h"\n'


def test_the_repositorys_root_stays_an_include_folder(rig: Rig) -> None:
    files = {
        "pkg/ops/a.cc": source("N + M", MARK + '#include "pkg/n.h"\n#include <m.h>') + whole("A"),
        "pkg/ops/inc/m.h": '#include "config.h"\n#define M (2 + LOUD)',
        "pkg/ops/inc/config.h.in": "#cmakedefine01 LOUD\n",
        "pkg/n.h": "#define N 40",
    }
    plant(rig.project, files)
    (before,) = rig.build("pkg/ops")
    rig("init", "pkg/ops")
    (after,) = rig.build("pkg/ops")
    assert (after["cache"], after["path"], rig.load(after["path"])) == ("hit", before["path"], 42)


def test_a_build_is_recorded_with_each_files_flags(rig: Rig) -> None:
    files = {
        "src/op.cc": source("N + sizeof TEXT + helper() + blob()", MARK + "int helper(), blob();"),
        "src/helper.cc": "#include <h.h>\nint helper() { return H * FAST + CHAR_BIT; }",
        "my inc/h.h": "#define H 100",
        "fast.h": "#ifdef __FAST_MATH__\n#define FAST 1\n#endif",
        "blob.cc": "int blob() { return 0; }",
        "build.sh": r"""
            g++ -c -fPIC src/op.cc -DN=1 "-DTEXT=\"it's\"" -o one.o -std=c++11
            g++ -c -fPIC src/op.cc -DN=2 '-DTEXT="a b"' -o two.o
            g++ -c -fPIC src/helper.cc -I'my inc' -include fast.h -include climits -ffast-math
            ar rc libhelper.a helper.o
            g++ -shared one.o two.o blob.o -L. -lhelper -o both.so
            cp src/op.cc check.cc
            g++ -shared check.cc -DN=0 -DTEXT=0 helper.o blob.o -o check.so
            rm check.cc one.o two.o helper.o libhelper.a
        """,
    }
    plant(rig.project, files)
    rig.execute("g++", "-fPIC", "-c", "blob.cc")
    notes = rig("init", "--", "sh", "-e", "build.sh").stderr
    assert "not recorded for both: -std=c++11" in notes
    assert "not recorded: check.so, since the build removed" in notes
    assert "both links blob.o as it is" in notes
    (library,) = rig.build("--only", "both")
    assert (library["cache"], rig.load(library["path"])) == ("hit", 114114)
    assert (rig.project / "both.so").read_bytes() == Path(library["path"]).read_bytes()


@pytest.mark.parametrize(
    ("command", "cause"),
    [(["true"], "linked no op library"), (["false"], "status 1"), ([], "init takes")],
)
def test_nothing_is_written_without_a_library(rig: Rig, command: list[str], cause: str) -> None:
    done = rig("init", "--", *command, check=False)
    assert done.returncode and cause in done.stderr
    assert not (rig.project / "opkiln.ini").exists()


def test_an_existing_file_is_noticed_before_the_build(rig: Rig) -> None:
    rig.write("opkiln.ini", "")
    assert "already exists" in rig("init", "--", "touch", "ran", check=False).stderr
    assert not (rig.project / "ran").exists()
