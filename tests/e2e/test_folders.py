"""Which libraries opkiln finds among named files and in folders."""

import configparser
import json
import os
import shlex

import pytest
from trees import call, kernel, op, plant, returning, whole

LAUNCH = "void launch(float* out, int n);\nvoid use() { launch(0, 1); }\n"
LAUNCHER = "__global__ void k() {}\nvoid launch(float* p, int count) { k<<<1, 1>>>(); }\n"
FUNCTOR = "template <class D, class T> struct Fill { void operator()(T* out); };\n"


def found(opkiln, folder):
    """{library: its sources} as `opkiln init` writes them, and the notes."""
    notes = opkiln("init", folder).stderr
    ini = configparser.ConfigParser()
    ini.read(folder / "opkiln.ini", encoding="utf-8")
    sections = [name for name in ini if "sources" in ini[name]]
    return {name: shlex.split(ini[name]["sources"]) for name in sections}, notes


LAYOUTS = {
    "pairs by name, where macros hide the definitions": (
        {
            **{f"{n}.cc": whole(n) for n in ("a", "b", "d")},
            "tf_c.cpp": whole("C"),
            "e_op.cc": whole("E"),
            **dict.fromkeys(["a.cu", "b.cu.cc", "tf_c_g.cu", "d_cuda.cu", "e_op_gpu.cu.cc"], "M()"),
        },
        {
            "a": ["a.cc", "a.cu"],
            "b": ["b.cc", "b.cu.cc"],
            "d": ["d.cc", "d_cuda.cu"],
            "e_op": ["e_op.cc", "e_op_gpu.cu.cc"],
            "tf_c": ["tf_c.cpp", "tf_c_g.cu"],
        },
    ),
    "pairs by definition, whatever the names": (
        {"op.cc": whole("A") + LAUNCH, "gpu/other.cu": LAUNCHER, "unused.cu": "void idle() {}"},
        {"op": ["gpu/other.cu", "op.cc"]},
    ),
    "ops and kernels apart, with a name that a macro hides": (
        {
            "ops/x.cc": op("Blur"),
            "ops/y.cc": whole("Sharpen"),
            "kernels/reg.h": "#define REG(N) REGISTER_KERNEL_BUILDER(Name(#N), N##Op)\n",
            "kernels/z.cc": '#include "reg.h"\nREG(Blur);',
        },
        {"x": ["kernels/z.cc", "ops/x.cc"], "y": ["ops/y.cc"]},
    ),
    "a functor with a file for each device": (
        {
            "fill.h": FUNCTOR,
            "op.cc": '#include "fill.h"\nvoid use() { Fill<Gpu, int>()(0); }' + whole("A"),
            "host.cc": '#include "fill.h"\ntemplate struct Fill<Cpu, int>;',
            "device.cu": '#include "fill.h"\n#define M(T) template struct Fill<Gpu, T>;\nM(int)',
        },
        {"op": ["device.cu", "host.cc", "op.cc"]},
    ),
    "a helper goes with each library that needs it": (
        {
            "a.cc": whole("A") + LAUNCH,
            "b.cc": whole("B") + LAUNCH,
            "c.cc": whole("C"),
            "common.cu": LAUNCHER,
        },
        {"a": ["a.cc", "common.cu"], "b": ["b.cc", "common.cu"], "c": ["c.cc"]},
    ),
    "classes of one name in several namespaces": (
        {
            "all.h": "namespace a { struct Pass { void run(); }; }\n"
            "namespace b { struct Pass { void run(); }; }",
            "op.cc": '#include "all.h"\nvoid use() { b::Pass().run(); }' + whole("A"),
            "lib/one.cu": '#include "all.h"\nnamespace a { void Pass::run() {} }',
            "lib/two.cu": '#include "all.h"\nnamespace b { void Pass::run() {} }',
        },
        {"op": ["lib/two.cu", "op.cc"]},
    ),
    "two versions of an op keep to their own files": (
        {
            **dict.fromkeys(["v1/warp.cc", "v2/warp.cc"], whole("Warp") + LAUNCH),
            **dict.fromkeys(["v1/warp.cu", "v2/warp.cu", "v2/warp_old.cu"], LAUNCHER),
            "load.py": "tf.load_op_library('everything.so')",
        },
        {"warp": ["v1/warp.cc", "v1/warp.cu"], "v2_warp": ["v2/warp.cc", "v2/warp.cu"]},
    ),
    "an old copy of a kernel file": (
        {
            "warp.cc": op("Warp"),
            **dict.fromkeys(["warp_kernel.cc", "warp_kernel_old.cc"], kernel("Warp")),
        },
        {"warp": ["warp.cc", "warp_kernel.cc"]},
    ),
    "a gradient joins its op": (
        {"warp.cc": whole("Warp"), "back.cc": whole("WarpGrad"), "zoom.cc": whole("Zoom")},
        {"back": ["back.cc", "warp.cc"], "zoom": ["zoom.cc"]},
    ),
    "a gradient stays apart where its helper has a rival": (
        {
            "warp.cc": whole("Warp") + LAUNCH,
            "warp_gpu.cc.cu": LAUNCHER,
            "warp_grad.cc": whole("WarpGrad")
            + LAUNCH.replace("launch", "back").replace("use", "go"),
            "warp_grad_gpu.cc.cu": LAUNCHER.replace("launch", "back"),
        },
        {
            "warp": ["warp.cc", "warp_gpu.cc.cu"],
            "warp_grad": ["warp_grad.cc", "warp_grad_gpu.cc.cu"],
        },
    ),
    "a script names one library for a folder's ops": (
        {"a.cc": whole("A"), "b.cc": whole("B"), "x.py": "tf.load_op_library('./libboth.so')"},
        {"both": ["a.cc", "b.cc"]},
    ),
    "an example in a docstring names nothing": (
        {
            "a.cc": whole("A"),
            "b.cc": whole("B"),
            "doc.py": "'''As in tf.load_op_library(\"some/file.so\").'''",
            "use.py": "Lazy('_a_ops.so'), Lazy('_b_ops.so')",
        },
        {"a": ["a.cc"], "b": ["b.cc"]},
    ),
    "a source that another includes": (
        {"a.cu": '#include "a_kernel.cu"\n' + whole("A"), "a_kernel.cu": LAUNCHER},
        {"a": ["a.cu"]},
    ),
    "a main that is switched off": (
        {"a.cc": whole("A") + LAUNCH, "k.cu": LAUNCHER + "#ifdef SELF_TEST\nint main() {}\n#endif"},
        {"a": ["a.cc", "k.cu"]},
    ),
    "a stub for builds without CUDA": (
        {"a.cc": whole("A") + LAUNCH, "k.cc": "void launch(float*, int) {}", "k.cu.cc": LAUNCHER},
        {"a": ["a.cc", "k.cu.cc"]},
    ),
    "a test's file with a header's name": (
        {
            "a.cc": '#include "grid.h"' + whole("A"),
            "grid.h": "struct Grid {};",
            "tests/grid.cu": '#include "../grid.h"\nvoid for_tests() {}',
        },
        {"a": ["a.cc"]},
    ),
    "kernels whose names are pasted together, and patches to TensorFlow": (
        {
            "ops/a.cc": op("BlurX"),
            "kernels/k.cc": 'REGISTER_KERNEL_BUILDER(Name(PREFIX "X"), K);',
            "vendor/tensorflow/pack.cc": kernel("Pack"),
        },
        {"a": ["kernels/k.cc", "ops/a.cc"]},
    ),
    "kernels alone": ({"pack.cc": kernel("Pack")}, {"pack": ["pack.cc"]}),
    "a Python script builds one library": (
        {"a.cc": whole("A"), "b.cc": whole("B"), "make.py": "run('g++ -shared -o Both.so')"},
        {"Both": ["a.cc", "b.cc"]},
    ),
    "spaces and accents": (
        {"mes opérations/é b.cc": whole("A") + LAUNCH, "mes opérations/k, 2.cu": LAUNCHER},
        {"é b": ["mes opérations/k, 2.cu", "mes opérations/é b.cc"]},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(opkiln, tmp_path, layout):
    files, expected = LAYOUTS[layout]
    assert found(opkiln, plant(tmp_path, files))[0] == expected


def test_a_broken_library_does_not_stop_the_others(opkiln, tmp_path):
    files = {f"{name}.cc": whole(name) + returning(ord(name)) for name in "bcdefgh"}
    files["a.cc"] = whole("A") + "#ifdef USE_CUDA\nint n;\n#endif" + returning("n")
    done = opkiln("build", plant(tmp_path, files), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    for words in ("1 of 8 libraries failed (a)", "USE_CUDA is not defined", "error: a.cc:10"):
        assert words in done.stderr
    [last] = opkiln.build(tmp_path, "--only", "h")
    assert (last["cache"], call(last["path"])) == ("hit", ord("h"))


def test_a_second_version_of_a_kernel_is_named_as_one(opkiln, tmp_path):
    files = {"a.cc": op("A"), **dict.fromkeys(["fast.cu", "plain.cu"], kernel("A") + LAUNCHER)}
    libraries, notes = found(opkiln, plant(tmp_path, files))
    assert libraries == {"a": ["a.cc", "fast.cu"]}
    assert "another version of an op's kernels, which opkiln.ini can choose): plain.cu" in notes


def test_a_call_of_openmp_turns_it_on(opkiln, tmp_path):
    text = """#ifdef _OPENMP\n#include "like_eigen.h"\n#endif
    int team() { int n = 0; omp_set_num_threads(3);\n#pragma omp parallel reduction(+ : n)\n n++;
    return n; }"""
    files = {
        "a.cc": text + returning("team()"),
        "like_eigen.h": 'extern "C" void omp_set_num_threads(int);',
    }
    [library] = opkiln.build(plant(tmp_path, files) / "a.cc")
    assert call(library["path"]) == 3


def test_strays_are_left_out_and_named(opkiln, tmp_path):
    files = {
        "a.cc": whole("A") + LAUNCH,
        "k.cu": LAUNCHER,
        "a.cu": LAUNCHER + "int main() {}",
        "a_cuda.cpp": "#include <torch/extension.h>\n" + LAUNCHER,
        "a_test.cc": '#include "gtest/gtest.h"\n' + whole("OnlyForTests"),
        **dict.fromkeys(["build/b.cc", ".old/b.cc", "env/b.cc"], whole("B")),
        "env/pyvenv.cfg": "",
    }
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.cc")
    libraries, notes = found(opkiln, plant(tmp_path, files))
    assert libraries == {"a": ["a.cc", "k.cu"]}
    for line in ("main()): a.cu", "PyTorch): a_cuda.cpp", "tests): a_test.cc", "text): pipe.cc"):
        assert line in notes


def test_a_switch_for_gpu_code_is_pointed_out(opkiln, tmp_path):
    plant(tmp_path, {"a.cc": op("A") + "#ifdef A_ENABLE_GPU" + kernel("A") + "#endif"})
    assert "-D A_ENABLE_GPU" in found(opkiln, tmp_path)[1]


def test_an_ops_folder_draws_on_its_repository(opkiln, tmp_path):
    files = {
        "frameworks/tf/op.cc": '#include "core.h"\n#include <deep/angle.h>\n'
        + whole("A")
        + returning("core() + ANGLE"),
        "frameworks/other/b.cc": whole("B"),
        "lib/core.h": "int core();",
        "lib/impl.cc": "int core() { return 40; }",
        "include/deep/angle.h": "#define ANGLE 2",
    }
    (library,) = opkiln.build(plant(tmp_path, files) / "frameworks/tf")
    assert call(library["path"]) == 42


def test_init_writes_what_build_finds(opkiln, tmp_path):
    files = {
        "src/op.cc": '#include "config.h"\n#include "n.h"\n#include <zlib.h>\n'
        + whole("A")
        + returning("N + LOGGING + (zlibVersion() != 0)"),
        "src/config.h.in": "#cmakedefine USE_CUDA\n#cmakedefine01 LOGGING\n",
        "inc/n.h": "#define N 10",
    }
    before = opkiln.build(plant(tmp_path, files))[0]
    assert call(before["path"]) == 11
    assert "USE_CUDA" in str(before["notes"])
    opkiln("init", cwd=tmp_path)
    assert call(opkiln.build(tmp_path)[0]["path"]) == 11

    ini = tmp_path / "opkiln.ini"
    edited = ini.read_text().replace("LOGGING =", "LOGGING = on")
    ini.write_text(edited)
    assert call(opkiln.build(tmp_path)[0]["path"]) == 12
    again = opkiln("init", tmp_path, check=False)
    assert again.returncode == 1 and "already exists" in again.stderr
    assert ini.read_text() == edited and not (tmp_path / "src/config.h").exists()


def test_only_picks_and_merges(opkiln, tmp_path):
    plant(tmp_path, {f"{n}_op.cc": whole(n) + returning(ord(n), n) for n in "abc"})
    (library,) = opkiln.build(tmp_path, "--only", "a_op+c")
    assert (call(library["path"], "a"), call(library["path"], "c")) == (97, 99)
    with pytest.raises(AttributeError):
        call(library["path"], "b")
    assert "a_op, b_op, c_op" in opkiln("build", tmp_path, "--only", "d", check=False).stderr


def test_the_order_of_named_files_does_not_matter(opkiln, tmp_path):
    plant(
        tmp_path,
        {"a.cc": "int b();" + returning("b()"), "b.cc": "int b() { return 5; }", "b.h": ""},
    )
    (first,) = opkiln.build("a.cc", "b.cc", cwd=tmp_path)
    (second,) = opkiln.build("b.h", "b.cc", "./a.cc", "a.cc", cwd=tmp_path)
    assert (second["path"], second["cache"]) == (first["path"], "hit")
    assert call(first["path"]) == 5


@pytest.mark.parametrize(
    "name, cause",
    [
        ("absent.cc", "does not exist"),
        ("loop.cc", "loop of symbolic links"),
        ("dangling.cc", "symbolic link to a file that does not exist"),
        ("pipe.cc", "not a regular file"),
        ("notes.txt", "not a kind of file"),
        ("a.h", "not a source file"),
        ("tool", "registers a TensorFlow op"),
    ],
)
def test_a_bad_path_is_explained(opkiln, tmp_path, name, cause):
    plant(tmp_path, {"notes.txt": "", "a.h": "", "tool/main.cc": "int main() {}"})
    (tmp_path / "loop.cc").symlink_to("loop.cc")
    (tmp_path / "dangling.cc").symlink_to("nothing")
    os.mkfifo(tmp_path / "pipe.cc")
    done = opkiln("build", "--json", name, cwd=tmp_path, check=False)
    error = json.loads(done.stdout)["error"]
    assert done.returncode == 1 and cause in error["message"] and name in error["message"]
    assert error["fix"]
