"""The compiler shims: a repository's own build scripts, run under `opkiln run`."""

import json
import shutil

from trees import ask, call, plant, returning

from support import CASES

# The lightest of TensorFlow's headers: enough to mark a source as an op's.
MARK = '#include "tensorflow/core/public/version.h"\n'
OLD_SCRIPT = """set -e
nvcc tf_ring_smear_g.cu -o tf_ring_smear_g.cu.o -c -O2 -arch=sm_35 -DGOOGLE_CUDA=1 -x cu \
  -Xcompiler -fPIC
g++ -std=c++11 tf_ring_smear.cpp tf_ring_smear_g.cu.o -o tf_ring_smear_so.so -shared -fPIC \
  -I /gone/python2.7/dist-packages/tensorflow/include -I /gone/cuda-8.0/include -lcudart \
  -L /gone/cuda-8.0/lib64/ -ltensorflow_framework -O2 -D_GLIBCXX_USE_CXX11_ABI=0
"""


def script(opkiln, folder, text, **options):
    return opkiln("run", "--", "sh", "-ec", text, cwd=folder, **options)


def test_a_script_of_2017_yields_a_library_that_loads(opkiln, tmp_path):
    shutil.copytree(CASES / "default_stream", tmp_path, dirs_exist_ok=True)
    notes = script(opkiln, tmp_path, OLD_SCRIPT).stderr
    (note,) = [line for line in notes.splitlines() if "-std=c++11" in line]
    for stale in ("-arch=sm_35", "_ABI=0", "/gone/python2.7", "/gone/cuda-8.0/lib64"):
        assert stale in note
    load = "import tensorflow as tf; print(dir(tf.load_op_library('./tf_ring_smear_so.so')))"
    assert "ring_smear" in opkiln.one_liner(load, cwd=tmp_path).stdout


def test_each_object_keeps_its_flags_through_an_archive(opkiln, tmp_path):
    files = {
        "op.cc": MARK + "int a(), b(), c();" + returning("a() + b() + c() + N"),
        "a_source_with_a_long_name.cc": "#include <n.h>\nint a() { return N * FAST; }",
        "inc/n.h": "#ifdef __FAST_MATH__\n#define FAST 1\n#endif",
        "b.cc": "int b() { return N; }",
        "c.cc": "int c() { return 4000; }",
    }
    text = """
    nvcc -c a_source_with_a_long_name.cc -DN=100 -Iinc -Xcompiler -fPIC,-ffast-math
    nvcc -dc b.cc -o b.o -DN=20 -Xcompiler -fPIC
    nvcc -dlink b.o -o link.o
    g++ -c -fPIC c.cc
    ar -crs libk.a a_source_with_a_long_name.o c.o
    echo 'b.o link.o -L. -lk' > objects
    g++ -c op.cc -DN=3 -MD
    g++ -shared -o op.so op.o @objects
    """
    script(opkiln, plant(tmp_path, files), text)
    assert call(tmp_path / "op.so") == 4123
    assert (tmp_path / "c.o").read_bytes().startswith(b"\x7fELF")
    assert (tmp_path / "op.d").read_text().split() == ["op.o", ":", "\\", str(tmp_path / "op.cc")]


def test_forced_headers_come_first_and_in_order(opkiln, tmp_path):
    files = {
        "src/op.cc": MARK + returning("N + CHAR_BIT"),
        "one.h": "#undef N\n#define N 100",
        "inc/two.h": "#undef N\n#define N 200",
    }
    plant(tmp_path, files)
    for first, last, value in [("one.h", "two.h", 208), ("two.h", "one.h", 108)]:
        forced = f"-include climits -include {first} -include {last}"
        script(opkiln, tmp_path, f"g++ -shared src/op.cc -Iinc {forced} -o {value}.so")
        assert call(tmp_path / f"{value}.so") == value


def test_other_calls_go_to_the_real_compiler(opkiln, tmp_path):
    plant(tmp_path, {"main.cc": "int main() { return __cplusplus != 201103L; }"})
    script(opkiln, tmp_path, "g++ -std=c++11 -c main.cc; g++ main.o -o main; ./main")
    assert (
        script(opkiln, tmp_path, "g++ --version").stdout
        == opkiln.execute("g++", "--version").stdout
    )


def test_deferred_objects_of_a_program_are_compiled_as_asked(opkiln, tmp_path):
    files = {
        "main.cc": "long a(); int main() { return a() + __cplusplus != 201103L + 201402L; }",
        "a.cc": "long a() { return __cplusplus; }",
    }
    text = """
    g++ -std=c++11 -DGOOGLE_CUDA -c a.cc -oa.o; ar rc liba.a a.o; rm a.o
    g++ -std=c++14 -DGOOGLE_CUDA -c main.cc; grep -q deferred main.o
    g++ main.o liba.a -o main; ./main
    """
    script(opkiln, plant(tmp_path, files), text)
    assert (tmp_path / "main.o").read_bytes().startswith(b"\x7fELF")


def test_a_plain_linker_says_what_a_deferred_object_is(opkiln, tmp_path):
    opkiln("nvcc", "-c", "k.cu", cwd=plant(tmp_path, {"k.cu": "__global__ void k() {}"}))
    done = opkiln.execute("g++", "-shared", "k.o", cwd=tmp_path, check=False)
    assert done.returncode != 0 and "opkiln run" in done.stderr


def test_preprocessed_text_follows_the_headers(opkiln, tmp_path):
    def text(folder, value):
        files = {"op.cu": MARK + '#include "n.h"\nint n = N;', "n.h": f"#define N {value}"}
        plant(tmp_path / folder, files)
        opkiln("nvcc", tmp_path / folder / "op.cu", "--preprocess", "-o", tmp_path / "out.cu")
        return (tmp_path / "out.cu").read_text()

    assert text("here", 1) == text("moved", 1) != text("here", 2)


def test_version_without_a_real_nvcc(opkiln):
    assert "Cuda compilation tools, release 1" in opkiln("nvcc", "--version").stdout


def test_faults_in_a_call_are_explained(opkiln, tmp_path):
    plant(tmp_path, {"op.cc": MARK, "b.cc": MARK})
    for arguments, cause in [
        ("nvcc -c absent.cu", "absent.cu"),
        ("nvcc -c op.cc -D", "-D lacks its value"),
        ("g++ -c op.cc -o nowhere/op.o", "cannot write"),
        ("g++ -c op.cc b.cc -o op.o", "2 sources"),
        ("g++ -shared op.cc absent.o", "absent.o"),
    ]:
        result = ask(opkiln, {"command": "compiler", "arguments": arguments.split()}, cwd=tmp_path)
        assert cause in json.dumps(result[-1]["error"])
