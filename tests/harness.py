"""Runs the real `thetis` binary on loopback and talks to it as clients do."""

import base64
import contextlib
import http.client
import json
import os
import socket
import subprocess
import time
from pathlib import Path

import pymysql
from pymysql.constants import CR

REPOSITORY = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("THETIS_BIN", REPOSITORY / "build/release/bin/thetis")).resolve()
HOST = "127.0.0.1"
# How long a test waits before it calls the server stuck. No test measures time.
PATIENCE_SECONDS = 120
READY_LINE = "is ready"
# Queries that run for far longer than any test: one sends rows all the while, the other none.
ENDLESS_ROWS = 'SELECT number FROM numbers("number" = "1000000000000")'
ENDLESS_WORK = f"SELECT MAX(number % 7) FROM ({ENDLESS_ROWS}) t"


def free_ports(count):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.005)


def basic_auth(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def is_client_error(error):
    """Whether PyMySQL raised `error` by itself, as it does when the connection breaks."""
    return not error.args[0] or CR.CR_ERROR_FIRST <= error.args[0] < 3000


class Server:
    """One server process. Its data and its output stay in `directory` across restarts."""

    def __init__(self, directory, *flags, password=""):
        self.data_dir = Path(directory) / "data"
        self.log = Path(directory) / "server.log"
        self.mysql_port, self.http_port = free_ports(2)
        self.flags = flags
        self.password = password
        self.environment = {**os.environ, "THETIS_ROOT_PASSWORD": password}
        if not password:
            del self.environment["THETIS_ROOT_PASSWORD"]
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def output(self):
        """What the latest process has printed."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def thread_count(self):
        return len(list(Path(f"/proc/{self.process.pid}/task").iterdir()))

    def peak_memory_mb(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) >> 10

    def spawn(self):
        """Starts the process without waiting for it."""
        command = [BINARY, "serve", "--data-dir", self.data_dir]
        command += ["--mysql-port", self.mysql_port, "--http-port", self.http_port, *self.flags]
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                [str(word) for word in command], stdout=log, stderr=log, env=self.environment
            )

    def start(self):
        self.spawn()
        wait_until(lambda: READY_LINE in self.output() or not self.running, "the server is ready")
        if not self.running:
            raise RuntimeError(f"the server did not start:\n{self.output()}")
        return self

    def stop(self):
        """Asks the server to stop, and checks that it does so cleanly."""
        self.process.terminate()
        status = self.process.wait(PATIENCE_SECONDS)
        assert status == 0, f"the server ended with status {status}:\n{self.output()}"

    def kill(self):
        if self.process is not None:
            self.process.kill()
            self.process.wait(PATIENCE_SECONDS)

    def restart(self, kill=False):
        if kill:
            self.kill()
        else:
            self.stop()
        self.start()

    def connect(self, **options):
        """A PyMySQL connection as root; `options` go to pymysql.connect."""
        defaults = {"user": "root", "password": self.password.encode(), "autocommit": True}
        return pymysql.connect(
            host=HOST, port=self.mysql_port, read_timeout=PATIENCE_SECONDS, **defaults | options
        )

    def http(self):
        return http.client.HTTPConnection(
            HOST, self.http_port, timeout=PATIENCE_SECONDS, blocksize=1 << 20
        )

    def request(self, method, path, body=None, headers=None):
        """Returns the status and the JSON reply. An iterator as `body` is sent in chunks."""
        headers = {"Authorization": basic_auth("root", self.password), **(headers or {})}
        with contextlib.closing(self.http()) as connection:
            connection.request(
                method, path, body.encode() if isinstance(body, str) else body, headers
            )
            response = connection.getresponse()
            return response.status, json.loads(response.read())


class Database:
    """A new database, and a connection that uses it. `options` go to pymysql.connect."""

    def __init__(self, server, name, **options):
        self.server = server
        self.name = name
        self._options = options
        self.connection = server.connect(**options)
        self.sql(f"CREATE DATABASE `{name}`")
        self.connection.select_db(name)

    def sql(self, statement):
        """Runs a statement and returns its rows as a list of tuples."""
        with self.connection.cursor() as cursor:
            cursor.execute(statement)
            return list(cursor.fetchall())

    def error(self, statement):
        """Runs a statement that the server must refuse, and returns the code and the message."""
        try:
            self.sql(statement)
        except pymysql.MySQLError as error:
            assert not is_client_error(error), f"the connection broke: {error}"
            return error.args
        raise AssertionError(f"the statement succeeded: {statement}")

    def load_path(self, table):
        return f"/api/{self.name}/{table}/_stream_load"

    def load(self, table, body, **headers):
        """Sends a Stream Load, of JSON lines unless `headers` say otherwise; returns the reply."""
        if headers.setdefault("format", "json") == "json" and "strip_outer_array" not in headers:
            headers.setdefault("read_json_by_line", "true")
        status, reply = self.server.request("PUT", self.load_path(table), body, headers)
        assert status == 200, reply
        return reply

    def restart(self, kill=False):
        self.server.restart(kill)
        self.connection = self.server.connect(database=self.name, **self._options)

    def count(self, table):
        return self.sql(f"SELECT COUNT(*) FROM `{table}`")[0][0]


@contextlib.contextmanager
def unfinished_load(db, body, **headers):
    """Sends `body` as all but the last byte of a load into `t`, once the server has begun it."""
    headers |= {"Authorization": basic_auth("root", ""), "format": "json", "Expect": "100-continue"}
    body = body.encode()
    headers["Content-Length"] = str(len(body) + 1)
    with contextlib.closing(db.server.http()) as connection:
        connection.request("PUT", db.load_path("t"), headers=headers)
        with connection.sock.makefile("rb") as replies:
            assert b" 100 " in replies.readline()
            assert replies.readline() == b"\r\n"
        connection.send(body)
        yield connection
