"""The packages, installed outside the checkout, and what comes with them."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest

from support import EXAMPLES, ROOT, SCRIPTS

PROGRAMS = ["opkiln", "opkiln-worker", "opkilnd"]
# What any machine that runs TensorFlow has.
SYSTEM_LIBRARIES = r"lib(c|m|dl|rt|pthread|resolv|z|gcc_s|stdc\+\+)\.so"


@pytest.fixture
def prefix(tmp_path):
    """A new environment that sees this one's TensorFlow and build tools."""
    folder = tmp_path / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (site,) = folder.glob("lib/python*/site-packages")
    (site / "outer.pth").write_text(sysconfig.get_path("purelib"))
    return folder


def install(opkiln, prefix, *args):
    pip = [prefix / "bin/python", "-m", "pip", "install", "--no-deps", "--ignore-installed"]
    opkiln.execute(*pip, *args, env={"PYTHONPATH": None})


def check_installation(opkiln, prefix):
    for program in PROGRAMS:
        assert (prefix / "bin" / program).read_bytes()[:4] == b"\x7fELF"
    for pattern in (
        "lib/python*/site-packages/opkiln/py.typed",
        "share/man/man1/opkiln.1",
        "share/bash-completion/completions/opkiln",
        "share/zsh/site-functions/_opkiln",
    ):
        assert list(prefix.glob(pattern)), pattern
    shutil.copytree(EXAMPLES / "bias_act", prefix.parent / "bias_act")
    env = dict.fromkeys(["PYTHONPATH", "OPKILN_EXECUTABLE", "OPKILN_PYTHON"])
    env["OPKILN_DAEMON"] = "off"
    done = opkiln.execute(
        prefix / "bin/python", SCRIPTS / "use_installation.py", cwd=prefix.parent, env=env
    )
    assert done.stdout == "[[2.0, -1.0]]\n"


def test_the_wheel_is_self_contained(opkiln, prefix):
    wheel = os.environ.get("OPKILN_TEST_WHEEL")
    if not wheel:
        pytest.skip("OPKILN_TEST_WHEEL does not name the result of `make wheel`")
    assert "-py3-none-manylinux" in wheel
    install(opkiln, prefix, wheel)
    listed = opkiln.execute("ldd", *(prefix / "bin" / program for program in PROGRAMS)).stdout
    libraries = dict(re.findall(r"(\S+) => (.*)", listed))
    outside = [name for name, path in libraries.items() if not path.startswith(str(prefix))]
    assert [name for name in outside if not re.match(SYSTEM_LIBRARIES, name)] == []
    assert any("glib" in name for name in libraries) and any("libuv" in name for name in libraries)
    check_installation(opkiln, prefix)


def test_pip_installs_from_a_git_url(opkiln, prefix):
    pytest.importorskip("mesonpy")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    quickly = "--config-settings=setup-args=-Doptimization=0"
    install(opkiln, prefix, "--no-build-isolation", quickly, f"git+{ROOT.as_uri()}")
    check_installation(opkiln, prefix)


@pytest.mark.parametrize("system", ["darwin", "windows"])
def test_other_systems_get_one_sentence(opkiln, tmp_path, system):
    (tmp_path / "cross.ini").write_text(
        f"[host_machine]\nsystem = '{system}'\ncpu_family = 'x86_64'\ncpu = 'x86_64'\n"
        "endian = 'little'\n"
    )
    setup = ["meson", "setup", "--cross-file", tmp_path / "cross.ini", tmp_path / "build", ROOT]
    done = opkiln.execute(*setup, check=False)
    (error,) = re.findall(r"ERROR.*", done.stdout)
    assert done.returncode != 0 and "Linux only" in error and "WSL2" in error


def verbs_and_flags(opkiln):
    """What --help lists, but for the verb that only clients use."""
    verbs = set(re.findall(r"^  ([a-z]+) +[A-Z]", opkiln("--help").stdout, re.M)) - {"request"}
    flags = set(re.findall(r"^  (-[-\w]+)", opkiln("build", "--help").stdout, re.M))
    assert {"build", "run"} <= verbs and {"--arch", "-I"} <= flags
    return verbs, flags


def test_bash_completes_what_help_lists(opkiln):
    def complete(*words):
        script = (
            'source "$0"; COMP_WORDS=(opkiln "$@") COMP_CWORD=$#; _opkiln; echo ${COMPREPLY[*]}'
        )
        done = opkiln.execute("bash", "-c", script, ROOT / "client/completions/opkiln.bash", *words)
        return set(done.stdout.split())

    verbs, flags = verbs_and_flags(opkiln)
    assert verbs <= complete("") and flags <= complete("build", "-")
    assert complete("cache", "ver") == {"verify"}
    assert complete("build", "--device-compiler", "nv") == {"nvrtc", "nvcc"}


def test_zsh_completes_what_help_lists(opkiln):
    if not shutil.which("zsh"):
        pytest.skip("zsh is not installed")
    path = ROOT / "client/completions/_opkiln"
    opkiln.execute("zsh", "-n", path)
    verbs, flags = verbs_and_flags(opkiln)
    assert verbs <= set(re.findall(r"'(\w+):", path.read_text()))
    assert flags <= set(re.findall(r"'\*?(-[-\w]+)", path.read_text()))


def test_each_flag_reaches_the_daemon_python_and_the_manual():
    """A member that the daemon's schema lacks would be ignored without a word."""

    def found(pattern, path):
        return set(re.findall(pattern, (ROOT / path).read_text()))

    members = found(r'\.member = "(\w+)"', "client/options.c") - {"json"}
    assert "fast_math" in members
    assert members <= found(r"FIELD_\w+\(Options, (\w+)", "ops/options.c")
    assert members <= found(r"`(\w+)`", "docs/protocol.md")
    assert members == found(r'\n    "(\w+)": ', "client/python/opkiln/_builds.py")
    keywords = members - {"print_commands"}
    assert keywords <= found(r"`(\w+)`", "client/python/opkiln/__init__.py")
    assert keywords <= found(r"`(\w+)`", "docs/usage.md")


def test_the_man_pages_cover_what_help_lists(opkiln):
    if not shutil.which("groff"):
        pytest.skip("groff is not installed")
    for page in (ROOT / "client/man").iterdir():
        assert opkiln.execute("groff", "-man", "-ww", "-z", "-Tascii", page).stderr == ""
    text = (ROOT / "client/man/opkiln.1").read_text().replace("\\-", "-")
    entries = set(re.findall(r'^\.TP\n\.B[IR]? "?([-\w]+)', text, re.M))
    verbs, flags = verbs_and_flags(opkiln)
    assert verbs | flags <= entries
