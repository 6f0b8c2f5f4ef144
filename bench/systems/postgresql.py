"""PostgreSQL with jsonb, on a Unix socket in its own folder."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psycopg

from bench.systems.system import System
from bench.workload import ROWS_PER_FILE, Dataset, Query

_CORES = len(os.sched_getaffinity(0))
_SETTINGS = {
    "listen_addresses": "",
    "shared_buffers": "4GB",
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "max_wal_size": "16GB",
    "max_parallel_workers_per_gather": _CORES,
    "autovacuum": "off",
    "jit": "off",
}
# No compression: every document fits in a page, and loads and scans are faster without.
_COLUMNS = "id bigint, v jsonb STORAGE PLAIN"


class PostgreSql(System):
    query_count = 3

    @contextlib.contextmanager
    def running(self, folder: Path, dataset: Dataset) -> Iterator[None]:
        self._folder = folder
        for path in dataset.files:
            _convert_for_copy(path, folder / path.name)
        os.sync()
        with server(folder, {}), connect(folder) as self._connection:
            self._connection.execute(f"CREATE TABLE t ({_COLUMNS}) PARTITION BY RANGE (id)")
            yield

    def load(self, dataset: Dataset) -> None:
        with ThreadPoolExecutor(_CORES) as pool:
            list(pool.map(self._load_partition, range(len(dataset.files)), dataset.files))
        self._connection.execute("ALTER TABLE t ADD PRIMARY KEY (id)")

    def _load_partition(self, number: int, path: Path) -> None:
        """A table filled in the transaction that creates it is synced, and skips the log."""
        name, first, end = f"t{number}", number * ROWS_PER_FILE, (number + 1) * ROWS_PER_FILE
        with connect(self._folder) as connection, connection.transaction():
            connection.execute(
                f"CREATE TABLE {name} ({_COLUMNS}, CHECK (id >= {first} AND id < {end}), "
                "PRIMARY KEY (id))"
            )
            connection.execute(f"COPY {name} FROM '{self._folder / path.name}' (FREEZE)")
            connection.execute(
                f"ALTER TABLE t ATTACH PARTITION {name} FOR VALUES FROM ({first}) TO ({end})"
            )

    def disk_bytes(self) -> int:
        return int(
            self.fetch("SELECT sum(pg_total_relation_size(relid)) FROM pg_partition_tree('t')")
        )

    def fetch(self, sql: str) -> Any:
        return self._connection.execute(sql).fetchall()[0][0]

    def path_sql(self, query: Query) -> str:
        path = ",".join(query.path)
        return query.type_name(
            f"(v #> '{{{path}}}')::bigint", f"(v #> '{{{path}}}')::float8", f"(v #>> '{{{path}}}')"
        )

    def document_sql(self) -> str:
        return "v::text"


def _convert_for_copy(source: Path, target: Path) -> None:
    """Rewrites {"id":N,"v":V} as N, a tab and V. The generator writes no backslashes."""
    with source.open("rb") as lines, target.open("wb") as output:
        for line in lines:
            output.write(line[len(b'{"id":') : -len(b"}\n")].replace(b',"v":', b"\t", 1) + b"\n")


def connect(folder: Path, port: int | None = None) -> psycopg.Connection[tuple[Any, ...]]:
    return psycopg.connect(
        host=str(folder), port=port, user="bench", dbname="postgres", autocommit=True
    )


@contextlib.contextmanager
def server(folder: Path, overrides: dict[str, Any]) -> Iterator[None]:
    programs = Path(sys.prefix) / "bin"
    process_options: dict[str, Any] = {"cwd": folder}
    if os.geteuid() == 0:
        # PostgreSQL does not run as root.
        nobody = pwd.getpwnam("nobody")
        shutil.chown(folder, nobody.pw_uid, nobody.pw_gid)
        process_options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    data, log = folder / "data", folder / "server.log"
    initdb: list[str | Path] = [
        programs / "initdb",
        "-D",
        data,
        "-U",
        "bench",
        "-E",
        "UTF8",
        "--no-locale",
    ]
    settings = [f"--{name}={value}" for name, value in (_SETTINGS | overrides).items()]
    with log.open("wb") as output:
        process_options |= {"stdout": output, "stderr": output}
        subprocess.run([*initdb, "--no-data-checksums"], check=False, **process_options)
        os.sync()
        process = subprocess.Popen(
            [programs / "postgres", "-D", data, "-k", folder, *settings], **process_options
        )
    try:
        while "ready to accept connections" not in log.read_text():
            if process.poll() is not None:
                raise RuntimeError(f"PostgreSQL did not start: {log.read_text()[-300:]}")
            time.sleep(0.05)
        yield
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()
