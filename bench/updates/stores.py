"""Each system with a table `orders` that keeps one row for each `id`."""

import contextlib
import json
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from bench.isolation import processor_seconds
from bench.systems import duckdb, postgresql, thetis
from bench.updates import orders
from tests import harness

_CORES = len(os.sched_getaffinity(0))
# Longer than Thetis waits after a write before it starts its larger merges.
_QUIET_SECONDS = 8

type Rows = list[tuple[Any, ...]]


@dataclass(frozen=True)
class Endpoint:
    """How drive.cc reaches a server."""

    client: str
    host: str
    port: int


class Store(ABC):
    """It is made in one process and run in another, so it holds only settings until `running`."""

    # What a query reads to see one row for each key.
    table = "orders"

    @abstractmethod
    def running(self, folder: Path) -> contextlib.AbstractContextManager[None]:
        """Starts the system, and stops it afterwards."""

    @abstractmethod
    def create(self, base: Path) -> None:
        """Makes the table from the rows of a file."""

    @abstractmethod
    def upsert(self, batch: Path) -> None:
        """Returns when every row is durable."""

    @abstractmethod
    def sql(self, statement: str) -> Sequence[Sequence[Any]]:
        """Runs a statement and returns its rows."""

    def answer(self, query: str) -> Rows:
        return comparable(self.sql(query.format(table=self.table)))


class Server(Store):
    """A store that also takes single rows from many connections."""

    # What makes an INSERT replace the row that has its key.
    upsert_suffix = ""
    # For CREATE TABLE: the columns of `orders`, in a table that keeps every row.
    append_only_definition: str

    @abstractmethod
    def endpoints(self) -> dict[str, Endpoint]:
        """By the name under which each is reported."""


def comparable(rows: Sequence[Sequence[Any]]) -> Rows:
    """The rows as tuples with their times as text, which is all that one client gives."""
    return [tuple(str(v) if isinstance(v, datetime) else v for v in row) for row in rows]


class Thetis(Server):
    append_only_definition = f"({orders.declarations()}) DUPLICATE KEY (id)"

    @contextlib.contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        with harness.Server(folder) as self._server:
            self._database = harness.Database(self._server, "bench")
            yield

    def create(self, base: Path) -> None:
        self.create_keyed("orders")
        self.upsert(base)

    def create_keyed(self, table: str) -> None:
        self.sql(
            f"CREATE TABLE {table} ({orders.declarations()}) UNIQUE KEY (id) "
            f"DISTRIBUTED BY HASH (id) BUCKETS {_CORES}"
        )

    def upsert(self, batch: Path) -> None:
        self.load("orders", batch)

    def load(self, table: str, path: Path) -> None:
        thetis.stream_load(self._database, table, path, format="csv", column_separator=",")

    def sql(self, statement: str) -> Rows:
        return list(self._database.sql(statement))

    def endpoints(self) -> dict[str, Endpoint]:
        return {"thetis": Endpoint("mysql", harness.HOST, self._server.mysql_port)}

    def settle(self) -> float:
        """Waits until compaction has stopped by itself. Returns the seconds that it went on for."""
        start = last_change = time.monotonic()
        tablets, busy = None, 0.0
        while time.monotonic() - last_change < _QUIET_SECONDS:
            before = tablets, busy
            tablets = self.sql("SHOW TABLETS FROM orders")
            busy = processor_seconds(self._server.process.pid)
            # A long merge changes nothing until it ends.
            if tablets != before[0] or busy - before[1] > 0.1:
                last_change = time.monotonic()
            time.sleep(0.5)
        return last_change - start


class PostgreSql(Server):
    upsert_suffix = orders.ON_CONFLICT
    append_only_definition = "(LIKE orders)"

    @contextlib.contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        self._folder = folder
        (self._port,) = harness.free_ports(1)
        settings = {"listen_addresses": harness.HOST, "port": self._port, "temp_buffers": "256MB"}
        settings |= {"work_mem": "64MB", "maintenance_work_mem": "1GB", "checkpoint_timeout": "1h"}
        with (
            postgresql.server(folder, settings),
            postgresql.connect(folder, self._port) as self._connection,
        ):
            yield

    def create(self, base: Path) -> None:
        columns = orders.declarations("timestamp")
        with self._connection.transaction():
            # With room in its page, a new version of a row needs no new entry in the index.
            self.sql(f"CREATE TABLE orders ({columns}) WITH (fillfactor = 90)")
            self._copy("orders", base, "FORMAT csv, FREEZE")
        self.sql("ALTER TABLE orders ADD PRIMARY KEY (id)")
        self.sql("ANALYZE orders")
        self.sql(f"CREATE TEMPORARY TABLE batch ({columns}) ON COMMIT DELETE ROWS")

    def upsert(self, batch: Path) -> None:
        with self._connection.transaction():
            self._copy("batch", batch, "FORMAT csv")
            self.sql(f"INSERT INTO orders SELECT * FROM batch ORDER BY id {orders.ON_CONFLICT}")

    def _copy(self, table: str, path: Path, options: str) -> None:
        statement = f"COPY {table} FROM STDIN ({options})"
        with self._connection.cursor().copy(statement) as copy, path.open("rb") as file:
            while block := file.read(1 << 20):
                copy.write(block)

    def sql(self, statement: str) -> Rows:
        cursor = self._connection.execute(statement)
        return list(cursor.fetchall()) if cursor.description else []

    def endpoints(self) -> dict[str, Endpoint]:
        return {
            "postgresql": Endpoint("postgresql", harness.HOST, self._port),
            "postgresql-prepared": Endpoint("postgresql-prepared", str(self._folder), self._port),
        }


class DuckDb(Store):
    constraint = ", PRIMARY KEY (id)"

    @contextlib.contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        with duckdb.connect(folder) as self._connection:
            # A commit is durable in the log. At the default, every few batches rewrite the table.
            self.sql("SET checkpoint_threshold = '1GB'")
            yield

    def create(self, base: Path) -> None:
        self.sql(f"CREATE TABLE orders ({orders.declarations()}{self.constraint})")
        self.sql("SET preserve_insertion_order = true")
        self.sql(f"INSERT INTO orders FROM {orders.read_csv(base)}")
        self.sql("SET preserve_insertion_order = false")
        self.sql("CHECKPOINT")

    def upsert(self, batch: Path) -> None:
        self.sql(f"INSERT INTO orders FROM {orders.read_csv(batch)} {orders.ON_CONFLICT}")

    def sql(self, statement: str) -> Rows:
        return list(self._connection.execute(statement).fetchall())


class DuckDbMerge(DuckDb):
    """With no index to keep up, and nothing that enforces the key."""

    constraint = ""

    def upsert(self, batch: Path) -> None:
        self.sql(
            f"MERGE INTO orders USING (FROM {orders.read_csv(batch)}) AS excluded USING (id) "
            f"WHEN MATCHED THEN {orders.UPDATE} WHEN NOT MATCHED THEN INSERT"
        )


class ClickHouse(Store):
    table = "orders FINAL"

    @contextlib.contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        from chdb.session import Session

        with Session(str(folder)) as self._session:
            self.sql("SET output_format_json_quote_64bit_integers = 0")
            yield

    def create(self, base: Path) -> None:
        columns = orders.declarations("DateTime('UTC')")
        columns = columns.replace("VARCHAR(16)", "LowCardinality(String)")
        self.sql(
            f"CREATE TABLE orders ({columns}) ENGINE = ReplacingMergeTree ORDER BY id "
            "SETTINGS fsync_after_insert = 1"
        )
        self.upsert(base)

    def upsert(self, batch: Path) -> None:
        self.sql(f"INSERT INTO orders SELECT * FROM file('{batch}', CSV)")

    def sql(self, statement: str) -> list[Any]:
        lines = self._session.query(statement, "JSONCompactEachRow").bytes().splitlines()
        return [json.loads(line, parse_float=Decimal) for line in lines]
