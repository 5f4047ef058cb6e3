""".proto files: which are found, which protoc runs, and that the result loads."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import rig as tiny
from marks import needs_old, needs_protoc
from support import DATA_HOME, OLD_PYTHON, ROOT, Opkiln

WITH_PROTOC = {"XDG_DATA_HOME": DATA_HOME, "CUDA_VISIBLE_DEVICES": "-1"}

PART = """\ufeffsyntax = "proto2";\r
package app;\r
// import "commented_out.proto";\r
message Part {\r
  optional string label = 1 [default = "none"];\r
  extensions 10 to 20;\r
}\r
enum Mode { SLOW = 0; FAST = 1; }\r
"""
JOB = """syntax = "proto2";
package app;
import public 'app/protos/part.proto';
import "google/protobuf/timestamp.proto";
import "tensorflow/core/framework/tensor.proto";
extend Part { optional int32 bonus = 10; }
message Job {
  message Step { optional Mode mode = 1; }
  map<string, Part> parts = 1;
  repeated Step steps = 2;
  optional tensorflow.TensorProto tensor = 3;
  optional google.protobuf.Timestamp due = 4;
}
"""
# The text format goes through the descriptors, and the accessors do not.
OP = """#include "app/protos/job.pb.h"
#include "google/protobuf/text_format.h"
#include "tensorflow/core/framework/op_kernel.h"
using namespace tensorflow;
namespace {
struct Kernel : OpKernel {
  using OpKernel::OpKernel;
  void Compute(OpKernelContext* context) override {
    struct Derived : app::Job { int more = 0; } job;
    app::Job copy;
    std::string text = context->input(0).scalar<tstring>()();
    google::protobuf::TextFormat::ParseFromString(text, &job);
    (*job.mutable_parts())["a"].SetExtension(app::bonus, 5);
    copy.ParseFromString(job.SerializeAsString());
    const app::Part& a = copy.parts().at("a");
    Tensor* out;
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &out));
    out->scalar<tstring>()() = strings::StrCat(
        copy.GetTypeName(), " ", a.label(), " ", copy.parts().at("b").label(), " ",
        a.GetExtension(app::bonus), " ", app::Mode_Name(copy.steps(0).mode()), " ",
        copy.tensor().tensor_shape().dim(0).size(), " ", copy.due().seconds());
  }
};
}
REGISTER_OP("NAME").Input("text: string").Output("out: string");
REGISTER_KERNEL_BUILDER(Name("NAME").Device(DEVICE_CPU), Kernel);
"""
TEXT = """parts { key: "a" value { label: "x" } } parts { key: "b" value {} } steps { mode: FAST }
tensor { tensor_shape { dim { size: 7 } } } due { seconds: 9 }"""
MISFIT = "#if 3005001 < GOOGLE_PROTOBUF_MIN_PROTOC_VERSION\n#endif\n#error made by protoc 3.5.1\n"
OPTION = """syntax = "proto2";
import "google/protobuf/descriptor.proto";
extend google.protobuf.FieldOptions { optional string unit = 50001; }
"""


def real_protoc(python: str) -> Path:
    """The one that tools/install_protoc.sh installed for this interpreter."""
    prefix = Path(python).parent.parent
    [common] = prefix.glob("lib/*/site-packages/tensorflow/include/google/protobuf/stubs/common.h")
    number = int(re.findall(r"#define GOOGLE_PROTOBUF_VERSION (\d+)", common.read_text())[0])
    release = f"{number // 1000000}.{number // 1000 % 1000}.{number % 1000}"
    return Path(f"{DATA_HOME}/opkiln/protoc-{release}/bin/protoc")


@needs_protoc
@pytest.mark.parametrize(
    "python", [sys.executable, pytest.param(OLD_PYTHON, marks=needs_old)], ids=["newest", "old"]
)
def test_two_libraries_with_the_same_protos(opkiln: Opkiln, tmp_path: Path, python: str) -> None:
    app = tmp_path / "my project/src/app"
    tiny.write(app / "protos/part.proto", PART)
    tiny.write(app / "protos/part.pb.h", MISFIT)
    tiny.write(app / "protos/part.pb.cc", MISFIT)
    job = tiny.write(app / "protos/job.proto", JOB)
    one, two = (
        tiny.write(app / f"{name}.cc", OP.replace("NAME", f"Describe{name}"))
        for name in ("One", "Two")
    )
    ini = tiny.write(app / "opkiln.ini", "[Two]\nsources = Two.cc protos/*.proto protos/*.cc")
    before = sorted(tmp_path.rglob("*"))
    flags = ["--python", python, "--cpu"]
    [first] = opkiln.build(one, job, *flags, env=WITH_PROTOC)
    [second] = opkiln.build(ini, *flags, env=WITH_PROTOC)
    assert first["name"] == one.stem and second["name"] == two.stem
    assert sum("part.pb.h was generated anew" in note for note in second["notes"]) == 1
    assert sorted(tmp_path.rglob("*")) == before

    script = ROOT / "tests/scripts/load_same_protos.py"
    opkiln.execute(real_protoc(python), "--python_out=.", "app/protos/part.proto", cwd=app.parent)
    arguments = [app / "protos/part_pb2.py", TEXT, first["path"], second["path"]]
    done = opkiln.execute(python, script, *arguments, env=WITH_PROTOC)
    assert json.loads(done.stdout) == [
        "app.Part none",
        "app.Job x none 5 FAST 7 9",
        "copy2.app.Job x none 5 FAST 7 9",
    ]
    assert done.stderr.count("opkiln: another library has loaded app/protos/") == 1

    tiny.write(job, JOB.replace("repeated Step", "repeated Stride"))
    failed = opkiln("build", "--json", one, job, *flags, env=WITH_PROTOC, check=False)
    message = json.loads(failed.stdout)["error"]["message"]
    assert message.startswith('protoc failed: protos/job.proto:10:12: "Stride" is not defined')


@needs_protoc
def test_an_extension_that_cannot_be_loaded_twice(opkiln: Opkiln, tmp_path: Path) -> None:
    tiny.write(tmp_path / "unit.proto", OPTION)
    opkiln.execute(real_protoc(sys.executable), "--cpp_out=.", "unit.proto", cwd=tmp_path)
    [library] = opkiln.build(tmp_path / "unit.pb.cc", "--cpu")
    again = shutil.copy(library["path"], tmp_path / "again.so")
    code = "import sys, tensorflow as tf; [tf.load_op_library(path) for path in sys.argv[1:]]"
    done = opkiln.execute(sys.executable, "-c", code, library["path"], again, check=False)
    assert "both extend google.protobuf.FieldOptions with field 50001 (unit)" in done.stderr
    assert done.stderr.count("opkiln: error:") == 1


# Its header for x.proto defines X as the number in the file's `// value` comment.
FAKE_PROTOC = r"""#!/bin/sh
echo "$@" >>"$0.calls"
test "$1" != --version || { echo "libprotoc VERSION"; exit; }
for word; do
  case $word in in/*) ;; *) continue ;; esac
  stem=out/${word#in/} stem=${stem%.proto}
  mkdir -p "${stem%/*}"
  macro=$(basename "$stem" | tr a-z A-Z)
  sed -n "s|^// value|#define $macro|p; s|^import \"\(.*\).proto\";|#include \"\1.pb.h\"|p" \
    "$word" >"$stem.pb.h"
  echo "#include \"${stem#out/}.pb.h\"" >"$stem.pb.cc"
done
"""


def install_protoc(folder: Path, version: str) -> Path:
    return tiny.write(folder / "protoc", FAKE_PROTOC.replace("VERSION", version), 0o755)


def protoc_calls(protoc: Path) -> list[str]:
    log = protoc.with_suffix(".calls")
    return log.read_text().splitlines() if log.exists() else []


def use_protobuf(rig: tiny.Rig, release: int) -> None:
    rig.environment = rig.own_environment()
    rig.env["OPKILN_PYTHON"] = str(rig.environment.python)
    common = rig.environment.package / "include/google/protobuf/stubs/common.h"
    tiny.write(common, f"#define GOOGLE_PROTOBUF_VERSION {release}\n")


@pytest.fixture
def protoc(rig: tiny.Rig) -> Path:
    use_protobuf(rig, 5028003)
    rig.env["PROTOC"] = str(install_protoc(rig.folder / "named", "28.3"))
    return Path(rig.env["PROTOC"])


def test_the_key_follows_the_protos_and_needs_no_protoc(rig: tiny.Rig, protoc: Path) -> None:
    rig.write("op.cc", tiny.source("A + B", '#include "deep/er/a.pb.h"'))
    rig.write("deep/er/a.proto", 'import "deep/b.proto";\n// value 100\n')
    rig.write("deep/b.proto", "// value 1\n")
    assert rig.result("deep/er/a.proto") == (101, "miss")
    assert protoc_calls(protoc)[-1].endswith(" in/deep/b.proto in/deep/er/a.proto")
    rig.write("deep/b.proto", "// value 2\n")
    assert rig.result("deep/er/a.proto") == (102, "miss")
    calls = protoc_calls(protoc)
    assert rig.result("deep/er/a.proto") == (102, "hit")
    assert rig.result("deep/er/a.proto", "--no-build", env={"PROTOC": None}) == (102, "hit")
    rig.write("op.cc", tiny.source("A - B", '#include "deep/er/a.pb.h"'))
    assert rig.result() == (98, "miss")  # the absent header leads to its .proto
    assert protoc_calls(protoc) == calls


def test_a_checked_in_header_stays_if_it_fits(rig: tiny.Rig, protoc: Path) -> None:
    rig.write("op.cc", tiny.source("A", '#include "a.pb.h"'))
    rig.write("a.proto", "// value 1\n")
    rig.write("a.pb.cc", '#include "a.pb.h"\n')
    header = "#if PROTOBUF_VERSION != {}\n#endif\n#define A 2\n"
    rig.write("a.pb.h", header.format(5028003))
    assert rig.result("a.pb.cc")[0] == 2
    assert protoc_calls(protoc) == []
    rig.write("a.pb.h", header.format(5028002))
    assert rig.result("a.pb.cc")[0] == 1
    rig.write("a.pb.h", header.format(5028003))
    assert rig.result("a.pb.cc")[0] == 2


@pytest.mark.parametrize(
    ("release", "name", "wrong", "right"),
    [(3021009, "3.21.9", "3.21.12", "3.21.9"), (6031001, "6.31.1", "31.10", "31.1")],
)
def test_only_tensorflows_own_release_of_protoc_runs(
    rig: tiny.Rig, release: int, name: str, wrong: str, right: str
) -> None:
    use_protobuf(rig, release)
    rig.write("op.cc", tiny.source("A", '#include "a.pb.h"'))
    rig.write("a.proto", "// value 3\n")
    other = install_protoc(rig.folder / "bin", wrong)
    tiny.write(rig.folder / "bin/micromamba", "", 0o755)
    env = {"PATH": f"{other.parent}:/usr/bin:/bin", "PROTOC": "/absent/protoc"}
    error = rig.error("op.cc", "a.proto", env=env)
    assert error["kind"] == "no-protoc"
    assert f"{other} is libprotoc {wrong}" in error["message"]
    assert "/absent/protoc does not run" in error["message"]
    command = shlex.split(error["fix"].split(": ")[1])
    assert command[0] == "micromamba" and command[-1] == f"libprotobuf={name}"
    install_protoc(Path(command[command.index("--prefix") + 1]) / "bin", right)
    assert rig.result("a.proto", env=env)[0] == 3
    assert set(protoc_calls(other)) == {"--version"}


def test_bad_imports_are_named(rig: tiny.Rig, protoc: Path) -> None:
    rig.write("op.cc", "")
    rig.write("sub/b.proto", "")
    rig.write("sub/c.proto", 'import "b.proto";')
    tiny.write(rig.environment.op_header.with_name("lost.pb.h"), "")
    for imports, cause in [
        (["gone.proto"], 'a.proto imports "gone.proto", which is in neither the project nor'),
        (["../a.proto"], 'a.proto imports "../a.proto", which protoc does not allow'),
        (["sub/b.proto", "sub/c.proto"], 'imported both as "sub/b.proto" and as "b.proto"'),
        (["tensorflow/core/framework/lost.proto"], "has its header but not its code"),
    ]:
        rig.write("a.proto", "".join(f'import "{name}";' for name in imports))
        assert cause in rig.error("op.cc", "a.proto")["message"]
    copy = "tensorflow/core/framework/lost.proto"
    rig.write(copy, "")
    assert "nothing to build: lost.proto is not compiled" in rig.error(copy)["message"]
