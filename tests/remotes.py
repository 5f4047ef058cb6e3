"""Servers on loopback for the remote cache's tests: nginx, MinIO, and a mock that misbehaves."""

import base64
import hashlib
import os
import shutil
import socket
import struct
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

SECRET = "s3cret-hunter2"

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
  access_log off;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  server {{
    listen 127.0.0.1:{http};
    listen 127.0.0.1:{https} ssl;
    ssl_certificate cert.pem; ssl_certificate_key cert.key;
    root data;
    dav_methods PUT; create_full_put_path on; client_max_body_size 1g;
    location /basic/ {{ auth_basic opkiln; auth_basic_user_file users; }}
    location /bearer/ {{ if ($http_authorization != "Bearer {secret}") {{ return 401; }} }}
  }}
}}
"""


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def openssl(*words):
    subprocess.run(["openssl", *map(str, words)], check=True, capture_output=True)


def key_pair(folder, name):
    private, public = folder / f"{name}.pem", folder / f"{name}.pub"
    openssl("genpkey", "-algorithm", "ed25519", "-out", private)
    openssl("pkey", "-in", private, "-pubout", "-out", public)
    return SimpleNamespace(private=private, public=public)


def free_ports(count):
    held = [socket.socket() for _ in range(count)]
    for one in held:
        one.bind(("127.0.0.1", 0))
    ports = [one.getsockname()[1] for one in held]
    for one in held:
        one.close()
    return ports


@contextmanager
def running(argv, probe, log, env=None):
    """Runs a server, and goes on once the URL `probe` answers."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def answers():
        assert process.poll() is None, log.read_text()
        with suppress(OSError), direct.open(probe, timeout=5):
            return True

    with open(log, "w") as output:
        process = subprocess.Popen(argv, env=env, stdout=output, stderr=output)
    try:
        wait_until(answers)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def nginx(folder):
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not program:
        pytest.skip("nginx is not installed")
    http, https = free_ports(2)
    (folder / "data").mkdir()
    (folder / "data" / "up").touch()
    hashed = base64.b64encode(hashlib.sha1(SECRET.encode()).digest()).decode()
    (folder / "users").write_text(f"lab:{{SHA}}{hashed}\n")
    (folder / "nginx.conf").write_text(NGINX.format(http=http, https=https, secret=SECRET))
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    openssl(*request.split(), "-keyout", folder / "cert.key", "-out", folder / "cert.pem")
    argv = [program, "-p", str(folder), "-c", "nginx.conf"]
    with running(argv, f"http://127.0.0.1:{http}/up", folder / "output"):
        yield SimpleNamespace(
            http=f"127.0.0.1:{http}",
            https=f"127.0.0.1:{https}",
            certificate=folder / "cert.pem",
            data=folder / "data",
        )


@contextmanager
def minio(folder, **more):
    """Yields the environment that reaches its bucket `lab`."""
    program = shutil.which("minio")
    if not program:
        pytest.skip("minio is not on PATH; conda-forge has it as minio-server")
    address = f"127.0.0.1:{free_ports(1)[0]}"
    (folder / "data" / "lab").mkdir(parents=True)
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "MINIO_ROOT_USER": "builder",
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
        **more,
    }
    argv = [program, "server", "--quiet", "--address", address, str(folder / "data")]
    with running(argv, f"http://{address}/minio/health/cluster", folder / "output", env):
        yield {
            "AWS_ENDPOINT_URL": f"http://{address}",
            "AWS_ACCESS_KEY_ID": "builder",
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }


def stalls_library(folder):
    """Builds e2e/stalls.c, for LD_PRELOAD."""
    code, library = Path(__file__).with_name("e2e") / "stalls.c", folder / "stalls.so"
    subprocess.run(["cc", "-shared", "-fPIC", code, "-o", library, "-ldl"], check=True)
    return library


def s3_error(status, code, message, more="", headers=()):
    """An answer for a mock's `script`."""
    body = f"<Error><Code>{code}</Code><Message>{message}</Message>{more}</Error>"
    return status, f'<?xml version="1.0" encoding="UTF-8"?>\n{body}'.encode(), dict(headers)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body=b"", headers=None, length=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body) if length is None else length))
        self.end_headers()
        self.wfile.write(body)

    def stream(self, chunk, pause):
        self.send_response(200)
        self.end_headers()
        while not self.server.release.wait(pause):
            self.wfile.write(chunk)

    def follow_script(self, body):
        """Plays the next step, if there is one for this path. `body` is None for an upload."""
        if not self.server.script or self.server.area not in self.path:
            return False
        step = self.server.script.pop(0)
        if step != "reset":
            if body is None:
                self.rfile.read(int(self.headers["Content-Length"]))
            self.answer(*step(self.headers) if callable(step) else step)
            return True
        if body:
            self.answer(200, body[: len(body) // 2], length=len(body))
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.connection.close()
        return True

    def do_CONNECT(self):
        self.server.requests.append(("CONNECT", self.path))
        self.answer(407)

    def do_GET(self):
        self.server.requests.append(("GET", self.path))
        body = self.server.files.get("/".join(self.path.split("/")[-2:]))
        if self.follow_script(body or b""):
            return
        fault = self.server.fault if self.server.area in self.path else None
        with suppress(OSError):
            if isinstance(fault, int):
                self.answer(fault)
            elif fault == "silent":
                self.server.release.wait()
            elif fault == "slow":
                self.stream(b"x", 0.1)
            elif fault == "endless":
                self.stream(b"x" * 65536, 0)
            elif fault == "truncated":
                self.answer(200, body[: len(body) // 2], length=len(body))
            elif fault != "hangs-up":
                self.answer(404 if body is None else 200, body or b"")

    def do_PUT(self):
        self.server.requests.append(("PUT", self.path))
        if self.follow_script(None):
            return None
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.server.fault == "holds-uploads":
            self.server.release.wait()
        if self.server.fault == "refuses-uploads":
            return self.answer(403)
        self.server.files["/".join(self.path.split("/")[-2:])] = body
        self.answer(200)


@contextmanager
def mock(files=(), fault=None, area="/", script=()):
    """A store in memory, which also acts as a proxy. `fault` strikes the paths that hold `area`.

    Before that, each request for such a path gets the next step of `script`: the arguments of
    `answer`, a function from the request's headers to those, or "reset".
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.fault, server.area = dict(files), fault, area
    server.script = list(script)
    server.requests, server.release = [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.release.set()
        server.shutdown()
        server.server_close()
