"""opkiln.load and the hooks. TensorFlow is imported once, and each test runs in a fork."""

import pytest

from forks import Forks
from op_sources import SHIFT_CUDA, SHIFT_HOST, scale


@pytest.fixture(scope="module")
def forks(opkiln):
    with Forks(opkiln, "python_load.py", {"CUDA_VISIBLE_DEVICES": "-1"}) as server:
        yield server


def test_loading_twice_and_from_threads_gives_one_module(cell):
    cell({"scale.cc": scale(3), "copy/scale.cc": scale(3)}, "load_from_threads")


def test_a_library_that_tensorflow_loaded_itself_is_no_clash(cell):
    cell({"scale.cc": scale(3)}, "load_after_tensorflow")


@pytest.mark.parametrize("first_loader", ["opkiln", "tensorflow"])
def test_two_libraries_with_one_op_name(cell, first_loader):
    files = {"a/scale.cc": scale(3), "b/scale.cc": scale(5)}
    cell(files, "load_two_with_one_op_name", first_loader)


def test_a_refused_registration_fails_each_time(cell):
    files = {"scale.cc": scale(3).replace("x: float", "x: no_such_type")}
    cell(files, "load_a_refused_registration")


def test_a_folder_of_several_libraries(cell):
    files = {"ops/scale.cc": scale(3), "ops/shift.cc": SHIFT_HOST, "ops/shift.cu": SHIFT_CUDA}
    assert "GPU kernels only" not in cell(files, "load_a_folder")


def test_a_gpu_only_op_gets_a_note_without_a_gpu(cell):
    said = cell({"scale.cc": scale(3, device="DEVICE_GPU")}, "load_scale")
    assert "GPU kernels only, and TensorFlow sees no GPU" in said


def test_import_builds_a_file_with_its_partners(cell):
    files = {
        "scale.cc": scale(3),
        "pack/__init__.py": "from . import shift",
        "pack/shift.cc": SHIFT_HOST,
        "pack/shift.cu": SHIFT_CUDA,
    }
    cell(files, "import_with_partners", scale(5))


def test_import_finds_a_library_of_opkiln_ini(cell):
    files = {"opkiln.ini": "[mine]\nsources = src/scale.cc\n", "src/scale.cc": scale(3)}
    cell(files, "import_from_opkiln_ini")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_import_finds_a_section_however_it_was_saved(opkiln, tmp_path, encoding):
    (tmp_path / "opkiln.ini").write_bytes("[ mine ]  # à moi\r\n# [not]\r\n".encode(encoding))
    assert opkiln.script("find_modules.py", "mine", "not", cwd=tmp_path).stdout == "mine\n"


def test_import_shadows_nothing(cell):
    files = {
        "real.py": "kind = 'python'",
        "real.cc": scale(3),
        "colorsys.cu": SHIFT_CUDA,
        "late.cc": scale(3),
        "elsewhere/late.py": "kind = 'late'",
        "_speedups.cpp": "#include <Python.h>\n",
    }
    assert cell(files, "import_names_that_others_know") == ""


def test_a_swallowed_failure_is_still_shown(cell):
    files = {"broken.cc": 'int f() { return unknown_name; }\nREGISTER_OP("Broken");\n'}
    said = cell(files, "import_and_load_a_broken_source")
    assert said.count("broken.cc:1") >= 2 and "cannot load ./broken.so" in said


@pytest.mark.parametrize(
    ("library", "source"),
    [("scale.so", "scale.cc"), ("lib/libscale.so", "src/scale.cc"), ("build/scale.so", "scale.cc")],
)
def test_a_missing_library_is_built_from_sources_nearby(cell, tmp_path, library, source):
    (tmp_path / library).parent.mkdir(exist_ok=True)
    cell({source: scale(3)}, "load_a_missing_library", library)


def test_a_library_that_would_not_load_is_built_from_its_sources(cell, tmp_path):
    cell({"scale.cc": scale(3), "scale.so": "not a library"}, "load_by_path", 6)
    assert (tmp_path / "scale.so").read_text() == "not a library"


def test_a_valid_library_is_loaded_until_it_is_out_of_date(cell):
    cell({"scale.cc": scale(3)}, "load_a_valid_library_and_age_it")
    cell({"scale.cc": scale(5)}, "load_by_path", 10)


def test_a_library_without_sources_raises_tensorflows_own_error(cell):
    assert "absent.so" in cell({}, "load_a_library_without_sources")
