"""The packages, installed outside the checkout, and what comes with them."""

import os
import platform
import re
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from rig import source
from support import EXAMPLES, ROOT, SCRIPTS

PROGRAMS = ["opkiln", "opkiln-worker", "opkilnd"]
# What any machine that runs TensorFlow has.
SYSTEM_LIBRARIES = r"lib(c|m|dl|rt|pthread|resolv|z|gcc_s|stdc\+\+)\.so"
WHEEL = os.environ.get("OPKILN_TEST_WHEEL")
TOOLCHAIN = ROOT / "build/manylinux/env"
SITE = Path(sysconfig.get_path("purelib"))
NOBODY = 65534
needs_wheel = pytest.mark.skipif(
    not WHEEL, reason="OPKILN_TEST_WHEEL does not name the result of `make wheel`"
)


class Installation:
    """A new environment in a user's home, with the pip that Python ships and no package index."""

    def __init__(self, opkiln, home, python=sys.executable, user=(), env=None):
        self.opkiln, self.home, self.user, self.prefix = opkiln, home, user, home / "env"
        self.env = {
            **dict.fromkeys(["PYTHONPATH", "OPKILN_EXECUTABLE", "OPKILN_PYTHON"]),
            "PATH": f"{self.prefix}/bin:{opkiln.env['PATH']}",
            "OPKILN_DAEMON": "off",
            "PIP_NO_INDEX": "1",
            **(env or {}),
        }
        self.run(python, "-m", "venv", self.prefix)
        (self.site,) = self.prefix.glob("lib/python*/site-packages")
        for package in SITE.glob("nvidia_cuda_*.dist-info"):  # what the extra asks for
            (self.site / package.name).symlink_to(package)

    def run(self, *argv, cwd=None, env=None):
        env = {**self.env, **(env or {})}
        return self.opkiln.execute(*self.user, *argv, cwd=cwd or self.home, env=env).stdout

    def see_outer_packages(self):
        """TensorFlow, NVRTC and the build tools."""
        (self.site / "outer.pth").write_text(str(SITE))

    def follow(self, page, word, **options):
        """Runs the page's one line that installs with that word in it, as it stands there."""
        (line,) = re.findall(f"^pip install .*{re.escape(word)}.*", (ROOT / page).read_text(), re.M)
        self.run("sh", "-c", line, **options)

    def check(self):
        for program in PROGRAMS:
            assert (self.prefix / "bin" / program).read_bytes()[:4] == b"\x7fELF"
        for pattern in (
            "lib/python*/site-packages/opkiln/py.typed",
            "share/man/man1/opkiln.1",
            "share/bash-completion/completions/opkiln",
            "share/zsh/site-functions/_opkiln",
        ):
            assert list(self.prefix.glob(pattern)), pattern
        shutil.copytree(EXAMPLES / "bias_act", self.home / "bias_act")
        script = shutil.copy(SCRIPTS / "use_installation.py", self.home)
        assert self.run(self.prefix / "bin/python", script) == "[[2.0, -1.0]]\n"


def open_to_all(path):
    return all(folder.stat().st_mode & 0o001 for folder in path.resolve().parents)


def python_for_all(folder):
    """This Python, or a copy where it lies in root's home; and the variables that it needs."""
    python, base = Path(sys.executable).resolve(), Path(sys.base_prefix)
    if open_to_all(python):
        return python, {}
    unused = shutil.ignore_patterns("site-packages", "test", "idlelib", "*.opt-?.pyc", "*.a")
    shutil.copytree(base / "lib", folder / "lib", ignore=unused, symlinks=True)
    (folder / "bin").mkdir()
    return shutil.copy(python, folder / "bin"), {"LD_LIBRARY_PATH": folder / "lib"}


@pytest.fixture(scope="module")
def from_wheel(opkiln):
    """The wheel, installed with the README's line by a user who is not root."""
    with tempfile.TemporaryDirectory(prefix="opkiln-user-") as name:
        home, python, user, env = Path(name), sys.executable, [], {}
        if os.geteuid() == 0:
            python, env = python_for_all(home / "python")
            user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
            os.chown(home, NOBODY, NOBODY)
        env.update(dict.fromkeys(name for name in opkiln.env if name.startswith("XDG_")))
        env.update(HOME=home, OPKILN_CACHE_DIR=None, PIP_CONFIG_FILE=os.devnull)
        installation = Installation(opkiln, home, python, user, env)
        (home / "dist").mkdir()
        shutil.copy(WHEEL, home / "dist")
        installation.follow("README.md", ".whl")
        yield installation


@needs_wheel
def test_auditwheel_confirms_manylinux_2_28(opkiln):
    tag = f"manylinux_2_28_{platform.machine()}"
    assert WHEEL.endswith(f"-py3-none-{tag}.whl")
    shown = " ".join(
        opkiln.execute(sys.executable, "-m", "auditwheel", "show", WHEEL).stdout.split()
    )
    assert f'consistent with the following platform tag: "{tag}"' in shown, shown


@needs_wheel
def test_the_wheel_is_self_contained(opkiln, from_wheel):
    prefix = from_wheel.prefix
    listed = opkiln.execute("ldd", *(prefix / "bin" / program for program in PROGRAMS)).stdout
    libraries = dict(re.findall(r"(\S+) => (.*)", listed))
    outside = [name for name, path in libraries.items() if not path.startswith(str(prefix))]
    assert [name for name in outside if not re.match(SYSTEM_LIBRARIES, name)] == []
    assert any("glib" in name for name in libraries) and any("libuv" in name for name in libraries)
    bundled = list(prefix.glob("lib/opkiln/*"))
    assert [path for path in bundled if bytes(TOOLCHAIN) in path.read_bytes()] == []

    (licences,) = from_wheel.site.glob("opkiln-*.dist-info/licenses/bundled")
    packages = [line.split()[0] for line in (licences / "PACKAGES").read_text().splitlines()[1:]]
    assert len(packages) == len(bundled)
    for package in set(packages) - {"libsqlite"}:  # which is in the public domain
        texts = [path for path in (licences / package).rglob("*") if path.is_file()]
        assert any(text.stat().st_size > 500 for text in texts), package


@needs_wheel
def test_a_user_who_is_not_root_runs_an_example_with_the_wheel(from_wheel):
    if from_wheel.user and not open_to_all(SITE):
        pytest.skip(f"only root can read the TensorFlow in {SITE}")
    from_wheel.see_outer_packages()
    from_wheel.check()
    built = list(from_wheel.home.glob(".cache/opkiln/v1/blobs/*/*.so"))
    assert built and all(path.stat().st_uid != 0 for path in built)


@needs_wheel
def test_the_wheel_builds_on_glibc_2_28_and_shares_a_source_builds_cache(rig, from_wheel):
    (loader,) = TOOLCHAIN.glob("*/sysroot/lib64/ld-2.28.so")
    search = f"{from_wheel.prefix}/lib/opkiln:{loader.parent}:{TOOLCHAIN}/lib"
    for program in PROGRAMS:
        copy = shutil.copy(from_wheel.prefix / "bin" / program, rig.folder)
        rig.execute(TOOLCHAIN / "bin/patchelf", "--set-interpreter", loader, copy)
        rig.execute(TOOLCHAIN / "bin/patchelf", "--force-rpath", "--set-rpath", search, copy)
    # Both run outside their environments, of which only one has CUDA's wheels.
    from_source, rig.exe = str(rig.copy_programs() / "opkiln"), str(rig.folder / "opkiln")
    rig.write("op.cc", source(7))
    assert rig.result() == (7, "miss")
    assert "/libc-2.28.so" in Path(f"/proc/{rig.status()['pid']}/maps").read_text()
    rig("stop")
    rig.exe = from_source
    assert rig.result() == (7, "hit")


def test_make_wheel_says_how_to_get_micromamba(opkiln, tmp_path):
    script = ROOT / "tools/wheel_toolchain.sh"
    (tmp_path / "cat").symlink_to(shutil.which("cat"))
    done = opkiln.execute(script, tmp_path / "toolchain", env={"PATH": tmp_path}, check=False)
    assert done.returncode == 1 and "needs micromamba" in done.stderr
    assert "conda create" in done.stderr and not (tmp_path / "toolchain").exists()


def test_pip_installs_from_a_git_url(opkiln, tmp_path):
    pytest.importorskip("mesonpy")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    installation = Installation(opkiln, tmp_path)
    installation.see_outer_packages()
    env = {
        "PIP_NO_BUILD_ISOLATION": "0",  # which pip reads as "no isolation"
        "PIP_IGNORE_INSTALLED": "1",  # the outer packages include an opkiln
        "PIP_NO_DEPS": "1",
        "CFLAGS": "-O0",
    }
    installation.follow("docs/install.md", "git+", cwd=ROOT, env=env)
    installation.check()


def test_an_old_glib_is_told_the_way_round(opkiln, tmp_path):
    (tmp_path / "glib-2.0.pc").write_text(
        "Name: GLib\nDescription: as on RHEL 8\nVersion: 2.56.4\n"
    )
    env = {"PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": None}
    done = opkiln.execute("meson", "setup", tmp_path / "build", ROOT, env=env, check=False)
    (error,) = re.findall(r"ERROR.*", done.stdout)
    assert done.returncode != 0 and "GLib 2.68" in error and "make wheel" in error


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
