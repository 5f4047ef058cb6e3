"""Whatever changes a library's meaning gives a new library, and nothing else does."""

import mmap
import os
import random
import shutil
import tempfile
import time
from pathlib import Path

import pytest

from rig import source, write
from stale import SETTLING_SECONDS, archive, built_once, rewrite_unseen

TENSORFLOW = '#include "tensorflow/core/framework/op.h"'


def test_edits_that_keep_size_and_mtime(rig):
    op = rig.write("op.cc", source("10 + A + B", '#include "a.h"\n#include <b.h>'))
    near = rig.write("a.h", "#define A 100\n")
    far = write(rig.system / "b.h", "#define B 1000\n")
    time.sleep(SETTLING_SECONDS)
    built_once(rig, 1110)
    for path, old, new, value in [
        (far, "1000", "2000", 2110),
        (near, "100", "200", 2210),
        (op, "10 +", "20 +", 2220),
        (op, "20 +", "30 +", 2230),
    ]:
        rewrite_unseen(path, old, new)
        built_once(rig, value)


@pytest.mark.parametrize("step", ["compile", "after-compile", "link"])
@pytest.mark.parametrize("name", ["op.cc", "a.h", "../system/b.h"])
def test_a_save_in_the_middle_of_a_build(rig, step, name):
    rig.write("op.cc", source("A + B + 1", '#include "a.h"\n#include <b.h>'))
    rig.write("a.h", "#define A 1\n")
    write(rig.system / "b.h", "#define B 1\n")
    rig.hold(step)
    client = rig.start()
    rig.held(step)
    rewrite_unseen(rig.project / name, "1", "5")
    rig.release(step)
    assert rig.load(rig.finish(client)) in (3, 7)
    assert rig.result()[0] == 7
    rewrite_unseen(rig.project / name, "5", "1")
    assert rig.result()[0] == 3


def test_a_shadowing_header_in_the_middle_of_a_build(rig):
    rig.write("op.cc", source("B", "#include <b.h>"))
    write(rig.system / "b.h", "#define B 1\n")
    rig.hold("after-compile")
    client = rig.start()
    rig.held("after-compile")
    write(rig.early / "b.h", "#define B 2\n")
    rig.release("after-compile")
    assert rig.load(rig.finish(client)) in (1, 2)
    assert rig.result()[0] == 2


@pytest.mark.parametrize("folder", ["project", "system"])
def test_a_link_that_moves_in_the_middle_of_a_build(rig, folder):
    """The new target is an old file, so its own times do not reveal the change."""
    rig.write("op.cc", source("B", '#include "b.h"'))
    targets = [rig.write(f"b{value}.h", f"#define B {value}\n") for value in (1, 2)]
    link = rig.folder / folder / "b.h"
    link.symlink_to(targets[0])
    rig.hold("after-compile")
    client = rig.start()
    rig.held("after-compile")
    link.unlink()
    link.symlink_to(targets[1])
    rig.release("after-compile")
    assert rig.load(rig.finish(client)) in (1, 2)
    assert rig.result()[0] == 2


def test_a_folder_that_is_replaced_in_the_middle_of_a_build(rig):
    rig.write("op.cc", source("B", "#include <lib/b.h>"))
    old = write(rig.system / "lib/b.h", "#define B 1\n").parent
    new = write(rig.folder / "new/b.h", "#define B 2\n").parent
    rig.hold("after-compile")
    client = rig.start()
    rig.held("after-compile")
    shutil.rmtree(old)
    new.rename(old)
    rig.release("after-compile")
    assert rig.load(rig.finish(client)) in (1, 2)
    assert rig.result()[0] == 2


def test_a_request_after_a_save_does_not_join_the_older_build(rig):
    rig.write("op.cc", source("B", "#include <b.h>"))
    header = write(rig.system / "b.h", "#define B 1\n")
    rig.hold("after-link")
    first = rig.start()
    rig.held("after-link")
    rewrite_unseen(header, "1", "2")
    second = rig.start()
    time.sleep(0.2)
    rig.release("after-link")
    assert rig.load(rig.finish(first)) in (1, 2)
    assert rig.load(rig.finish(second)) == 2


@pytest.mark.parametrize("through", ["-I", "CPATH", "CPLUS_INCLUDE_PATH", "system"])
def test_a_header_that_shadows_another(rig, through):
    first, second = (
        (rig.early, rig.system) if through == "system" else (rig.folder / "a", rig.folder / "b")
    )
    args = ["-I", first, "-I", second] if through == "-I" else []
    env = {} if args else {through: f"{first}:{second}"}
    rig.write("op.cc", source("V", '#include "outer.h"'))
    write(second / "outer.h", "#include <deep/v.h>\n")
    write(second / "deep/v.h", "#define V 1\n")
    built_once(rig, 1, *args, env=env)
    write(first / "deep/v.h", "#define V 2\n")
    built_once(rig, 2, *args, env=env)
    rig.write("outer.h", "#define V 3\n")
    built_once(rig, 3, *args, env=env)


@pytest.mark.parametrize(
    ("name", "shadow"), [("<deep/v.h>", "early/deep/v.h"), ('"deep/v.h"', "system/lib/deep/v.h")]
)
def test_a_header_that_shadows_one_whose_name_a_macro_makes(rig, name, shadow):
    rig.write("op.cc", source("V", "#include <lib/a.h>"))
    text = "#define QUOTE(x) #x\n#define ANGLE(x) <x>\n#  include {}(deep/v.h)\n"
    write(rig.system / "lib/a.h", text.format("ANGLE" if name[0] == "<" else "QUOTE"))
    write(rig.system / "deep/v.h", "#define V 1\n#if 0\n#include <deep/v.h>\n#endif\n")
    built_once(rig, 1)
    write(rig.folder / shadow, "#define V 2\n")
    built_once(rig, 2)


@pytest.mark.parametrize(
    "question",
    [
        "#define NAME <maybe.h>\n#if __has_include(NAME)",
        '#define HAS(name) __has_include(name)\n#if 1 && \\\n  HAS("maybe.h")',
    ],
    ids=["name", "test"],
)
def test_a_header_that_appears_for_has_include_through_a_macro(rig, question):
    write(rig.system / "asker.h", f"{question}\n#define V 2\n#else\n#define V 1\n#endif\n")
    rig.write("op.cc", source("V", "#include <asker.h>"))
    built_once(rig, 1)
    write(rig.early / "maybe.h", "")
    built_once(rig, 2)


@pytest.mark.parametrize("parent", [None, "/dev/shm"], ids=["disk", "tmpfs"])
def test_an_edit_through_mmap_is_seen_once_the_files_times_change(rig, parent):
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        header = write(Path(folder, "v.h"), "#define V 1\n")
        rig.write("op.cc", source("V", "#include <v.h>"))
        time.sleep(SETTLING_SECONDS)
        built_once(rig, 1, "-I", folder)
        before = header.stat().st_ctime_ns
        with header.open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
            mapped[mapped.find(b"1")] = ord("2")
        if header.stat().st_ctime_ns == before:
            header.touch()
        built_once(rig, 2, "-I", folder)


def test_a_header_that_shadows_the_systems(rig):
    rig.write("op.cc", source("EXIT_FAILURE", "#include <cstdlib>"))
    (rig.project / "include").mkdir()
    built_once(rig, 1, "-Iinclude")
    rig.write("include/stdlib.h", "")
    rig.write("include/cstdlib", "#define EXIT_FAILURE 2\n")
    built_once(rig, 2, "-Iinclude")


def test_a_header_that_system_headers_do_not_see_gets_a_warning(rig):
    rig.write("op.cc", source("V", "#include <a.h>"))
    write(rig.system / "a.h", "#include <v.h>\n")
    write(rig.system / "v.h", "#define V 1\n")
    rig.write("include/v.h", "#define V 2\n")
    assert "and not your include/v.h" in rig("build", "op.cc", "-Iinclude").stderr


@pytest.mark.parametrize("asker", ["op.cc", "../system/asker.h"])
def test_a_header_that_appears_for_has_include(rig, asker):
    question = "#if __has_include(<maybe.h>)\n#define V 2\n#else\n#define V 1\n#endif\n"
    far = write(rig.system / "asker.h", question).parent
    rig.write("op.cc", source("V", question if asker == "op.cc" else "#include <asker.h>"))
    built_once(rig, 1)
    write(far / "maybe.h", "")
    built_once(rig, 2)
    (far / "maybe.h").unlink()
    assert rig.result()[0] == 1


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_an_edited_tensorflow_header_behind_the_precompiled_one(rig, compiler):
    rig.use_compiler(compiler)
    environment = rig.own_environment()
    rig.env["OPKILN_PYTHON"] = environment.python
    rig("warm")
    assert rig.calls("header") > 0
    rig.write("op.cc", source("kFromTensorFlow", TENSORFLOW))
    built_once(rig, 1)
    rewrite_unseen(environment.op_header, "= 1", "= 2")
    built_once(rig, 2)
    rig.settle()
    rig.write("op.cc", source("kFromTensorFlow * 10", TENSORFLOW))
    built_once(rig, 20)


def test_a_changed_cpath(rig):
    rig.write("op.cc", source("V", "#include <v.h>"))
    for value in (1, 2):
        header = write(rig.folder / f"path{value}/v.h", f"#define V {value}\n")
        built_once(rig, value, env={"CPATH": header.parent})


def test_a_changed_or_shadowed_static_library(rig):
    rig.write("op.cc", source("part()", "int part();"))
    (rig.project / "first").mkdir()
    for folder, value in [("second", 1), ("second", 2), ("first", 3)]:
        archive(rig, f"{folder}/libpart.a", value)
        built_once(rig, value, "-Lfirst", "-Lsecond", "-lpart")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_symbolic_link_that_moves(rig, compiler):
    rig.use_compiler(compiler)
    rig.write("op.cc", source("V + W", '#include "v.h"\n#include <w/w.h>'))
    for value in (1, 2):
        rig.write(f"v{value}.h", f"#define V {value}\n")
        write(rig.folder / f"w{value}/w.h", f"#define W {value * 10}\n")
    file, folder = rig.project / "v.h", rig.system / "w"
    file.symlink_to("v1.h")
    folder.symlink_to(rig.folder / "w1")
    built_once(rig, 11)
    for link, target, value in [(file, "v2.h", 12), (folder, "../w2", 22)]:
        link.unlink()
        link.symlink_to(target)
        built_once(rig, value)


def test_another_compiler_behind_the_wrapper(rig):
    rig.write("op.cc", source("V", "#ifdef __clang__\n#define V 2\n#else\n#define V 1\n#endif"))
    time.sleep(SETTLING_SECONDS)
    built_once(rig, 1)
    rig.use_compiler("clang++")
    built_once(rig, 2)


def test_tensorflow_reinstalled_in_place(rig):
    environment = rig.own_environment()
    rig.env["OPKILN_PYTHON"] = environment.python
    rig.write("op.cc", source("kFromTensorFlow", TENSORFLOW))
    time.sleep(SETTLING_SECONDS)
    built_once(rig, 1)
    environment.install_framework("int a_newer_release;")
    built_once(rig, 1)
    rig.settle()
    shutil.rmtree(environment.package)
    assert rig.error("op.cc")["kind"] == "no-tensorflow"
    shutil.copytree(rig.environment.package, environment.package)
    rewrite_unseen(environment.op_header, "= 1", "= 3")
    built_once(rig, 3)


def test_two_environments_through_one_daemon(rig):
    other = rig.own_environment()
    rewrite_unseen(other.op_header, "= 1", "= 2")
    rig.write("op.cc", source("kFromTensorFlow", TENSORFLOW))
    for _ in range(2):
        clients = [rig.start(), rig.start("--python", other.python)]
        assert [rig.load(rig.finish(client)) for client in clients] == [1, 2]
    assert rig.status()["requests"] == 4


def test_two_caches_through_one_daemon(rig):
    rig.write("op.cc", source(1))
    rig.hold("compile")
    clients = {name: rig.start(env={"OPKILN_CACHE_DIR": rig.folder / name}) for name in "ab"}
    rig.held("compile")
    rig.release("compile")
    for name, client in clients.items():
        assert rig.finish(client).startswith(f"{rig.folder / name}/")


def test_a_moved_checkout_and_an_equal_environment_hit(rig):
    rig.write("op.cc", source("V + kFromTensorFlow", f'#include "v.h"\n{TENSORFLOW}'))
    rig.write("include/v.h", "#define V 4\n")
    built_once(rig, 5, "-Iinclude")
    rig.project = rig.project.rename(rig.folder / "moved")
    assert rig.result("-Iinclude") == (5, "hit")
    assert rig.result("-Iinclude", "--python", rig.own_environment().python) == (5, "hit")


def test_random_edits_agree_with_fresh_builds(rig):
    """A build with an empty cache is the reference after each edit."""
    chance = random.Random(int(os.environ.get("OPKILN_TEST_SEED", 1 + rig.sanitized)))
    rig.use_compiler(os.environ.get("OPKILN_TEST_CXX", "g++"))
    folders = [rig.project, rig.project / "near", rig.folder / "far", rig.early, rig.system]
    rig.env["CPATH"] = folders[2]
    maybe = '#if __has_include("c.h")\n#include "c.h"\n#else\n#define C 0\n#endif\n'

    def header(name):
        text = f"#define {name.upper()} {chance.randrange(1, 4)}\n"
        if name == "a":
            text += "#include {}\n{}".format(chance.choice(['"b.h"', "<b.h>"]), maybe)
        return text

    for name in "ab":
        write(rig.system / f"{name}.h", header(name))
    rig.write("op.cc", source("A * 1000 + B * 100 + C * 10 + D", '#include "a.h"'))
    flags, served = ["-Inear", "-DD=0"], set()
    for _ in range(int(os.environ.get("OPKILN_TEST_EDITS", 8 if rig.sanitized else 24))):
        present = sorted(rig.folder.glob("[pfe]*/**/[abc].h"))
        name, action = chance.choice("abc"), chance.random()
        if action < 0.1:
            flags[1] = f"-DD={chance.randrange(2)}"
        elif action < 0.5 and present:
            chance.choice(present).unlink()
        else:
            os.utime(write(chance.choice(folders) / f"{name}.h", header(name)), (1e9, 1e9))
        value, cache = rig.result(*flags)
        assert (value, "miss") == rig.result(
            *flags, env={"OPKILN_CACHE_DIR": rig.folder / "reference"}
        )
        shutil.rmtree(rig.folder / "reference")
        served.add(cache)
    assert served == {"hit", "miss"}
