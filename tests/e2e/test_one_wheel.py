"""The example package: one wheel, with or without an archive, on two TensorFlow releases."""

import os
import shutil
import sys
import zipfile
from contextlib import ExitStack

import pytest

from marks import needs_old
from script_forks import NO_GPU, fork_server
from support import EXAMPLES, OLD_PYTHON

PYTHONS = [sys.executable, *filter(None, [OLD_PYTHON])]
SOURCES = ["soft_shrink/soft_shrink.cc", "soft_shrink/soft_shrink.cu.cc"]


def make_wheel(opkiln, project):
    pip = [sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index"]
    opkiln.execute(*pip, "--wheel-dir", project / "dist", project)
    (wheel,) = (project / "dist").iterdir()
    assert wheel.name == "soft_shrink-1.0-py3-none-any.whl"
    return wheel


def install(wheel, parent):
    """Unpacks it as pip would, into a folder that nobody may write."""
    site = parent / "site-packages"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    for path in [site, *site.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    return site


def listing(site):
    """Root can write anywhere, and its Python then leaves bytecode."""
    return sorted(path for path in site.rglob("*") if "__pycache__" not in path.parts)


@pytest.fixture(scope="module")
def use(opkiln, tmp_path_factory):
    """Imports and checks the package, and checks that its folder is left as it was."""

    def run(runner, python, site, env=None, device="CPU", check=True):
        before = listing(site)
        path = os.pathsep.join(filter(None, [str(site), runner.env.get("PYTHONPATH")]))
        options = {"env": {"PYTHONPATH": path, **(env or {})}, "check": check}
        if device == "CPU":
            done = forks[python](runner, "use_soft_shrink.py", device, **options)
        else:
            done = runner.script("use_soft_shrink.py", device, **options)
        assert listing(site) == before
        return done

    with ExitStack() as stack:
        forks = {
            python: stack.enter_context(fork_server(opkiln, tmp_path_factory, python))
            for python in PYTHONS
        }
        yield run


def compiled(done):
    return "building soft_shrink" in done.stderr


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return shutil.copytree(EXAMPLES / "one_wheel", tmp_path_factory.mktemp("maker") / "project")


@pytest.fixture(scope="module")
def plain_wheel(opkiln, project, tmp_path_factory):
    return make_wheel(opkiln, shutil.copytree(project, tmp_path_factory.mktemp("plain") / "copy"))


@pytest.fixture(scope="module")
def wheel(opkiln, project):
    """With an archive for each TensorFlow, made as docs/shipping.md says."""
    for python in PYTHONS:
        opkiln.build(*SOURCES, "--python", python, cwd=project, env=NO_GPU)
    opkiln("cache", "export", "soft_shrink/prebuilt.kiln", "soft_shrink", cwd=project)
    return make_wheel(opkiln, project)


@pytest.fixture
def no_compiler(tmp_path):
    (tmp_path / "empty").mkdir()
    return {"PATH": tmp_path / "empty", "CXX": None}


@needs_old
def test_one_wheel_builds_at_first_import_on_two_releases(use, opkiln, plain_wheel, tmp_path):
    site = install(plain_wheel, tmp_path)
    runs = [use(opkiln, python, site) for python in PYTHONS]
    assert len({done.stdout for done in runs}) == 2


def test_an_archive_needs_no_compiler_and_is_read_once(use, fresh, wheel, tmp_path, no_compiler):
    site = install(wheel, tmp_path)
    for python in PYTHONS:
        assert "opkiln:" not in use(fresh, python, site, no_compiler).stderr
    (site / "soft_shrink").chmod(0o755)
    (site / "soft_shrink/prebuilt.kiln").unlink()
    assert "opkiln:" not in use(fresh, PYTHONS[-1], site, no_compiler).stderr


def test_an_archive_serves_a_machine_with_another_compiler(use, fresh, wheel, tmp_path):
    other = tmp_path / "g++"
    other.write_text(f'#!/bin/sh\nexec {shutil.which("g++")} "$@"\n')
    other.chmod(0o755)
    assert not compiled(use(fresh, sys.executable, install(wheel, tmp_path), {"CXX": other}))


def edit(site):
    source = site / "soft_shrink/soft_shrink.cc"
    source.chmod(0o644)
    source.write_text(f'{source.read_text()}static const char *unused = "{site}";\n')


def test_an_archive_that_does_not_match_leads_to_a_build(use, opkiln, wheel, tmp_path, no_compiler):
    site = install(wheel, tmp_path)
    edit(site)
    failed = use(opkiln, sys.executable, site, no_compiler, check=False)
    assert failed.returncode == 1 and "prebuilt.kiln has no library for this" in failed.stderr
    assert "soft_shrink.cc changed" in failed.stderr and "C++ compiler" in failed.stderr
    assert compiled(use(opkiln, sys.executable, site))


def test_a_damaged_archive_is_named_and_passed_over(use, fresh, wheel, tmp_path, no_compiler):
    site = install(wheel, tmp_path)
    archive = site / "soft_shrink/prebuilt.kiln"
    archive.chmod(0o644)
    archive.write_bytes(archive.read_bytes()[:-100])
    said = use(fresh, sys.executable, site, no_compiler, check=False).stderr
    assert "cut short; using the sources" in said and "C++ compiler" in said


@pytest.mark.gpu
def test_the_wheel_runs_on_a_gpu(use, opkiln, plain_wheel, tmp_path):
    use(opkiln, sys.executable, install(plain_wheel, tmp_path), device="GPU")


@pytest.mark.gpu
def test_an_archive_runs_on_a_gpu_with_no_compiler(use, opkiln, fresh, tmp_path, no_compiler):
    copy = shutil.copytree(EXAMPLES / "one_wheel", tmp_path / "project")
    opkiln.build(*SOURCES, cwd=copy)
    opkiln("cache", "export", "soft_shrink/prebuilt.kiln", "soft_shrink", cwd=copy)
    site = install(make_wheel(opkiln, copy), tmp_path)
    assert not compiled(use(fresh, sys.executable, site, no_compiler, device="GPU"))
