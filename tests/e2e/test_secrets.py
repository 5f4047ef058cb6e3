"""A credential in any setting, the right one or not, is in nothing that opkiln prints or stores."""

import base64
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import remotes
import support
from rig import source, write

TABLE = (support.ROOT / "cache" / "settings.c").read_text()
ROWS = re.findall(r'\{"([\w ]+)",\s+\w+,\s+AT\(\w+\)(?:,\s+"(\w+)",\s+"(\w+)")?\}', TABLE)
PASSWORD = "hunter2hunter"
TOKEN = "q7Lw2ZxN9bTe4KcV1mYs8HdR"
# These take any word for the name of a folder.
FOLDERS = ("OPKILN_CACHE_DIR", "OPKILN_REMOTE")

pytestmark = pytest.mark.parametrize("rig", ["plain"], indirect=True)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return remotes.key_pair(tmp_path_factory.mktemp("keys"), "lab")


@pytest.fixture(scope="module")
def resolver(tmp_path_factory):
    """Keeps a token that is taken for a host from being looked up."""
    return remotes.stalls_library(tmp_path_factory.mktemp("stalls"))


def echo(headers):
    """An error that repeats the whole request."""
    told = " ".join(headers.values()).replace("&", "&amp;")
    return remotes.s3_error(403, "AccessDenied", told, f"<Region>{told}</Region>")


@pytest.fixture
def server(rig, keys, resolver):
    rig.write("op.cc", source(7))
    rig.env["LD_PRELOAD"] = resolver
    rig.build("op.cc")
    with remotes.mock(script=[echo] * 10000) as store:
        store.address = store.url.partition("//")[2]
        rig.env.update(
            OPKILN_REMOTE="s3://lab",
            AWS_ENDPOINT_URL=store.url,
            AWS_ACCESS_KEY_ID="builder",
            AWS_SECRET_ACCESS_KEY="something",
            OPKILN_SIGNING_KEY=keys.private,
            OPKILN_TRUSTED_KEYS=keys.public,
        )
        yield store


def with_a_form(keys, address):
    """Values that can be told from any name, each with the part of it that must not be seen."""
    pem = keys.private.read_text()
    body = pem.splitlines()[1]
    longest = max(body[21:].split("/"), key=len)
    encoded = base64.b64encode(pem.encode()).decode()
    return [
        (pem, longest),
        (encoded, encoded[70:90]),
        (f"ghp_{TOKEN}", TOKEN),
        (f"htps://me:{PASSWORD}@{address}/x", PASSWORD),
        (f"http://{address}/x?X-Amz-Signature={PASSWORD}", PASSWORD),
    ]


def credentials(keys, address):
    return [
        *with_a_form(keys, address),
        (f"/{TOKEN}/k+", TOKEN),
        (f"me:{PASSWORD}@{address}/x", PASSWORD),
        (f"http://me:{PASSWORD}@{address}", PASSWORD),
        (f"http://me:{PASSWORD}", PASSWORD),
        (f"{PASSWORD}\n", PASSWORD),
        (PASSWORD, PASSWORD),
    ]


def everything_said(rig, commands, env):
    done = [rig(*words.split(), env=env, check=False) for words in commands]
    assert all(one.returncode >= 0 for one in done)
    return "".join(one.stdout + one.stderr for one in done)


def assert_not_stored(rig, parts):
    for path in [*rig.cache.rglob("*"), *rig.project.rglob("*")]:
        stored = str(path).encode() + (path.read_bytes() if path.is_file() else b"")
        assert not [part for part in parts if part.encode() in stored], path


def test_every_setting(rig, server, keys):
    assert len(ROWS) == TABLE.count(" AT(") - 1 > 20
    commands = ["build op.cc -DOTHER --no-build -v", "cache push --json", "cache stats --json"]
    values = credentials(keys, server.address)

    def try_row(row):
        names, group, key = row[0].split(), row[1], row[2]
        for number, (value, part) in enumerate(values):
            if value == PASSWORD and names[0] in FOLDERS:
                continue
            # Another time-out is another remote, which an earlier failure has not barred.
            env = {"OPKILN_REMOTE_TIMEOUT": 60 + number + 20 * ROWS.index(row)}
            env.update(dict.fromkeys(names))
            env[names[number % len(names)]] = value
            assert part not in everything_said(rig, commands, env), (names, value)
            if not key or (part == value.strip() and names[0] in FOLDERS):
                continue
            home = rig.folder / key
            write(home / "opkiln" / "config.ini", f"[{group}]\n{key} = {value}\n")
            env.update(dict.fromkeys(names), XDG_CONFIG_HOME=home)
            assert part not in everything_said(rig, commands[1:2], env), (key, value)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(try_row, ROWS))
    assert server.requests
    assert_not_stored(rig, {part for _, part in values})


def test_the_setting_is_named_instead(rig, server, keys):
    pem = keys.private.read_text()
    for name in ("OPKILN_SIGNING_KEY", "OPKILN_REMOTE", "OPKILN_CACHE_DIR", "AWS_REGION"):
        assert name in rig("cache", "push", env={name: pem}, check=False).stderr
    # A plain word is known for a password where it is also set as one.
    env = {"OPKILN_CACHE_DIR": PASSWORD, "OPKILN_REMOTE_PASSWORD": PASSWORD}
    assert "OPKILN_CACHE_DIR names no folder" in rig.error("op.cc", env=env)["message"]
    env = {"OPKILN_TRUSTED_KEYS": f"{keys.public}:{PASSWORD}"}
    assert "entry 2 of OPKILN_TRUSTED_KEYS" in everything_said(rig, ["build op.cc -DX"], env)


def test_flags_and_the_variables_for_tools(rig, server, keys):
    rig.env["OPKILN_REMOTE"] = "off"
    for value, part in with_a_form(keys, server.address)[::3]:
        for flag in ("--cxx=", "--python=", "--arch=", "--device-compiler=", "--key=", "-o/"):
            done = rig("build", "op.cc", f"-DN={len(value)}", flag + value + "/x", check=False)
            assert done.returncode > 0 and part not in done.stdout + done.stderr, flag
        for names in ("CXX OPKILN_ARCH CUDA_HOME CUDA_VISIBLE_DEVICES", "OPKILN_PYTHON"):
            env = dict.fromkeys(names.split(), value)
            said = everything_said(rig, ["doctor", "doctor --json", "status"], env)
            assert "***" in said and part not in said, names


def test_a_python_exception(rig, server, keys):
    value, part = with_a_form(keys, server.address)[0]
    env = {"PYTHONPATH": support.ROOT / "client" / "python", "OPKILN_EXECUTABLE": rig.exe}
    for name in ("OPKILN_MAX_SIZE", "OPKILN_CACHE_DIR"):
        code = "import opkiln; opkiln.build('op.cc')"
        done = rig.execute(sys.executable, "-c", code, env={**env, name: value}, check=False)
        assert "BuildError" in done.stderr and name in done.stderr and part not in done.stderr
