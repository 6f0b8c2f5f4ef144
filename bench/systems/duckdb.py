"""DuckDB, embedded, on a file in its latest storage format."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.systems.system import System, folder_bytes
from bench.workload import Dataset, Query


@contextlib.contextmanager
def connect(folder: Path) -> Iterator[Any]:
    import duckdb

    settings = {"storage_compatibility_version": "latest", "preserve_insertion_order": "false"}
    with duckdb.connect(folder / "bench.duckdb", config=settings) as connection:
        connection.execute("SET enable_progress_bar = false")
        yield connection


@dataclass
class DuckDbJson(System):
    compression: str = "auto"

    query_count = 3

    def column_type(self, dataset: Dataset) -> str:
        return "JSON"

    @contextlib.contextmanager
    def running(self, folder: Path, dataset: Dataset) -> Iterator[None]:
        self._folder = folder
        with connect(folder) as self._connection:
            self._connection.execute(f"SET force_compression = '{self.compression}'")
            self._connection.execute(f"CREATE TABLE t (id BIGINT, v {self.column_type(dataset)})")
            yield

    def load(self, dataset: Dataset) -> None:
        self._connection.execute(
            "INSERT INTO t FROM read_json(?, format = 'newline_delimited', "
            f"columns = {{id: 'BIGINT', v: '{self.column_type(dataset)}'}})",
            [[str(path) for path in dataset.files]],
        )
        self._connection.execute("CHECKPOINT")

    def disk_bytes(self) -> int:
        return folder_bytes(self._folder)

    def fetch(self, sql: str) -> Any:
        return self._connection.execute(sql).fetchall()[0][0]

    def path_sql(self, query: Query) -> str:
        pointer = "/" + "/".join(query.path)
        return f"(v ->> '{pointer}')::{query.type_name('BIGINT', 'DOUBLE', 'VARCHAR')}"


class DuckDbMap(DuckDbJson):
    query_count = 5

    def suits(self, dataset: Dataset) -> bool:
        return dataset.shape != "mixed"

    def column_type(self, dataset: Dataset) -> str:
        return "MAP(VARCHAR, " * dataset.depth + "BIGINT" + ")" * dataset.depth

    def path_sql(self, query: Query) -> str:
        return f"v{query.subscripts}"

    def document_sql(self) -> str:
        return "v::JSON"
