"""Building once for many machines: remote stores, trust, faults, and archives."""

import importlib.util
import itertools
import os
import shutil
import socket
import subprocess
import venv
import zipfile
from pathlib import Path

import pytest

import machines
import remotes
from machines import write_op
from remotes import SECRET, s3_error, wait_until
from support import CASES, SCRIPTS


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return remotes.key_pair(tmp_path_factory.mktemp("keys"), "lab")


@pytest.fixture(scope="module")
def op(tmp_path_factory):
    return write_op(tmp_path_factory.mktemp("op"), 7)


@pytest.fixture(scope="module")
def machine(opkiln, keys, tmp_path_factory):
    def make(remote=None, **settings):
        settings = {"OPKILN_REMOTE": remote, "OPKILN_TRUSTED_KEYS": keys.public, **settings}
        return machines.Machine(opkiln, tmp_path_factory.mktemp("machine"), **settings)

    return make


@pytest.fixture(scope="module")
def builder(machine, op, keys):
    """A machine that has built `op`, and can push it anywhere."""
    made = machine(OPKILN_SIGNING_KEY=keys.private)
    made.library = Path(made.build(op)["path"]).read_bytes()
    return made


@pytest.fixture(scope="module")
def shelf(builder):
    """The files of a remote store that holds `op`."""
    with remotes.mock() as server:
        builder("cache", "push", env={"OPKILN_REMOTE": server.url})
        return server.files


@pytest.fixture(scope="module")
def nginx(tmp_path_factory):
    with remotes.nginx(tmp_path_factory.mktemp("nginx")) as server:
        yield server


def assert_no_secret(node, *texts):
    stats = node("cache", "stats").stdout + node("cache", "stats", "--json").stdout
    assert SECRET not in "".join(texts) + stats
    for path in node.cache.rglob("*"):
        assert not path.is_file() or SECRET.encode() not in path.read_bytes(), path


def round_trip(builder, machine, op, remote, **settings):
    builder("cache", "push", env={"OPKILN_REMOTE": remote, **settings})
    node = machine(remote, **settings)
    library = node.build(op)
    assert library["cache"] == "remote", library["said"]
    assert Path(library["path"]).read_bytes() == builder.library
    assert_no_secret(node, library["said"])


def assert_bounded_miss(node, op, reason):
    library = node.build(op)
    assert library["cache"] == "miss"
    assert "warning" in library["said"] and reason in library["said"]
    assert_no_secret(node, library["said"])


def mirror_environment(folder):
    """This environment at another path. Hard links would change its ctimes under other tests."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    tensorflow = Path(importlib.util.find_spec("tensorflow").origin).parent
    (packages / "tensorflow").mkdir()
    for entry in [*tensorflow.parent.iterdir(), *tensorflow.iterdir()]:
        if entry != tensorflow:
            (packages / entry.relative_to(tensorflow.parent)).symlink_to(entry)


def test_a_node_with_no_compiler_runs_what_another_built(opkiln, machine, keys, nginx, tmp_path):
    remote = f"http://{nginx.http}/lab"
    sources = sorted(path.name for path in (CASES / "functor_pair").glob("*.cc"))
    for name in ("first", "second/checkout"):
        shutil.copytree(CASES / "functor_pair", tmp_path / name)
    with open(tmp_path / "first" / sources[0], "a") as one:  # not yet in the shared cache
        one.write(f"// {tmp_path.parent.name} {os.getpid()}\n")
    shutil.copy(tmp_path / "first" / sources[0], tmp_path / "second/checkout")
    login = machine(remote, OPKILN_SIGNING_KEY=keys.private, OPKILN_CACHE_DIR=opkiln.cache)
    built = login.build(*sources, "--arch", "sm_80,sm_90", cwd=tmp_path / "first")
    assert built["cache"] == "miss"
    wait_until(lambda: list(nginx.data.glob("lab/ac/*")))

    environment = tmp_path / "environment"
    mirror_environment(environment)
    (tmp_path / "empty").mkdir()
    node = machine(remote, PATH=tmp_path / "empty", CXX=None)
    python = environment / "bin" / "python"
    flags = [*sources, "--python", python]
    here = {"cwd": tmp_path / "second/checkout"}
    library = node.build(*flags, "--no-build", "--arch", "sm_90", **here)
    assert (library["cache"], library["archs"]) == ("remote", built["archs"])
    assert not list(machines.records(node.cache, "object"))
    assert node.build(*flags, "--arch", "sm_80", **here)["cache"] == "hit"

    missed = node("build", *flags, "--no-build", "--arch", "sm_70", check=False, **here)
    assert missed.returncode == 1 and "sm_70" in missed.stderr

    node("build", *flags, "--no-build", "--arch", "sm_90", "-o", tmp_path / "model.so", **here)
    shutil.rmtree(node.cache)
    shown = opkiln.execute(python, SCRIPTS / "run_without_opkiln.py", tmp_path / "model.so")
    tensorflow, result = shown.stdout.splitlines()
    assert tensorflow.startswith(str(environment))
    assert float(result) == pytest.approx(6)


def test_nginx_with_basic_authentication(builder, machine, op, nginx):
    round_trip(builder, machine, op, f"http://lab:{SECRET}@{nginx.http}/basic/a")
    remote = f"http://{nginx.http}/basic/b/"
    login = {"OPKILN_REMOTE_USER": "lab", "OPKILN_REMOTE_PASSWORD": SECRET}
    round_trip(builder, machine, op, remote, **login)
    assert_bounded_miss(machine(f"http://guest:{SECRET}@{nginx.http}/basic/a"), op, "401")


def test_nginx_with_a_token_over_tls(builder, machine, op, nginx):
    remote = f"https://{nginx.https}/bearer"
    token = {"OPKILN_REMOTE_TOKEN": SECRET}
    round_trip(builder, machine, op, remote, SSL_CERT_FILE=nginx.certificate, **token)
    assert_bounded_miss(machine(remote, **token), op, "certificate")


def test_the_wheel_verifies_tls_with_the_systems_libcurl(opkiln, builder, nginx, tmp_path):
    if not os.environ.get("OPKILN_TEST_WHEEL"):
        pytest.skip("OPKILN_TEST_WHEEL does not name the result of `make wheel`")
    with zipfile.ZipFile(os.environ["OPKILN_TEST_WHEEL"]) as wheel:
        wheel.extractall(tmp_path)
    (prefix,) = tmp_path.glob("*.data/data")
    for program in prefix.with_name("scripts").rename(prefix / "bin").iterdir():
        program.chmod(0o755)
    push = [prefix / "bin" / "opkiln", "cache", "push"]
    env = {**builder.env, "OPKILN_DAEMON": "off", "OPKILN_REMOTE": f"https://{nginx.https}/wheel"}
    assert "certificate" in opkiln.execute(*push, env=env, check=False).stderr
    opkiln.execute(*push, env={**env, "SSL_CERT_FILE": nginx.certificate})
    assert list(nginx.data.glob("wheel/ac/*"))


def test_s3(builder, machine, op, tmp_path):
    with remotes.minio(tmp_path, MINIO_SITE_REGION="eu-west-1") as aws:
        aws["AWS_REGION"] = "eu-west-1"
        round_trip(builder, machine, op, "s3://lab/our ops+more", **aws)
        wrong = {**aws, "AWS_SECRET_ACCESS_KEY": SECRET + "!"}
        assert_bounded_miss(machine("s3://lab/our ops+more", **wrong), op, "403")
        for remote, change, code, fix in [
            ("s3://lab", wrong, "SignatureDoesNotMatch", "AWS_SECRET_ACCESS_KEY"),
            ("s3://lab", {"AWS_REGION": "us-west-2"}, "HeaderMalformed", "AWS_REGION=eu-west-1"),
            ("s3://lab", {"AWS_ACCESS_KEY_ID": "nobody"}, "InvalidAccessKeyId", "ACCESS_KEY_ID"),
            ("s3://lab", {"AWS_SESSION_TOKEN": SECRET}, "InvalidTokenId", "new credentials"),
            ("s3://lab", {"AWS_ACCESS_KEY_ID": None}, "AccessDenied", "s3:ListBucket"),
            ("s3://lav", {}, "NoSuchBucket", "bucket's name"),
        ]:
            said = machine(remote, **{**aws, **change})(
                "build", "--no-build", op, check=False
            ).stderr
            assert code in said and fix in said and SECRET not in said


def test_a_folder_named_in_the_configuration_file(builder, machine, op, keys, tmp_path):
    round_trip(builder, machine, op, tmp_path / "shelf")
    before = {path: path.stat().st_ctime_ns for path in tmp_path.rglob("*")}
    node = machine(OPKILN_TRUSTED_KEYS=None)
    (node.folder / "config" / "opkiln").mkdir(parents=True)
    (node.folder / "config" / "opkiln" / "config.ini").write_text(
        f"[remote]\nurl = {tmp_path / 'shelf'}\ntrusted_keys = {keys.public}\n"
    )
    assert node.build(op)["cache"] == "remote"
    assert before == {path: path.stat().st_ctime_ns for path in tmp_path.rglob("*")}


def test_the_proxy_is_the_callers(machine, op, shelf):
    with remotes.mock() as origin, remotes.mock(shelf) as proxy:
        assert machine(origin.url, http_proxy=proxy.url).build(op)["cache"] == "remote"
        assert not origin.requests
        direct = machine(origin.url, http_proxy=proxy.url, no_proxy="127.0.0.1")
        assert direct.build(op)["cache"] == "miss"
        assert origin.requests


def test_a_local_hit_and_a_reader_leave_the_remote_alone(machine, op, shelf, tmp_path):
    with remotes.mock(shelf) as server:
        node = machine(server.url, OPKILN_DAEMON="off")
        assert node.build(op)["cache"] == "remote"
        server.requests.clear()
        assert node.build(op)["cache"] == "hit"
        assert not server.requests
        assert node.build(write_op(tmp_path, 8))["cache"] == "miss"
        assert {method for method, _ in server.requests} == {"GET"}


def forge_signature(body):
    head, _, rest = body.partition(b"\n")
    return head + b"\n" + (b"1" if rest[:1] == b"0" else b"0") + rest[1:]


@pytest.mark.parametrize(
    ("area", "change", "reason"),
    [
        ("ac/", forge_signature, "signature"),
        ("ac/", lambda body: body.replace(b'"id":"', b'"id":"x'), "signature"),
        ("ac/", lambda body: b"<html>Sign in</html>", "signature"),
        ("cas/", lambda body: body[:-1] + bytes([body[-1] ^ 1]), "digest"),
        ("cas/", lambda body: None, "no longer has"),
    ],
    ids=["forged", "edited", "no-manifest", "altered-blob", "evicted-blob"],
)
def test_what_was_not_signed_is_refused(machine, op, shelf, area, change, reason):
    files = {name: change(body) if name.startswith(area) else body for name, body in shelf.items()}
    with remotes.mock(files) as server:
        assert_bounded_miss(machine(server.url), op, reason)


def test_only_trusted_keys_count(machine, op, shelf, keys, tmp_path):
    stranger = remotes.key_pair(tmp_path, "stranger").public
    with remotes.mock(shelf) as server:
        for trusted, reason in [(stranger, "signature"), (None, "no key"), (op, "Ed25519")]:
            assert_bounded_miss(machine(server.url, OPKILN_TRUSTED_KEYS=trusted), op, reason)
        both = machine(server.url, OPKILN_TRUSTED_KEYS=f"{stranger}:{keys.public}")
        assert both.build(op)["cache"] == "remote"


def test_a_manifest_is_good_for_its_own_key_only(machine, shelf, tmp_path):
    other = write_op(tmp_path, 9)
    with remotes.mock(shelf) as server:
        machine(server.url).build(other)
        (manifest,) = {body for body in shelf.values() if b'"archs":' in body}
        server.files.update({path.lstrip("/"): manifest for _, path in server.requests})
        assert_bounded_miss(machine(server.url), other, "signature")


FAULTS = ["silent", "slow", "endless", "truncated", "hangs-up", 403, 500]


@pytest.mark.parametrize(("fault", "area"), list(itertools.product(FAULTS, ["ac", "cas"])))
def test_a_faulty_remote_is_a_miss_and_then_left_alone(machine, op, shelf, fault, area):
    with remotes.mock(shelf, fault, f"/{area}/") as server:
        patience = 1 if fault in ("silent", "slow") else 60
        node = machine(server.url.replace("//", f"//a:{SECRET}@"), OPKILN_REMOTE_TIMEOUT=patience)
        assert_bounded_miss(node, op, "cannot read the remote cache")
        server.requests.clear()
        missed = node("build", "--no-build", op, "-DOTHER", check=False)
        assert missed.returncode == 1 and "left alone" in missed.stderr
        assert not server.requests


SLOW_CLIENT = s3_error(400, "RequestTimeout", "Nothing came for too long.")


def s3_at(server):
    keys = {"AWS_ACCESS_KEY_ID": "builder", "AWS_SECRET_ACCESS_KEY": SECRET}
    return {"OPKILN_REMOTE": "s3://lab", "AWS_ENDPOINT_URL": server.url, **keys}


@pytest.mark.parametrize(
    ("area", "script"),
    [
        ("/ac/", [(503, b"<html>"), "reset"]),
        ("/ac/", [(408,), (502,)]),
        ("/cas/", [(429,), "reset"]),
        ("/cas/", [SLOW_CLIENT, (500,)]),
    ],
)
def test_a_passing_failure_goes_unnoticed(builder, machine, op, area, script):
    with remotes.mock(area=area, script=script) as server:
        builder("cache", "push", env=s3_at(server))
        assert not server.script
        server.script = list(script)
        node = machine(**s3_at(server))
        library = node.build("--no-build", op)
        assert not server.script
    assert (library["cache"], library["said"]) == ("remote", "")
    assert Path(library["path"]).read_bytes() == builder.library
    assert node.json("cache", "stats")["remote_fault"] is None


@pytest.mark.parametrize(
    ("answer", "attempts", "cause"),
    [
        ((403,), 1, "HTTP 403. Check the credentials"),
        ((302,), 1, "Redirects are not followed"),
        ((429, b"", {"Retry-After": "3600"}), 1, "HTTP 429, and asks for a pause of 3600 s"),
        ((503, b"", {"retry-after": "Fri, 01 Jan 2100 00:00:00 GMT"}), 1, "asks for a pause"),
        ((503, b"", {"Retry-After": "soon"}), 5, "HTTP 503 (after 5 attempts)"),
        (
            s3_error(301, "PermanentRedirect", "Go on.", "", {"x-amz-bucket-region": "sa-east-1"}),
            1,
            "PermanentRedirect: Go on; the bucket is in the region sa-east-1. Set AWS_REGION=sa-",
        ),
        (
            s3_error(400, "ExpiredToken", "It&apos;s over.", f"<Token-0>{SECRET}</Token-0>"),
            1,
            "HTTP 400, ExpiredToken: It's over. Get new credentials",
        ),
        (
            s3_error(
                403, "RequestTimeTooSkewed", "Late", "<ServerTime>2031-02-03T04:05:06Z</ServerTime>"
            ),
            1,
            "Late; the server's time is 2031-02-03T04:05:06Z. Set this machine's clock",
        ),
        (s3_error(403, "Odd", f"a\n{SECRET} " + "b " * 9000), 1, "Odd: a *** b b"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_lasting_failure_gives_its_cause(machine, op, answer, attempts, cause):
    with remotes.mock(script=[answer] * 9) as server:
        node = machine(**s3_at(server))
        first, again = (node("build", "--no-build", op, check=False).stderr for _ in range(2))
        assert len(server.requests) == attempts
    assert cause in first and len(first) < 4000
    assert cause in again.replace("; it is left alone for a minute", "")
    assert_no_secret(node, first, again)


def test_no_build_blames_the_remote_and_not_the_cache(machine, op):
    with remotes.mock(fault=401) as server:
        error = machine(server.url).json("build", "--no-build", op, check=False)["error"]
    assert error["kind"] == "not-cached" and "HTTP 401" in error["message"]
    assert "token" in error["fix"]


def test_a_proxy_that_refuses_is_named(machine, op):
    with remotes.mock() as proxy:
        address = proxy.url.replace("//", f"//me:{SECRET}@")
        node = machine(proxy.url.replace("http", "https"), https_proxy=address)
        assert_bounded_miss(node, op, "the proxy answered HTTP 407")
        assert [method for method, _ in proxy.requests] == ["CONNECT"]


def test_a_push_sends_each_blob_once(machine, keys, tmp_path):
    node = machine(OPKILN_SIGNING_KEY=keys.private)
    for number in range(3):
        node.build(write_op(tmp_path, number, f"op{number}"))
    libraries = [record["variants"][0] for _, record in machines.records(node.cache, "library")]
    named = [name[:64] for one in libraries for name in one["blobs"].values() if name]
    assert len(named) > len(set(named))
    with remotes.mock() as server:
        node("cache", "push", env={"OPKILN_REMOTE": server.url})
    sent = [path[-64:] for _, path in server.requests if "/cas/" in path]
    assert sorted(sent) == sorted(set(named))


def test_a_remote_that_is_down(machine, op, keys):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        remote = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        node = machine(remote, OPKILN_SIGNING_KEY=keys.private)
        assert_bounded_miss(node, op, "connect")
        assert "connect" in node.json("cache", "stats")["remote_fault"]
        assert node("cache", "push", check=False).returncode == 1


def test_an_upload_does_not_delay_the_caller(machine, op, keys):
    with remotes.mock(fault="holds-uploads") as server:
        node = machine(server.url, OPKILN_SIGNING_KEY=keys.private, OPKILN_REMOTE_TIMEOUT=3000)
        assert node.build(op)["cache"] == "miss"
        wait_until(lambda: server.requests[-1][0] == "PUT")
        assert not server.files
        server.release.set()
        wait_until(lambda: any(name.startswith("ac/") for name in list(server.files)))
        assert machine(server.url).build(op)["cache"] == "remote"


def test_a_private_daemon_answers_and_then_finishes_its_upload(opkiln, machine, op, keys):
    with remotes.mock(fault="holds-uploads") as server:
        node = machine(server.url, OPKILN_SIGNING_KEY=keys.private, OPKILN_REMOTE_TIMEOUT=120)
        env = opkiln.environ({**node.env, "OPKILN_DAEMON": "off"})
        with subprocess.Popen([opkiln.exe, "build", op], env=env, stdout=subprocess.PIPE) as build:
            assert os.path.exists(build.stdout.readline().strip())
            assert not server.files
            server.release.set()
        assert build.returncode == 0
        assert any(name.startswith("ac/") for name in server.files)


def test_a_refused_upload_is_reported(machine, op, keys, tmp_path):
    with remotes.mock(fault="refuses-uploads") as server:
        node = machine(server.url, OPKILN_SIGNING_KEY=keys.private)
        assert node.build(op)["cache"] == "miss"
        wait_until(lambda: node.json("cache", "stats")["remote_fault"])
        assert "403" in node.build(write_op(tmp_path, 10))["said"]
        server.fault = None
        assert node.json("cache", "push")["libraries"] == ["op", "op"]
        assert node.json("cache", "stats")["remote_fault"] is None


def test_an_archive_serves_an_offline_machine(builder, machine, op, tmp_path):
    assert builder.json("cache", "export", "ops.kiln", "op", cwd=tmp_path)["libraries"] == ["op"]
    (tmp_path / "empty").mkdir()
    node = machine(PATH=tmp_path / "empty", CXX=None)
    assert node("build", "--no-build", op, check=False).returncode == 1
    node("cache", "import", tmp_path / "ops.kiln")
    library = node.build("--no-build", op)
    assert library["cache"] == "hit"
    assert Path(library["path"]).read_bytes() == builder.library


@pytest.mark.parametrize("route", ["archive", "remote"])
def test_a_miss_far_from_the_builder_says_what_differs(builder, machine, shelf, tmp_path, route):
    with remotes.mock(shelf) as server:
        node = machine(server.url if route == "remote" else None)
        if route == "archive":
            builder("cache", "export", tmp_path / "ops.kiln")
            assert node.json("cache", "import", tmp_path / "ops.kiln")["libraries"] == ["op"]
        missed = node("build", "--no-build", write_op(tmp_path, 11), "-DWIDE", check=False)
    assert missed.returncode == 1
    assert "file op.cc changed" in missed.stderr and "WIDE, was none" in missed.stderr


def test_an_archive_cannot_write_outside_the_cache(machine, tmp_path):
    node = machine()
    (tmp_path / "bad").write_text("opkiln-archive 1\nblobs/../../../planted 1\nxend\n")
    refused = node("cache", "import", tmp_path / "bad", check=False)
    assert refused.returncode == 1 and "not inside the cache" in refused.stderr
    assert not list(node.folder.rglob("planted"))
