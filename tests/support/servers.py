"""Git servers on loopback: a real sshd, `git http-backend` behind basic auth, and one that never answers."""

import base64
import getpass
import os
import shlex
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.team import need

HOST = "127.0.0.1"


def _key(path):
    keygen = need("ssh-keygen", "it makes the keys")
    subprocess.run([keygen, "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


class Ssh:
    """An sshd that lets the user who runs the tests in with a key of its own making."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        with socket.create_server((HOST, 0)) as probe:
            self.port = probe.getsockname()[1]
        self.key, self.known_hosts = folder / "user", folder / "known_hosts"
        (folder / "authorized_keys").write_text(_key(self.key))
        self.known_hosts.write_text(f"[{HOST}]:{self.port} {_key(folder / 'host')}")

    def url(self, repository):
        return f"ssh://{getpass.getuser()}@{HOST}:{self.port}{repository}"

    @property
    def command(self):
        """ssh finds ~/.ssh without HOME, so each file is named, and none of the real user's is read."""
        options = {
            "IdentityFile": self.key,
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "UserKnownHostsFile": self.known_hosts,
            "GlobalKnownHostsFile": os.devnull,
        }
        return shlex.join(["ssh", "-F", os.devnull, *(f"-o{name}={it}" for name, it in options.items())])

    @contextmanager
    def serving(self):
        sshd = need("sshd", "it serves git over SSH")
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)  # as root, sshd will not start without it
        options = {
            "ListenAddress": f"{HOST}:{self.port}",
            "HostKey": self.folder / "host",
            "AuthorizedKeysFile": self.folder / "authorized_keys",
            "PidFile": "none",
            "StrictModes": "no",
            "UsePAM": "no",
            "PermitRootLogin": "prohibit-password",
            "PermitUserRC": "no",
            "SetEnv": f"HOME={self.folder}",
        }
        log = self.folder / "log"
        log.touch()
        settings = [f"-o{name}={value}" for name, value in options.items()]
        server = subprocess.Popen([sshd, "-D", "-f", os.devnull, "-E", log, *settings])
        try:
            deadline = time.monotonic() + 30
            while "Server listening" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.02)
            yield self
        finally:
            server.terminate()
            server.wait()


class _Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        server, body = self.server, self._body()
        if server.hanging:
            server.hung.set()
            server.closing.wait(120)
            return
        login = base64.b64encode(f"ana:{server.password}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {login}":
            self._answer({"Status": "401", "WWW-Authenticate": 'Basic realm="git"'}, b"")
            return
        path, _, query = self.path.partition("?")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "ana",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        self._answer(dict(line.split(": ", 1) for line in head.decode().splitlines()), content)

    do_POST = do_GET

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _answer(self, headers, content):
        self.send_response(int(headers.pop("Status", "200")[:3]))
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class Http(ThreadingHTTPServer):
    """Serves the repositories under `root`. A test may change `password`, or set `hanging`."""

    def __init__(self, root, password):
        super().__init__((HOST, 0), _Backend)
        self.root, self.password = root, password
        self.hanging, self.hung, self.closing = False, threading.Event(), threading.Event()

    def url(self, repository, credentials=True):
        login = f"ana:{self.password}@" if credentials else ""
        return f"http://{login}{HOST}:{self.server_port}/{repository.relative_to(self.root)}"

    @contextmanager
    def serving(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield self
        finally:
            self.closing.set()
            self.shutdown()
            self.server_close()


@contextmanager
def silence(port):
    """Takes connections on `port`, and never says a word."""
    with socket.create_server((HOST, port)):
        yield
