"""opkiln.ini, as people write and save it."""

import json

import pytest
from trees import call, plant, returning, whole

FILES = {
    "src/a.cc": "#include <n.h>\nint b();" + returning("N + TILE + b()"),
    "src/broken_test.cc": "#error excluded",
    "mes opérations/b.cc": "int b() { return 100; }",
    "inc/n.h": "#define N 20",
}
CLEAN = """[opkiln]
format = 1

# Réglages
[warp]
sources =
    src/*.cc
    "mes opérations/b.cc"
exclude = src/*_test.cc
include_dirs = inc
defines = TILE=3
fast_math = false
"""
SAVED = {
    "clean": CLEAN.encode(),
    "windows": CLEAN.replace("\n", "\r\n").replace("/", "\\").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "latin-1": CLEAN.encode("latin-1"),
    "utf-16": CLEAN.encode("utf-16"),
    "decomposed accents": CLEAN.replace("é", "e\u0301").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "one line a list": CLEAN.replace("=\n    src/*.cc\n   ", "= src/*.cc,").encode(),
    "comments": CLEAN.replace("=3", "=3  # was 4").replace("false", "No ; not yet").encode(),
    "indented": "".join("\t" + line for line in CLEAN.splitlines(True)).encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_same_library_however_it_is_saved(opkiln, tmp_path, form):
    (library,) = opkiln.build(plant(tmp_path, {**FILES, "opkiln.ini": SAVED[form]}))
    assert (library["name"], call(library["path"])) == ("warp", 123)


@pytest.mark.parametrize(
    "old, new, line, cause",
    [
        ("format = 1", "format = 2\nlater = 1", 2, 'unknown format "2"'),
        ("format = 1", "remote = /elsewhere", 2, "unknown key remote"),
        ("fast_math = false", "cxx = ./evil", 12, "unknown key cxx"),
        ("fast_math = false", "fast_math = maybe", 12, 'cannot be "maybe"'),
        ("fast_math = false", "defines = X", 12, "already on line 11"),
        ("fast_math = false", "libraries = -fplugin=x", 12, "not the name of a library"),
        ("TILE=3", "-DTILE=3", 11, "not a macro definition"),
        ("TILE=3", "TILE = 3", 11, "not a macro definition"),
        ("TILE=3", "TILE=3 ; OTHER", 11, "could start a comment"),
        ("= inc", "= gone", 10, '"gone" matches no folder'),
        ('"mes opérations/b.cc"', "mes opérations/b.cc", 6, '"mes" matches no source'),
        ('b.cc"', "b.cc", 6, "quote in sources is open"),
        ("[warp]", "[warp", 5, "not a section"),
        ("[warp]", "[empty]\n[warp]", 5, "[empty] has no sources"),
        ("[opkiln]\n", "", 1, "outside any section"),
        ("false\n", "false\n[header c.h]\n", 13, "cannot read the template c.h.in"),
        ("false\n", "false\n[header c.h]\ntemplate = inc/n.h\nTYPO = 1", 15, "no variable TYPO"),
    ],
)
def test_a_mistake_is_shown_with_its_line(opkiln, tmp_path, old, new, line, cause):
    plant(tmp_path, {**FILES, "opkiln.ini": CLEAN.replace(old, new)})
    done = opkiln("build", "--json", tmp_path, check=False)
    error = json.loads(done.stdout)["error"]
    assert done.returncode == 1 and error["fix"]
    assert f"opkiln.ini:{line}: " in error["message"] and cause in error["message"]


def test_openmp_only_when_asked(opkiln, tmp_path):
    source = "#ifndef _OPENMP\n#define _OPENMP 0\n#endif" + returning("_OPENMP > 0")
    ini = "[plain]\nsources = a.cc\n[threads]\nsources = a.cc\nopenmp = yes\n"
    libraries = opkiln.build(plant(tmp_path, {"a.cc": source, "opkiln.ini": ini}))
    assert {each["name"]: call(each["path"]) for each in libraries} == {"plain": 0, "threads": 1}


def test_a_subfolder_keeps_its_own_settings(opkiln, tmp_path):
    files = {
        "a.cc": whole("A") + returning(1),
        "sub/b.cc": whole("B") + returning("N"),
        "sub/opkiln.ini": "[mine]\nsources = b.cc\ndefines = N=2",
    }
    libraries = opkiln.build(plant(tmp_path, files))
    assert {each["name"]: call(each["path"]) for each in libraries} == {"a": 1, "mine": 2}
