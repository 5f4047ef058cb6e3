"""`opkiln run --py2`, with Python 2.7 as the oracle."""

import sys

import pytest

from marks import needs_oracles
from op_sources import write
from support import OLD_PROGRAMS, ORACLES

PYTHONS = [sys.executable, pytest.param(ORACLES / "py3/bin/python", marks=needs_oracles)]


@pytest.fixture(params=PYTHONS, ids=["usual", "newest"])
def py2(request, opkiln, tmp_path):
    def run(*args, files=None, **options):
        write(tmp_path, files or {})
        return opkiln("run", "--py2", request.param, *args, cwd=tmp_path, **options)

    return run


@needs_oracles
@pytest.mark.parametrize("name", ["syntax", "meaning", "library", "packages"])
def test_the_output_is_that_of_2_7(opkiln, py2, tmp_path, name):
    program = OLD_PROGRAMS / "py2" / f"{name}.py"
    command = [ORACLES / "py2/bin/python", "-B", program, tmp_path, "oracle"]
    expected = opkiln.execute(*command, env={"PYTHONPATH": None}).stdout
    assert expected.count("\n") > 4
    assert py2(program, tmp_path, "new").stdout == expected


def test_every_row_for_a_library_has_its_successor(opkiln):
    code = """
from opkiln._legacy import names, proxies
rows = {**names.LIBRARIES, **names.PYTHON2}.keys() - {"Tkinter"}  # which Python may lack
print(len([proxies.FOR_PYTHON2.find(name) for name in rows]))
"""
    assert int(opkiln("run", "--py2", sys.executable, "-c", code).stdout) > 100


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfif 1:\r\n\tprint 7/2, u'\xc3\xa9'\r\n",
        b"# coding: latin-1\nif 1:\n  print 7/2, u'\xe9'",
        b"if 1:\r  print 7/2, u'\xc3\xa9'  # no final newline",
        b"\x0c\nif 1:\n        x = 7\n\tprint x/2, \\\n u'\xc3\xa9'\n   ",
    ],
)
def test_files_as_people_save_them(py2, tmp_path, data):
    (tmp_path / "main.py").write_bytes(data)
    assert py2("main.py", env={"PYTHONUTF8": 1}).stdout == "3 é\n"


def test_a_traceback_has_the_real_files_and_lines_and_no_file_changes(py2, tmp_path):
    files = {
        "main.py": "\nimport part\n",
        "part.py": "def f((a, b)):\n  print a\n  a / b\nf((1, 0))\n",
    }
    done = py2("main.py", files=files, check=False, env={"PYTHONDONTWRITEBYTECODE": None})
    places = [line.strip() for line in done.stderr.splitlines() if line.startswith("  File")]
    assert done.returncode == 1 and places[:3] == [
        f'File "{tmp_path}/main.py", line 2, in <module>',
        f'File "{tmp_path}/part.py", line 4, in <module>',
        f'File "{tmp_path}/part.py", line 3, in f',
    ]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1\nprint x +\n", 'main.py", line 2'),
        ("x = 1\ny = (\n", "SyntaxError"),
        ("if 1:\n    x = 1\n  y = 2\n", "line 3"),
        ("print 1\ndef f():\n  from os import *\n", "line 3"),
        ("def f():\n  x = 1\n  exec 'x = 2'\n  return x\nf()\n", "exec assigned 'x'"),
    ],
)
def test_what_cannot_be_converted_is_an_error(py2, text, words):
    done = py2("main.py", files={"main.py": text}, check=False)
    assert done.returncode == 1 and words in done.stderr


def test_a_file_in_another_encoding_than_it_says_is_named(py2, tmp_path):
    (tmp_path / "main.py").write_bytes(b"# coding: utf-8\nx = 1\nprint '\xe9'\n")
    done = py2("main.py", check=False)
    assert f"cannot read {tmp_path}/main.py" in done.stderr and "fix: save it" in done.stderr


def test_python_3_files_and_installed_packages_keep_their_meaning(py2):
    files = {
        "main.py": "import new, old, other, commands\nprint new.X, old.X, other.X, commands.X\n",
        "other/__init__.py": "X = 1 / 4\n",
        "other-1.dist-info/RECORD": "other/__init__.py,,\n",
        "new.py": "import math\nX = f'{1 / 2} {math.ceil(0.5)}'\n",
        "commands.py": "X = 'own'\n",
        "lib/site-packages/old.py": "X = 1 / 2\n",
    }
    done = py2("main.py", files=files, env={"PYTHONPATH": "lib/site-packages"})
    assert done.stdout == "0.5 1 0.5 0.25 own\n"
    assert "new.py has syntax that Python 2 lacks" in done.stderr


def test_spawned_processes_and_exit_status(py2):
    text = """
import multiprocessing, sys
def half(n): return n / 2
if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        sys.exit(pool.apply(half, [int(sys.argv[1])]))
"""
    assert py2("main.py", "15", files={"main.py": text}, check=False).returncode == 7


def test_pytest_runs_python_2_tests(opkiln, tmp_path):
    write(tmp_path, {"test_old.py": "def test_it():\n    assert 1 / 2 == 0\n"})
    done = opkiln("run", "--py2", sys.executable, "-m", "pytest", cwd=tmp_path)
    assert "1 passed" in done.stdout


def test_install_converts_later_imports_and_children(opkiln, tmp_path):
    write(tmp_path, {"old.py": "print 7 / 2\n"})
    code = """
import opkiln, subprocess, sys
opkiln.install(py2=True)
import old
sys.stdout.flush()
subprocess.run([sys.executable, "old.py"], check=True)
"""
    assert opkiln.one_liner(code, cwd=tmp_path).stdout == "3\n3\n"


def test_a_missing_converter_names_its_install_command(opkiln, tmp_path):
    write(tmp_path, {"old.py": "print 1\n"})
    opkiln.execute(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    done = opkiln("run", "--py2", tmp_path / "bare/bin/python", "old.py", cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert done.stderr.endswith(f"fix: {tmp_path}/bare/bin/python -m pip install 'opkiln[tf1]'\n")


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "print 'a'\n"},
        {"main.py": "try: pass\nexcept OSError, error: pass\n"},
        {"main.py": "mode = 0755\n"},
        {"main.py": "if 1:\n\tx = 1\n        y = 2\n"},
        {"main.py": "xrange(2)\n"},
        {"main.py": "{}.iteritems()\n"},
        {"main.py": "{1: 2}.keys()[0]\n"},
        {"main.py": "import cPickle\n"},
        {"main.py": "import a\n", "a/__init__.py": "import b\n", "a/b.py": ""},
    ],
)
def test_without_the_flag_a_failure_names_it(opkiln, tmp_path, files):
    write(tmp_path, files)
    done = opkiln("run", sys.executable, "main.py", cwd=tmp_path, check=False)
    assert done.returncode == 1 and done.stderr.endswith("run it with `opkiln run --py2`\n")
    opkiln("run", "--py2", sys.executable, "main.py", cwd=tmp_path)


@pytest.mark.parametrize(
    "text", ["1 / 0", "import absent_module", "x = = 0.05", "import os; os.no"]
)
def test_other_failures_name_no_flag(opkiln, text):
    done = opkiln("run", sys.executable, "-c", text, check=False)
    assert done.returncode == 1 and "opkiln" not in done.stderr
