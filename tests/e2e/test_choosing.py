"""A folder's libraries follow its build files, its macros and its objects."""

import json
import os

import pytest
from trees import ask, call, kernel, op, plant, returning, whole


def chosen(opkiln, folder, *args):
    """{name: library}, and everything that the command said."""
    done = opkiln("build", "--json", folder, *args)
    libraries = json.loads(done.stdout)["libraries"]
    return {library["name"]: library for library in libraries}, done.stderr


SCALED = whole("Scale") + "int base();" + returning("base() * FACTOR")
BASE = "int base() { return 6; }"
STATED = {
    "CMakeLists.txt": "project(p)\nadd_library(core STATIC lib/six.cc)\n"
    "add_library(mine MODULE src/scale.cc)\ntarget_link_libraries(mine core)\n"
    "target_compile_definitions(mine PRIVATE FACTOR=7)\n",
    "Makefile": "N = 7\nlibmine.so: src/scale.cc lib/six.cc\n"
    "\t$(CXX) -shared -DFACTOR=$(N) $^ -o $@\n",
    "make.sh": "g++ -c lib/six.cc -o six.o\n"
    "g++ -shared -D FACTOR=7 src/scale.cc six.o -o mine.so\n",
    "BUILD": 'cc_binary(name = "mine.so", srcs = ["src/scale.cc", "lib/six.cc"],\n'
    '  copts = ["-DFACTOR=7"], linkshared = 1)\n',
    "setup.py": "from setuptools import *\nsetup(ext_modules=[Extension('p.mine',\n"
    "  ['src/scale.cc', 'lib/six.cc'], define_macros=[('FACTOR', '7')])])\n",
}


@pytest.mark.parametrize("script", STATED)
def test_a_build_file_states_the_name_the_files_and_the_macros(opkiln, tmp_path, script):
    files = {
        script: STATED[script],
        "src/scale.cc": SCALED,
        "src/five.cc": BASE.replace("6", "5"),  # nearer, and not the project's choice
        "lib/six.cc": BASE,
        "attic/scale.cc": whole("Scale") + "no longer compiles",
        "attic/shift.cc": whole("Shift") + returning(3),
    }
    libraries, notes = chosen(opkiln, plant(tmp_path, files))
    assert list(libraries) == ["mine"]
    assert call(libraries["mine"]["path"]) == 42
    assert f"-D FACTOR=7, as {script} states" in notes
    assert "does not list them; --only NAME builds one): attic/scale.cc, attic/shift.cc" in notes
    assert call(chosen(opkiln, tmp_path, "--only", "shift")[0]["shift"]["path"]) == 3
    assert list(chosen(opkiln, tmp_path / "src")[0]) == ["mine"]


def test_a_library_under_an_option_is_built_as_stated_where_python_loads_it(opkiln, tmp_path):
    files = {
        "CMakeLists.txt": 'option(MORE "" OFF)\nadd_library(first MODULE a.cc)\n'
        "if(MORE)\n  add_library(further MODULE b_new.cc)\nendif()\n",
        "a.cc": whole("A"),
        "b.cc": whole("B") + "no longer compiles",
        "b_new.cc": whole("B") + returning(5),
    }
    libraries, notes = chosen(opkiln, plant(tmp_path, files))
    assert list(libraries) == ["first"]
    assert "CMakeLists.txt makes further only with MORE on" in notes
    libraries, _ = chosen(opkiln, plant(tmp_path, {"use.py": "load('further')"}))
    assert sorted(libraries) == ["first", "further"]
    assert call(libraries["further"]["path"]) == 5


def test_an_include_leads_to_sources_where_nothing_marks_the_root(opkiln, tmp_path):
    files = {
        "op/a.cc": '#include "../lib/six.h"\n' + whole("A") + returning("Six<int>().get()"),
        "lib/six.h": "template <class T> struct Six { T get(); };",
        "lib/six.cc": '#include "six.h"\ntemplate <class T> T Six<T>::get() { return 6; }\n'
        "template struct Six<int>;",
        "lib/spare.cc": "does not compile",
    }
    libraries, _ = chosen(opkiln, plant(tmp_path, files) / "op")
    assert call(libraries["a"]["path"]) == 6


def test_macros_that_a_module_passes_with_the_source(opkiln, tmp_path):
    files = {
        "ops.py": "import jit\nlibrary = jit.build('scale.cc', flags=['-DFACTOR=7'])\n",
        "scale.cc": SCALED + BASE,
    }
    libraries, notes = chosen(opkiln, plant(tmp_path, files))
    assert call(libraries["scale"]["path"]) == 42
    assert "-D FACTOR=7, as ops.py states" in notes


def test_an_op_that_python_loads_is_built_though_no_build_file_lists_it(opkiln, tmp_path):
    files = {
        "make.sh": "g++ -shared a.cc -o a.so",
        "a.cc": whole("A"),
        "more/blur.cc": whole("Blur"),
        "use.py": "tf.load_op_library('more/blur.so')",
    }
    assert sorted(chosen(opkiln, plant(tmp_path, files))[0]) == ["a", "blur"]


def test_what_only_running_a_build_file_would_tell_is_said(opkiln, tmp_path):
    files = {
        "make.sh": "g++ -shared -DTILE=$(python tile.py) a.cc -o a.so",
        "a.cc": whole("A") + "#ifndef TILE\n#define TILE 4\n#endif" + returning("TILE"),
    }
    libraries, notes = chosen(opkiln, plant(tmp_path, files))
    assert call(libraries["a"]["path"]) == 4
    assert "TILE" in notes and "`opkiln init -- bash make.sh`" in notes


def test_a_macro_that_python_passes_reaches_the_sources_beside_it(opkiln, tmp_path):
    files = {
        "tf/ops.py": "plugin = compile_plugin(find(), options=['-DFOR_TF', '-DUNUSED'])",
        "torch/ops.py": "plugin = compile_plugin(find(), options=['-DFOR_TORCH'])",
        "tf/a.cc": whole("A") + "#ifdef FOR_TORCH\n#error\n#endif" + returning("FOR_TF"),
    }
    libraries, notes = chosen(opkiln, plant(tmp_path, files))
    assert call(libraries["a"]["path"]) == 1
    assert "with -D FOR_TF, as tf/ops.py states" in notes


def test_what_macros_register_and_define_counts(opkiln, tmp_path):
    files = {
        "make.h": "#define TEXT(a, b) (#a #b)\n#define NAME(n) TEXT(My, n)\n"
        "#define MAKE(T) int half_##T(T x) { return x / 2; }\n",
        "defs/all.cc": '#include "make.h"' + op("Spare") + "REGISTER_OP(NAME(Halve));",
        "defs/other.cc": whole("Other"),
        "x/y/z.cc": '#include "make.h"\n#define REGISTER_KERNEL_BUILDER(...)\n'
        "REGISTER_KERNEL_BUILDER(Name(NAME(Halve)), K);\nint half_int(int);"
        + returning("half_int(84)"),
        "w/types.cc": '#include "make.h"\nMAKE(int)',
    }
    libraries, notes = chosen(opkiln, plant(tmp_path, files))
    assert call(libraries["all"]["path"]) == 42
    assert "chose defs/all.cc, w/types.cc, x/y/z.cc" in notes


# Only the compiler knows which branch holds, so no reading of the text finds `deep`.
HIDDEN = {
    "op/a.cc": whole("A")
    + "struct Gain { int operator()(int); };\nint deep();"
    + returning("deep() + 1"),
    "lib/pick.h": "#if __GNUC__ > 3\n#define JOIN(a, b) a##b\n#else\n#define JOIN(a, b)\n#endif\n",
    "lib/one.cc": '#include "pick.h"\nint deeper();\nint JOIN(de, ep)() { return deeper(); }',
    "lib/two.cc": "int deeper() { return 41; }",
    "lib/idle.cc": "int idle() { return 0; }",
}


def test_the_objects_say_which_further_sources_are_needed(opkiln, tmp_path):
    folder = plant(tmp_path, HIDDEN) / "op"
    libraries, notes = chosen(opkiln, folder)
    assert call(libraries["a"]["path"]) == 42
    assert "added ../lib/one.cc" in notes and "added ../lib/two.cc" in notes
    assert "idle" not in notes
    assert opkiln.build(folder, "--no-build")[0]["path"] == libraries["a"]["path"]

    (tmp_path / "lib/one.cc").write_text("")
    (tmp_path / "lib/idle.cc").write_text(HIDDEN["lib/one.cc"].replace("deeper(); }", "8; }"))
    assert call(opkiln.build(folder)[0]["path"]) == 9


def test_init_lists_what_the_objects_ask_for(opkiln, tmp_path):
    opkiln("init", plant(tmp_path, HIDDEN))
    assert call(opkiln.build(tmp_path)[0]["path"]) == 42


def test_a_library_that_the_build_file_links_is_taken_where_it_is_needed(opkiln, tmp_path):
    files = {
        "make.sh": "g++ -shared a.cc -o a.so -lnot_installed -lelf",
        "a.cc": whole("A") + 'extern "C" int elf_version(int);' + returning("elf_version(0)"),
    }
    libraries, notes = chosen(opkiln, plant(tmp_path, files))
    assert call(libraries["a"]["path"]) == 1
    assert "added -lelf" in notes


def test_a_passed_over_source_that_defines_a_missing_symbol_is_named(opkiln, tmp_path):
    files = {"a.cc": whole("A") + "int base();" + returning("base()"), "base_test.cc": BASE}
    done = opkiln("build", plant(tmp_path, files), check=False)
    assert done.returncode == 1
    assert "base_test.cc defines a name that is missing, and was passed over (tests)" in done.stderr


def test_json_lists_the_libraries_beside_those_that_fail(opkiln, tmp_path):
    files = {f"{name}.cc": whole(name) + returning("oops") for name in "ac"}
    files["b.cc"] = whole("B") + returning(2)
    done = opkiln("build", "--json", plant(tmp_path, files), check=False)
    answer = json.loads(done.stdout)
    assert done.returncode == 1 and "a.cc" in answer["error"]["message"]
    assert [call(library["path"]) for library in answer["libraries"]] == [2]
    assert [(f["name"], f["error"]["kind"]) for f in answer["failed"]] == [
        ("a", "compile"),
        ("c", "compile"),
    ]


def test_json_lists_every_op_and_one_without_a_kernel_is_reported(opkiln, tmp_path):
    text = """#include "tensorflow/core/framework/op_kernel.h"
    using namespace tensorflow;
    struct Idle : OpKernel { using OpKernel::OpKernel; void Compute(OpKernelContext *) {} };
    #define DEFINE(T) REGISTER_OP("For" #T); \\
      REGISTER_KERNEL_BUILDER(Name("For" #T).Device(DEVICE_CPU), Idle);
    TF_CALL_float(DEFINE)
    #ifdef TF_CALL_half
    constexpr char kName[] = "Bare";
    REGISTER_OP(kName);
    #else
    REGISTER_OP("Never");
    #endif
    """
    libraries, notes = chosen(opkiln, plant(tmp_path, {"a.cc": text}))
    assert libraries["a"]["ops"] == ["Forfloat", "Bare"]
    assert "register no kernel for Bare, so it cannot run" in notes
    assert "no kernel for Bare" in chosen(opkiln, tmp_path)[1]


def fill(folder, count):
    folder.mkdir(parents=True)
    (folder / "0.jpg").touch()
    for number in range(1, count):
        os.link(folder / "0.jpg", folder / f"{number}.jpg")


def test_a_dataset_hides_no_sources_and_a_search_that_stops_says_so(opkiln, tmp_path):
    plant(tmp_path, {"src/a/b/c/warp.cc": op("Warp") + kernel("Warp")})
    for number in range(4):
        fill(tmp_path / f"data/{number}", 50_001)
    (tmp_path / "data/4").mkdir()
    events = ask(opkiln, {"command": "locate", "paths": [str(tmp_path / "build/warp.so")]})
    assert events[-1]["data"]["action"] == "build"
    assert f"stopped in {tmp_path}/data/0 (after 50000 entries)" in chosen(opkiln, tmp_path)[1]
    events = ask(opkiln, {"command": "locate", "paths": [str(tmp_path / "build/zoom.so")]})
    assert any("the search for sources stopped" in event.get("text", "") for event in events)
