"""The hook that builds the ops which a SavedModel lacks, and `opkiln explain MODEL`."""

import json
import shutil
import sys

import pytest

from marks import needs_old
from op_sources import scale, write
from script_forks import NO_GPU, fork_server
from support import OLD_PYTHON, SCRIPTS

SCALE = scale(3)
SHIFT = scale(5, op="Shift")
# It fails any build that takes it, with a word that nothing else prints.
TRAP = "#error compiled_unasked\n"
PROJECT = {".git/HEAD": ""}


@pytest.fixture(scope="module")
def fork(opkiln, tmp_path_factory):
    with fork_server(opkiln, tmp_path_factory) as run:
        yield run


@pytest.fixture(scope="module")
def models(opkiln, fork, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    write(folder, {"scale.cc": SCALE, "shift.cc": SHIFT})
    fork(opkiln, "save_models.py", cwd=folder)
    for source in folder.glob("*.cc"):
        source.unlink()
    return folder


@pytest.fixture
def load(opkiln, fork, tmp_path):
    """Runs load_model.py, by default from a folder of its own, and returns its report."""

    def run(model, cwd=tmp_path, loader="v2", script_in="../script", env=None):
        folder = (tmp_path / script_in).resolve()
        folder.mkdir(exist_ok=True)
        script = shutil.copy(SCRIPTS / "load_model.py", folder)
        done = fork(opkiln, script, loader, model, cwd=cwd, env=env)
        assert "compiled_unasked" not in done.stdout + done.stderr
        return {**json.loads(done.stdout), "said": done.stderr}

    return run


@pytest.fixture
def inside(models, tmp_path):
    """A model that needs Scale, in a project."""
    write(tmp_path, PROJECT)
    return shutil.copytree(models / "nested", tmp_path / "model")


def refused(report, *phrases):
    assert "BuildError" in report["types"] and report["ops"] == [], report
    for phrase in (*phrases, "fix: "):
        assert phrase in report["error"] and phrase in report["said"], report


@pytest.mark.parametrize(
    ("loader", "model"),
    [
        ("v2", "nested"),
        ("v2", "text"),
        ("v2", "tagged"),
        ("v1", "tagged"),
        ("v1", "nested"),
        ("keras", "nested"),
    ],
)
def test_each_loader_builds_only_what_the_model_needs(load, models, tmp_path, loader, model):
    write(tmp_path, {"ops/scale.cc": SCALE, "ops/shift.cc": SHIFT + TRAP})
    report = load(models / model, loader=loader)
    assert (report.get("y"), report["ops"]) == (6, ["Scale"]), report
    assert f"needs Scale; using {tmp_path}/ops/scale.cc" in report["said"]


def test_ops_come_from_the_working_folder_and_the_scripts(load, models, tmp_path):
    write(tmp_path, {"a/scale.cc": SCALE, "b/shift.cc": SHIFT})
    assert load(models / "both", cwd=tmp_path / "a", script_in="b").get("y") == 30


def test_the_whole_project_is_searched_and_a_source_counts_once(load, models, tmp_path):
    write(tmp_path, {**PROJECT, "ops/scale.cc": SCALE})
    assert load(models / "nested", cwd=tmp_path / "ops", script_in="tools").get("y") == 6


@pytest.mark.parametrize(
    "python", [sys.executable, pytest.param(OLD_PYTHON, marks=needs_old)], ids=["newest", "old"]
)
def test_opkiln_run_hooks_a_tensorflow_that_is_imported_later(
    opkiln, models, tmp_path, tmp_path_factory, python
):
    write(tmp_path, {"app/scale.cc": SCALE, "elsewhere/data.txt": ""})
    shutil.copy(SCRIPTS / "load_model.py", tmp_path / "app")
    command = [python, "../app/load_model.py", "v1", models / "tagged"]
    done = opkiln(
        "run",
        "--",
        *command,
        cwd=tmp_path / "elsewhere",
        env=NO_GPU,
    )
    assert json.loads(done.stdout) == {"y": 6, "ops": ["Scale"]}


@pytest.mark.parametrize(("loader", "model", "y"), [("v2", "plain", 6), ("parse", "nested", 1)])
def test_no_daemon_is_asked_where_no_op_is_needed(load, models, loader, model, y):
    report = load(models / model, loader=loader, env={"OPKILN_EXECUTABLE": "/absent"})
    assert report.get("y") == y and "opkiln" not in report["said"]


@pytest.mark.parametrize("loader", ["v2", "v1"])
def test_an_op_without_a_source_is_named_and_nothing_is_built(load, models, tmp_path, loader):
    write(tmp_path, {"scale.cc": SCALE + TRAP})
    report = load(models / "both", loader=loader)
    refused(report, "needs Shift,", f"searched {tmp_path}")
    assert loader == "v2" or "NotFoundError" in report["types"]


def test_several_sources_are_not_guessed_among(load, models, tmp_path):
    write(tmp_path, {**PROJECT, "a/scale.cc": SCALE, "b/scale.cc": scale(5)})
    refused(load(models / "nested", cwd=tmp_path / "a"), "a/scale.cc", "b/scale.cc")
    write(tmp_path, {"opkiln.ini": "[mine]\nsources = b/scale.cc\n"})
    assert load(models / "nested", cwd=tmp_path / "a").get("y") == 10


def test_a_build_file_chooses_among_sources(load, models, tmp_path):
    cmake = "add_library(scale SHARED scale.cc)\n"
    write(tmp_path, {"scale.cc": SCALE, "attic/first.cc": SCALE + TRAP, "CMakeLists.txt": cmake})
    assert load(models / "nested").get("y") == 6


def test_a_failure_to_build_is_the_error(load, models, tmp_path):
    write(tmp_path, {"scale.cc": 'int f() { return unknown_name; }\nREGISTER_OP("Scale");\n'})
    refused(load(models / "nested"), "scale.cc:1")


def test_a_faulty_opkiln_ini_is_named(load, models, tmp_path):
    write(tmp_path, {"ops/scale.cc": SCALE, "ops/opkiln.ini": "[mine]\nsorces = scale.cc\n"})
    refused(load(models / "nested"), "ops/opkiln.ini", "sorces")


BAGGAGE = {
    "scale.cc": TRAP + SCALE,
    "scale.cu": TRAP,
    "CMakeLists.txt": "add_library(scale SHARED ../ops/scale.cc scale.cu)\n",
    "assets/opkiln.ini": "[scale]\nsources = ../scale.cc\n",
    ".git/HEAD": "",
}


@pytest.mark.parametrize("cwd", [".", "model", "model/assets"])
def test_the_project_serves_and_the_models_own_files_do_not(load, inside, tmp_path, cwd):
    write(inside, BAGGAGE)
    refused(load(inside, cwd=tmp_path / cwd), "model/scale.cc names Scale")
    write(tmp_path, {"ops/scale.cc": SCALE})
    assert load(inside, cwd=tmp_path / cwd).get("y") == 6


def test_what_lies_beside_a_downloaded_model_is_no_project(load, models, tmp_path):
    model = shutil.copytree(models / "nested", tmp_path / "model")
    write(tmp_path, {"scale.cc": TRAP + SCALE, "model/opkiln.ini": "[a]\nsources = ../scale.cc\n"})
    refused(load(".", cwd=model, script_in="model"), "no project around it")


def test_another_models_folder_is_not_built_either(load, models, inside):
    write(inside, {"scale.cc": TRAP + SCALE})
    refused(load(models / "nested"), "no source of the project")


def test_a_link_into_the_model_or_through_it_is_passed_over(load, inside, tmp_path):
    write(tmp_path, {"model/own.cc": TRAP + SCALE, ".hidden/far.cc": TRAP + SCALE})
    (inside / "out.cc").symlink_to("../.hidden/far.cc")
    (tmp_path / "alias").symlink_to("model")
    (tmp_path / "a.cc").symlink_to("alias/own.cc")
    (tmp_path / "b.cc").symlink_to("model/out.cc")
    refused(load("alias"), "no source of the project")


def test_a_build_file_in_the_model_gives_no_flags(load, inside, tmp_path):
    make = "include model/flags.mk\nscale.so: scale.cc\n\tg++ -shared $(FLAGS) scale.cc -o $@\n"
    source = f"#ifdef MARK\n{TRAP}#endif\n{SCALE}"
    write(tmp_path, {"Makefile": make, "model/flags.mk": "FLAGS = -DMARK\n", "scale.cc": source})
    assert load(inside).get("y") == 6


INI = "[scale]\nsources = scale.cc\n"
WAYS_IN = {
    "include": {"scale.cc": '#include "model/x.h"\n' + SCALE},
    "macro": {"scale.cc": "#define X(a) #a\n#if __GNUC__\n#include X(model/x.h)\n#endif\n" + SCALE},
    "include_dirs": {
        "scale.cc": "#include <x.h>\n" + SCALE,
        "opkiln.ini": INI + "include_dirs = model\n",
    },
    "pattern": {"scale.cc": SCALE, "opkiln.ini": "[scale]\nsources = scale.cc */*.cc\n"},
    "cmake": {
        "scale.cc": SCALE,
        "CMakeLists.txt": "file(GLOB_RECURSE ALL *.cc)\nadd_library(scale SHARED ${ALL})\n",
    },
    "template": {"scale.cc": SCALE, "opkiln.ini": INI + "[header y.h]\ntemplate = model/x.h\n"},
    "library": {"scale.cc": SCALE, "opkiln.ini": INI + "libraries = x\nlibrary_dirs = model\n"},
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_build_that_would_reach_into_the_model_is_refused(load, inside, tmp_path, way):
    write(inside, {"x.h": TRAP, "x.cc": TRAP, "libx.a": ""})
    write(tmp_path, WAYS_IN[way])
    refused(load(inside), f"would use {inside}/")


def test_a_linked_opkiln_ini_is_refused(load, inside, tmp_path):
    write(tmp_path, {"scale.cc": TRAP + SCALE, "model/opkiln.ini": INI})
    (tmp_path / "opkiln.ini").symlink_to("model/opkiln.ini")
    refused(load(inside), f"would use {tmp_path}/opkiln.ini")


def test_a_search_of_the_project_passes_over_its_models(opkiln, inside, tmp_path):
    write(tmp_path, {"model/assets/scale.cc": TRAP + SCALE, "src/scale.cc": SCALE})
    assert f"built only if you name them): {inside}" in opkiln("build", tmp_path).stderr
    (tmp_path / "src/scale.cc").unlink()
    request = json.dumps({"command": "locate", "paths": [str(tmp_path / "scale.so")]})
    result = json.loads(opkiln("request", input=request).stdout.splitlines()[-1])
    assert result["data"]["action"] == "fail"


def test_a_models_sources_can_be_built_by_asking(opkiln, inside):
    write(inside, {"scale.cc": SCALE})
    assert opkiln.build(inside)[0]["ops"] == ["Scale"]


@pytest.fixture
def explain(opkiln, tmp_path_factory):
    env = NO_GPU
    return lambda *args, cwd=None: opkiln("explain", *args, cwd=cwd, env=env, check=False)


def test_explain_names_the_ops_and_their_sources(explain, models, tmp_path):
    write(tmp_path, {"ops/scale.cc": SCALE})
    done = explain("--json", models / "both/saved_model.pb", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert done.returncode == 1 and not report["sound"] and report["missing"] == ["Scale", "Shift"]
    source = {"folder": str(tmp_path), "library": "scale", "source": f"{tmp_path}/ops/scale.cc"}
    assert [op["providers"] for op in report["ops"]] == [[source], []]
    assert [found["cause"] for found in report["findings"]] == ["unregistered-op", "no-op-source"]


def test_explain_passes_a_model_that_lacks_nothing(explain, models, tmp_path):
    model = shutil.copytree(models / "plain", tmp_path / "model")
    write(model, {"json.py": "raise SystemExit('the model was run')"})
    done = explain(".", cwd=model)
    assert done.returncode == 0 and "has every op that . needs" in done.stdout


def test_explain_refuses_what_is_no_model(explain, models, tmp_path):
    def error(path):
        done = explain(path)
        assert done.returncode == 1 and "fix: " in done.stderr
        return done.stderr

    assert "has neither saved_model.pb" in error(tmp_path)
    assert f"such as {models}/" in error(models)
    assert "No such file" in error(tmp_path / "saved_model.pb")
    (tmp_path / "saved_model.pb").write_bytes((models / "both/saved_model.pb").read_bytes()[:999])
    assert "cut short" in error(tmp_path)


def test_explain_knows_tensorflows_message(opkiln):
    text = "RuntimeError: Op type not registered 'Scale' in binary running on host."
    done = opkiln("explain", "-", input=text, check=False)
    assert "[unregistered-op]: the graph uses the op Scale" in done.stdout
