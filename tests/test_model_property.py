"""Concurrent writes, compactions and kills against an in-memory oracle of the table models.

The oracle needs no order among the writers, because their writes commute. Each writer has keys of
its own, on which it does anything. On the keys that all share, it writes only its own column, or
whole rows with sequences that no other row has, or values that are summed and compared.
"""

import contextlib
import csv
import http.client
import io
import itertools
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pymysql
import pytest

from harness import PATIENCE_SECONDS, Database, Server, is_client_error

WRITERS = 3
KILLS = 5
WRITES_BETWEEN_KILLS = range(40, 120)
KEYS_PER_WRITER = 1500
# A write of so many rows is too large to travel in the commit log, so it makes files.
FILE_ROWS = 1200
# Small writes keep to so few keys that they often meet.
HOT_KEYS = 12
SIGN = "__DORIS_DELETE_SIGN__"
OWN_COLUMNS = [f"c{writer}" for writer in range(WRITERS)]
SHARED = WRITERS


def keys_of(owner):
    return range(owner * KEYS_PER_WRITER, (owner + 1) * KEYS_PER_WRITER)


class UniqueTable:
    def __init__(self, name, has_sequence):
        self.name = name
        self.has_sequence = has_sequence
        self.defaults = {"rev": None, "note": "none", "doc": None} | dict.fromkeys(OWN_COLUMNS)
        self.columns = ["id", *self.defaults]
        # A deleted key stays, with its sign, since its sequence still counts.
        self.rows = {}

    def definition(self):
        own = ", ".join(f"{name} BIGINT" for name in OWN_COLUMNS)
        sequence = 'PROPERTIES ("function_column.sequence_col" = "rev")' * self.has_sequence
        return f"""(id INT, rev BIGINT, note STRING DEFAULT "none", doc VARIANT, {own})
            UNIQUE KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 2 {sequence}"""

    def apply(self, row, is_partial):
        old = self.rows.get(row["id"])
        kept = old if is_partial and old and not old[SIGN] else self.defaults
        new = kept | {SIGN: 0} | row
        if self.has_sequence and old:
            if "rev" not in row:
                new["rev"] = old["rev"]
            elif old["rev"] is not None and row["rev"] < old["rev"]:
                return
        self.rows[row["id"]] = new

    def delete(self, keys):
        for key in keys:
            if key in self.rows:
                self.rows[key] = self.rows[key] | {SIGN: 1}


class AggregateTable:
    name = "totals"

    def __init__(self):
        self.merges = {"total": sum, "low": min, "high": max} | dict.fromkeys(
            OWN_COLUMNS, lambda values: values[-1]
        )
        self.columns = ["id", "latest", *self.merges]
        self.rows = {}

    def definition(self):
        own = ", ".join(f"{name} BIGINT REPLACE_IF_NOT_NULL" for name in OWN_COLUMNS)
        return f"""(id INT, latest STRING REPLACE, total BIGINT SUM, low BIGINT MIN,
            high BIGINT MAX, {own}) AGGREGATE KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 2"""

    def apply(self, row, _is_partial):
        old = self.rows.get(row["id"], {})
        new = self.rows[row["id"]] = row | {SIGN: 0}
        for name, merge in self.merges.items():
            values = [value for value in (old.get(name), row.get(name)) if value is not None]
            new[name] = merge(values) if values else None

    def delete(self, keys):
        for key in keys:
            self.rows.pop(key, None)


def expected(table, keys):
    rows = (table.rows.get(key) for key in keys)
    return [[row[name] for name in table.columns] for row in rows if row and not row[SIGN]]


def stored(connection, table, keys):
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {', '.join(table.columns)} FROM {table.name} "
            f"WHERE id >= {keys.start} AND id < {keys.stop} ORDER BY id"
        )
        rows = [list(row) for row in cursor.fetchall()]
    if "doc" in table.columns:
        position = table.columns.index("doc")
        for row in rows:
            row[position] = row[position] and json.loads(row[position])
    return rows


def flat(value):
    return json.dumps(value) if isinstance(value, dict) else value


@dataclass
class Write:
    """Rows that go through `channel`: sql, csv or json."""

    table: object
    label: str
    channel: str
    rows: list
    mode: str = "UPSERT"
    headers: dict = field(default_factory=dict)

    def send(self, db, connection):
        names = list(self.rows[0])
        values = [[flat(value) for value in row.values()] for row in self.rows]
        if self.channel == "sql":
            with connection.cursor() as cursor:
                cursor.execute(f"SET enable_unique_key_partial_update = {self.mode != 'UPSERT'}")
                cursor.execute(
                    f"INSERT INTO {self.table.name} WITH LABEL {self.label} ({', '.join(names)}) "
                    f"VALUES {', '.join(connection.escape(row) for row in values)}"
                )
            return
        headers = {"format": self.channel, "unique_key_update_mode": self.mode, **self.headers}
        if self.mode != "UPDATE_FLEXIBLE_COLUMNS":
            headers["columns"] = ", ".join(names)
        if self.channel == "csv":
            text = io.StringIO()
            csv.writer(text).writerows([r"\N" if v is None else v for v in row] for row in values)
            body = text.getvalue()
            headers["column_separator"] = ","
        else:
            body = "\n".join(map(json.dumps, self.rows))
        reply = db.load(self.table.name, body, label=self.label, **headers)
        assert reply["Status"] == "Success", reply

    def apply(self):
        sign = {SIGN: 1} if self.headers.get("merge_type") == "DELETE" else {}
        for row in self.rows:
            self.table.apply(row | sign, self.mode != "UPSERT")

    def was_committed(self, db):
        reply = db.load(self.table.name, "", label=self.label)
        assert reply.get("ExistingJobStatus", reply["Status"]) in {"FINISHED", "Success"}, reply
        return reply["Status"] != "Success"


@dataclass
class Delete:
    table: object
    keys: range

    def send(self, _db, connection):
        with connection.cursor() as cursor:
            cursor.execute(
                f"DELETE FROM {self.table.name} "
                f"WHERE id >= {self.keys.start} AND id < {self.keys.stop}"
            )

    def apply(self):
        self.table.delete(self.keys)

    def was_committed(self, db):
        # It has no label. If it left some rows but not all, the oracle will disagree.
        return not stored(db.connection, self.table, self.keys)


class Writer:
    def __init__(self, number, seed, tables):
        self.number = number
        self.random = random.Random(f"{seed} {number}")
        self.tables = tables
        self.serials = itertools.count(1)
        self.unacknowledged = None

    def run(self, db, acknowledged, oracle_lock):
        with until_killed(), db.server.connect(database=db.name) as connection:
            while True:
                write = self.unacknowledged = self.make_write()
                write.send(db, connection)
                with oracle_lock:
                    write.apply()
                self.unacknowledged = None
                acknowledged.release()
                keys = keys_of(self.number)[: HOT_KEYS * 2]
                assert stored(connection, write.table, keys) == expected(write.table, keys), write

    def settle(self, db):
        if self.unacknowledged and self.unacknowledged.was_committed(db):
            self.unacknowledged.apply()
        self.unacknowledged = None

    def make_write(self):
        table = self.random.choice(self.tables)
        owner = self.random.choice([self.number, self.number, SHARED])
        if owner != SHARED and self.random.random() < 0.12:
            first = self.random.randrange(HOT_KEYS)
            return Delete(table, keys_of(owner)[first : first + self.random.choice([1, 4, 700])])
        if self.random.random() < 0.2:
            keys = self.random.choices(keys_of(owner), k=FILE_ROWS)
        else:
            keys = self.random.choices(keys_of(owner)[:HOT_KEYS], k=self.random.randint(1, 8))
        label = f"write_{self.number}_{next(self.serials)}"
        write = Write(table, label, self.random.choice(["sql", "csv", "json"]), [])
        if isinstance(table, AggregateTable):
            self.fill_aggregate(write, owner, keys)
        else:
            self.fill_unique(write, owner, keys)
        return write

    def fill_aggregate(self, write, owner, keys):
        names = ["latest", "total", "low", "high", OWN_COLUMNS[self.number]]
        constants = {"latest": "same"} if owner == SHARED else {}
        write.rows = [self.row(key, names, owner) | constants for key in keys]

    def fill_unique(self, write, owner, keys):
        values = write.table.columns[2:]
        kind = self.random.choice(["whole", "whole", "fixed", "flexible", "delete"])
        if owner == SHARED and write.table.has_sequence:
            kind = self.random.choice(["whole", "whole", "delete"])
        elif owner == SHARED:
            kind = self.random.choice(["fixed", "flexible"])

        def some_columns():
            if owner == SHARED:
                return [OWN_COLUMNS[self.number]]
            return self.random.sample(["rev", SIGN, *values], self.random.randint(1, 3))

        if kind == "flexible":
            write.channel, write.mode = "json", "UPDATE_FLEXIBLE_COLUMNS"
            write.rows = [self.row(key, some_columns(), owner) for key in keys]
            return
        if kind == "fixed":
            write.mode, names = "UPDATE_FIXED_COLUMNS", some_columns()
        elif kind == "delete":
            write.channel = self.random.choice(["csv", "json"])
            write.headers, names = {"merge_type": "DELETE"}, ["rev"]
        else:
            names = ["rev", *self.random.sample([SIGN, *values], len(values))]
        write.rows = [self.row(key, names, owner) for key in keys]

    def row(self, key, names, owner):
        return {"id": key} | {name: self.value(name, owner) for name in names}

    def value(self, name, owner):
        number = self.random.randrange(1000)
        if name == SIGN:
            return int(number < 200)
        if name == "rev":
            # Sequences tend to rise, yet many are stale. They tie only on a writer's own keys.
            serial = next(self.serials)
            if owner != SHARED:
                return (serial >> 12) + number % 3
            return (((serial >> 12) + number % 3) << 32) + serial * WRITERS + self.number
        if number < 100:
            return None
        if name == "doc":
            return {f"k{number % 20}": number, "inner": {"list": [number, None], "text": "a,b"}}
        return f'said "{number}", {"x" * 40}' if name in {"note", "latest"} else number


@contextlib.contextmanager
def until_killed():
    try:
        yield
    except (ConnectionError, http.client.HTTPException):
        pass
    except pymysql.MySQLError as error:
        if not is_client_error(error):
            raise


def compact(db, tables, requests, is_over):
    with until_killed(), db.server.connect(database=db.name) as connection:
        for table in itertools.cycle(tables):
            requests.acquire()
            if is_over.is_set():
                return
            connection.query(f"ADMIN COMPACT TABLE {table.name}")


def run_until_kill(db, tables, writers, chooser):
    acknowledged, compactions = threading.Semaphore(0), threading.Semaphore(0)
    oracle_lock, is_over = threading.Lock(), threading.Event()
    with ThreadPoolExecutor(WRITERS + 1) as pool:
        jobs = [pool.submit(writer.run, db, acknowledged, oracle_lock) for writer in writers]
        jobs.append(pool.submit(compact, db, tables, compactions, is_over))
        for job in jobs:
            job.add_done_callback(lambda _: acknowledged.release(WRITES_BETWEEN_KILLS.stop))
        try:
            for _ in range(chooser.choice(WRITES_BETWEEN_KILLS)):
                assert acknowledged.acquire(timeout=PATIENCE_SECONDS), "the writers are stuck"
                if chooser.random() < 0.15:
                    compactions.release()
            assert db.server.running, db.server.output()
        finally:
            db.server.kill()
            is_over.set()
            compactions.release()
        for job in jobs:
            job.result()


def check(db, tables):
    keys = range(keys_of(SHARED).stop)
    for table in tables:
        rows = expected(table, keys)
        assert stored(db.connection, table, keys) == rows, table.name
        assert db.count(table.name) == len(rows), table.name
        if "doc" in table.columns:
            documents = [row[table.columns.index("doc")] or {} for row in rows]
            ids = [(row[0],) for row, doc in zip(rows, documents, strict=True) if "k7" in doc]
            query = f"SELECT id FROM {table.name} WHERE doc['k7'] IS NOT NULL ORDER BY id"
            assert db.sql(query) == ids, table.name


@pytest.mark.parametrize("seed", [1, 2])
def test_tables_match_the_oracle_through_writes_compactions_and_kills(tmp_path, seed):
    tables = [UniqueTable("plain", False), UniqueTable("sequenced", True), AggregateTable()]
    writers = [Writer(number, seed, tables) for number in range(WRITERS)]
    chooser = random.Random(seed)
    with Server(tmp_path) as server:
        db = Database(server, "model")
        for table in tables:
            db.sql(f"CREATE TABLE {table.name} {table.definition()}")
        for _ in range(KILLS):
            run_until_kill(db, tables, writers, chooser)
            db.restart(kill=True)
            for writer in writers:
                writer.settle(db)
            check(db, tables)
        for table in tables:
            db.sql(f"ADMIN COMPACT TABLE {table.name}")
        check(db, tables)
