"""The real server, through its sockets."""

import contextlib
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bench.isolation import memory_bytes
from bench.systems.system import System, folder_bytes
from bench.workload import QUERIES_PER_MEASURE, Dataset, Query
from tests import harness

# The sandbox sets the time limit here.
harness.PATIENCE_SECONDS = 24 * 3600


@dataclass
class Thetis(System):
    streams: int = 2
    distribution: str = ""

    query_count = QUERIES_PER_MEASURE // 2 - 1
    compacts = True

    @contextlib.contextmanager
    def running(self, folder: Path, dataset: Dataset) -> Iterator[None]:
        with harness.Server(folder) as self.server:
            self._database = harness.Database(self.server, "bench")
            self._database.sql(
                f"CREATE TABLE t (id BIGINT, v VARIANT) DUPLICATE KEY(id) {self.distribution}"
            )
            yield

    def load(self, dataset: Dataset) -> None:
        send = partial(stream_load, self._database, "t", format="json", read_json_by_line="true")
        with ThreadPoolExecutor(self.streams) as pool:
            list(pool.map(send, dataset.files))

    def compact(self) -> None:
        self._database.sql("ADMIN COMPACT TABLE t")

    def disk_bytes(self) -> int:
        self.server.stop()
        return folder_bytes(self.server.data_dir)

    def peak_memory_bytes(self) -> int:
        return memory_bytes(self.server.process.pid, "VmHWM")

    def fetch(self, sql: str) -> Any:
        return self._database.sql(sql)[0][0]

    def path_sql(self, query: Query) -> str:
        return f"CAST(v{query.subscripts} AS {query.type_name('BIGINT', 'DOUBLE', 'STRING')})"


def stream_load(database: harness.Database, table: str, path: Path, **headers: str) -> None:
    headers["Authorization"] = harness.basic_auth("root", "")
    headers["Content-Length"] = str(path.stat().st_size)
    with contextlib.closing(database.server.http()) as connection, path.open("rb") as file:
        connection.request("PUT", database.load_path(table), headers=headers)
        connection.sock.sendfile(file)
        reply = json.load(connection.getresponse())
    if reply["Status"] != "Success":
        raise RuntimeError(reply["Message"])
