"""What the assembler, the linker and the words of CXX read is an input, like a header."""

import shutil

import pytest
from trees import call, returning

from marks import needs_nvcc
from rig import CXX, compile_shared, source, write
from stale import archive, built_once, rewrite_unseen
from support import WITH_NVCC

EMBED = r'asm(".pushsection .rodata\nblob: %s\n.popsection"); extern "C" const char blob[];'
LINKERS = ["bfd", "gold", "lld"]


def embedding(directive):
    return source("blob[0] - '0'", EMBED % directive.replace('"', r"\""))


def copy_project(rig):
    rig.project = shutil.copytree(rig.project, rig.folder / "copy")


def use_linker(rig, linker):
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"{linker} is not installed")
    rig.env["CXX"] = f"{rig.cxx} -fuse-ld={linker}"


@pytest.mark.parametrize("linker", LINKERS)
def test_a_member_of_a_thin_archive(rig, linker):
    use_linker(rig, linker)
    rig.write("op.cc", source("part()", "int part();"))
    flags = ["-L", "thin (new)", "-lpart"]
    first = archive(rig, "thin (new)/libpart.a", 1, thin=True).read_bytes()
    built_once(rig, 1, *flags)
    assert archive(rig, "thin (new)/libpart.a", 2, thin=True).read_bytes() == first
    assert "part.o changed" in rig.error("op.cc", "--no-build", *flags)["message"]
    built_once(rig, 2, *flags)
    copy_project(rig)
    assert rig.result("--no-build", *flags) == (2, "hit")
    archive(rig, "thin (new)/libpart.a", 3, thin=True)
    built_once(rig, 3, *flags)


@pytest.mark.parametrize(
    ("linker", "name"),
    [("bfd", "{}/late/libreal.a"), ("bfd", "-lreal"), ("gold", "libreal.a"), ("lld", "-lreal")],
)
def test_an_archive_behind_a_linker_script(rig, linker, name):
    use_linker(rig, linker)
    rig.write("op.cc", source("part()", "int part();"))
    rig.write("script/libpart.a", f"/* GNU ld script */\nGROUP({name.format(rig.project)})\n")
    flags = ["-Lscript", "-Learly", "-Llate", "-lpart"]
    (rig.project / "early").mkdir()
    for value in (1, 2):
        archive(rig, "late/libreal.a", value)
        built_once(rig, value, *flags)
    if "/" not in name:
        archive(rig, "early/libreal.a", 3)
        built_once(rig, 3, *flags)


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_a_thin_archive_behind_a_link_that_moves(rig, linker):
    use_linker(rig, linker)
    rig.write("op.cc", source("part()", "int part();"))
    current = rig.project / "current"
    for value in (1, 2):
        part = rig.write(f"v{value}/o (x)/part.cc", f"int part() {{ return {value}; }}")
        (rig.project / f"v{value}/lib").mkdir()
        rig.execute(CXX, "-fPIC", "-c", "part.cc", cwd=part.parent)
        rig.execute("ar", "rcsDT", "lib/libpart.a", "o (x)/part.o", cwd=part.parent.parent)
        rig.execute("ln", "-sfn", f"v{value}/lib", current)
        built_once(rig, value, "-Lcurrent", "-lpart")


def test_a_scripts_shared_library_that_becomes_a_static_one(rig):
    rig.write("op.cc", source("part()", "int part();"))
    shared = rig.write("lib/libpart.so", "INPUT(-lreal)\n").with_name("libreal.so")
    compile_shared("int part() { return 1; }", shared)
    built_once(rig, 1, "-Llib", "-lpart")
    shared.unlink()
    archive(rig, "lib/libreal.a", 2)
    built_once(rig, 2, "-Llib", "-lpart")


@pytest.mark.parametrize("linker", LINKERS)
def test_a_failed_links_message_lacks_the_trace(rig, linker):
    use_linker(rig, linker)
    rig.write("op.cc", source("1"))
    error = rig.error("op.cc", "-lnowhere")
    with open(error["log"]) as log:
        said = error["message"] + log.read()
    assert "nowhere" in error["message"]
    assert "crti.o" not in said


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_file_that_incbin_names_absolutely(rig, compiler):
    rig.use_compiler(compiler)
    table = write(rig.folder / "far $away#/table.bin", "1")
    rig.write("op.cc", embedding(f'.incbin "{table}"'))
    built_once(rig, 1)
    rewrite_unseen(table, "1", "2")
    assert "table.bin changed" in rig.error("op.cc", "--no-build")["message"]
    built_once(rig, 2)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_file_that_incbin_names_relatively(rig, compiler):
    """The working folder comes first, as for the compiler by itself."""
    rig.use_compiler(compiler)
    rig.write("src/op.cc", embedding('.include "data/outer.s"'))
    rig.write("src/data/outer.s", '.incbin "table.bin"\n')

    def result():
        (library,) = rig.build("src/op.cc", "-Iinclude")
        return rig.load(library["path"]), library["cache"]

    for value, name in enumerate(["src/table.bin", "include/table.bin", "table.bin"]):
        rig.write(name, str(value))
        assert [result(), result()] == [(value, "miss"), (value, "hit")]
    copy_project(rig)
    assert result() == (2, "hit")
    rig.write("table.bin", "7")
    assert result() == (7, "miss")


def test_a_projects_data_serves_any_working_folder(rig):
    """The sources' folder is a link, and the data lies outside it."""
    rig.write("real/p/op.cc", embedding('.incbin "table.bin"'))
    (rig.project / "p").symlink_to("real/p")
    table = rig.write("data/table.bin", "1")

    def result(cwd):
        (library,) = rig.build(rig.project / "p/op.cc", "-I", table.parent, cwd=cwd)
        return rig.load(library["path"]), library["cache"]

    assert [result(table.parent), result(rig.project)] == [(1, "miss"), (1, "hit")]
    rig.write("table.bin", "2")
    assert result(rig.project) == (2, "miss")
    write(table, "3")
    assert result(rig.folder) == (3, "miss")


def test_incbin_with_flto_in_cxx(rig):
    table = write(rig.folder / "table.bin", "1")
    rig.env["CXX"] = f"{CXX} -flto"
    rig.write("op.cc", embedding(f'.incbin "{table}"'))
    built_once(rig, 1)
    rewrite_unseen(table, "1", "2")
    built_once(rig, 2)


def test_incbin_in_a_system_header_under_clang(rig):
    rig.use_compiler("clang++")
    table = write(rig.folder / "table.bin", "1")
    write(rig.system / "blob.h", EMBED % rf".incbin \"{table}\"" + "\n")
    rig.write("op.cc", source("blob[0] - '0'", "#include <blob.h>"))
    built_once(rig, 1)
    rewrite_unseen(table, "1", "2")
    built_once(rig, 2)


# The words of CXX, and a file that they name. Its text has the linker wrap v1 or v2.
LATER_WORDS = {
    "script": ("sh wrap.sh", "wrap.sh", f'exec {CXX} -Wl,--wrap=v{{}} "$@"\n'),
    "on PATH": ("env wrap", "bin/wrap", f'#!/bin/sh\nexec {CXX} -Wl,--wrap=v{{}} "$@"\n'),
    "response": (f"{CXX} @outer", "inner", "'-Wl,--wrap=v{}'\r\n"),
    "linker's": (f"{CXX} -Wl,@flags", "flags", "--wrap=v{}\n"),
    "in a list": (f"{CXX} -Wl,-O1,@linker-outer", "inner", "--wrap=v{}\n"),
    "included specs": (f"{CXX} -specs=outer.specs", "my.specs", "*link:\n+ --wrap=v{}\n\n"),
    "specs": (f"{CXX} -specs=my.specs", "my.specs", "*link:\n+ --wrap=v{}\n\n"),
    "tools": (f"{CXX} -B tools", "tools/ld", '#!/bin/sh\nexec ld.bfd --wrap=v{} "$@"\n'),
}
WRAPPED = source(
    "(v1 ? v1() : 0) + (v2 ? v2() : 0)",
    """extern "C" {
    __attribute__((weak)) int v1(), v2();
    int __wrap_v1() { return 1; }
    int __wrap_v2() { return 2; }
    }""",
)


@pytest.mark.parametrize("kind", LATER_WORDS)
def test_a_file_that_a_later_word_of_cxx_names(rig, kind):
    words, name, text = LATER_WORDS[kind]
    rig.env.update(CXX=words, PATH=f"{rig.project}/bin:{rig.env['PATH']}")
    rig.write("op.cc", WRAPPED)
    rig.write("outer", "-O2 @inner")
    rig.write("linker-outer", "-z now @inner")
    rig.write("outer.specs", f"%include <{rig.project}/my.specs>\n")
    for value in (1, 2):
        write(rig.project / name, text.format(value), 0o755)
        built_once(rig, value)


def test_a_word_of_cxx_that_only_the_linker_gets(rig):
    rig.write("op.cc", WRAPPED)
    for value in (1, 2):
        built_once(rig, value, env={"CXX": f"{CXX} -Wl,--wrap=v{value}"})


def test_a_header_that_shadows_another_in_the_iquote_folders_of_cxx(rig):
    rig.write("op.cc", source("V", "#include <a.h>"))
    write(rig.system / "a.h", '#include "v.h"\n')
    (rig.project / "first").mkdir()
    for value, folder in enumerate(["second", "first"]):
        rig.write(f"{folder}/v.h", f"#define V {value}\n")
        built_once(rig, value, env={"CXX": f"{rig.cxx} -iquote first -iquote second"})


def test_a_relative_folder_in_cxx_is_the_callers(rig):
    rig.write("op.cc", source("V", "#include <v.h>"))
    write(rig.system / "v.h", "#define V 1\n")
    rig.write("mine/v.h", "#define V 2\n")
    built_once(rig, 2, env={"CXX": f"{rig.cxx} -Imine"})


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("name", ["a\\b\\", "a\nb \\ $c#\td"], ids=["backslash", "line break"])
def test_a_cache_path_that_dependency_files_garble(rig, compiler, name):
    rig.use_compiler(compiler)
    rig.env["OPKILN_CACHE_DIR"] = rig.folder / name
    head = '#include "tensorflow/core/framework/op.h"\n#include <v.h>'
    rig.write("op.cc", source("V + kFromTensorFlow", head))
    for value in (1, 2):
        write(rig.system / "v.h", f"#define V {value}\n")
        built_once(rig, value + 1)


@pytest.mark.parametrize("route", ["nvrtc", pytest.param("nvcc", marks=needs_nvcc)])
def test_a_cuda_file_on_either_route(opkiln, tmp_path, route):
    kernel = "__global__ void k(int *p) { *p = 1; }\n"
    write(tmp_path / "op.cu", kernel + EMBED % r".incbin \"table.bin\"" + returning("blob[0]"))
    env = WITH_NVCC if route == "nvcc" else {}
    for text in "12":
        write(tmp_path / "table.bin", text)
        [library] = opkiln.build(tmp_path / "op.cu", "--device-compiler", route, env=env)
        assert call(library["path"]) == ord(text)


@needs_nvcc
def test_nvcc_gets_every_word_of_cxx_and_any_cache_path(opkiln, tmp_path):
    cache = tmp_path / 'a,b $(false) "c\nd'
    env = {**WITH_NVCC, "CXX": f"{CXX} -DFROM_CXX=6", "OPKILN_CACHE_DIR": cache}
    path = write(tmp_path / "op.cu", "__global__ void k() {}" + returning("FROM_CXX"))
    [library] = opkiln.build(path, "--device-compiler", "nvcc", env=env)
    assert call(library["path"]) == 6
