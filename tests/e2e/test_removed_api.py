"""What TensorFlow removed or does not ship: each is bridged with its old meaning, or is named."""

from pathlib import Path

from rig import source, write
from support import RUN_CASE

FOLDER = Path(__file__).parent / "removed_api"


def test_removed_apis_give_their_old_values(opkiln) -> None:
    [library] = opkiln.build(FOLDER / "removed_api.cc")
    done = opkiln.execute(opkiln.python, RUN_CASE, FOLDER, library["path"])
    assert done.stdout.split() == ["right"], done.stderr
    assert "opkiln: ThenBlasScal failed" in done.stderr


def test_include_folders_reach_tensorflows_own_includes(rig) -> None:
    environment = rig.own_environment()
    write(environment.op_header.with_name("needy.h"), '#include "outside/number.h"\n')
    write(environment.package / "include/external/extra/extra.h", "#define EXTRA 10\n")
    head = '#include "tensorflow/core/framework/needy.h"\n#include <extra.h>\n'
    rig.write("op.cc", source("NUMBER + EXTRA", head))
    flags = ["--python", environment.python, "-I", environment.package / "include/external/extra"]
    for folder, number in [("a", 1), ("b", 2), ("a", 3)]:
        rig.write(f"{folder}/outside/number.h", f"#define NUMBER {number}\n")
        assert rig.result(*flags, "-I", folder) == (10 + number, "miss")
    assert rig.result(*flags, "-I", "b") == (12, "hit")
