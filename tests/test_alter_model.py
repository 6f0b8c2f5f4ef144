"""Seeded runs of loads, ALTERs, compactions and restarts, compared with rows kept in Python."""

import dataclasses
import itertools
import json
import random
from decimal import Decimal

import pytest

from harness import Database, Server

# Each type widens to any later one.
TYPES = ["TINYINT", "INT", "BIGINT", "DECIMAL(22,0)", "DECIMAL(30,2)", "VARCHAR(40)", "STRING"]
FIRST_TEXT = TYPES.index("VARCHAR(40)")
STEPS = 40


@dataclasses.dataclass
class Column:
    name: str
    rank: int  # Into TYPES.
    default: int | None

    def definition(self):
        default = "NULL" if self.default is None else self.default
        return f"{self.name} {TYPES[self.rank]} DEFAULT {default}"

    def convert(self, value):
        """The value as a query returns it from this column."""
        if value is None:
            return None
        if self.rank >= FIRST_TEXT:
            return str(value)
        return Decimal(value).quantize(Decimal("0.01")) if self.rank == FIRST_TEXT - 1 else value


class Model:
    def __init__(self, db, seed):
        self.db = db
        self.random = random.Random(seed)
        self.names = (f"c{number}" for number in itertools.count())
        self.columns = []
        self.rows = {}
        db.sql("CREATE TABLE t (id INT) UNIQUE KEY (id) DISTRIBUTED BY HASH BUCKETS 2")
        self.add()

    def alter(self, clause):
        self.db.sql(f"ALTER TABLE t {clause}")

    def load(self):
        start = self.random.randrange(8000)
        batch = []
        for key in range(start, start + self.random.choice([2, 4000])):
            given = {c.name: self.random.randrange(-9, 9) for c in self.columns if key % 7}
            self.rows[key] = {c.name: c.convert(given.get(c.name, c.default)) for c in self.columns}
            batch.append(json.dumps({"id": key, **given}))
        reply = self.db.load("t", "\n".join(batch))
        assert reply["Status"] == "Success", reply["Message"]

    def add(self):
        default = self.random.choice([None, 5])
        column = Column(next(self.names), self.random.randrange(len(TYPES)), default)
        self.alter(f"ADD COLUMN {column.definition()} AFTER id")
        self.columns.insert(0, column)
        for row in self.rows.values():
            row[column.name] = column.convert(default)

    def drop(self):
        if len(self.columns) > 1:
            self.alter(f"DROP COLUMN {self.columns.pop().name}")

    def widen(self):
        column = self.random.choice(self.columns)
        column.rank = min(column.rank + self.random.choice([1, 2]), len(TYPES) - 1)
        column.default = self.random.choice([None, 6])
        self.alter(f"MODIFY COLUMN {column.definition()}")
        for row in self.rows.values():
            row[column.name] = column.convert(row[column.name])

    def compact(self):
        self.db.sql("ADMIN COMPACT TABLE t")

    def truncate_and_recover(self):
        self.db.sql("TRUNCATE TABLE t")
        self.widen()
        self.db.restart(kill=True)
        self.db.sql("RECOVER PARTITION t FROM t")

    def check(self):
        names = [column.name for column in self.columns]
        expected = [(key, *(row[name] for name in names)) for key, row in sorted(self.rows.items())]
        assert self.db.sql(f"SELECT id, {', '.join(names)} FROM t ORDER BY id") == expected
        column = self.random.choice(self.columns)
        for condition, wanted in [("= '5'", column.convert(5)), ("IS NULL", None)]:
            count = sum(row[column.name] == wanted for row in self.rows.values())
            query = f"SELECT COUNT(*) FROM t WHERE {column.name} {condition}"
            assert self.db.sql(query) == [(count,)], query


@pytest.mark.parametrize("seed", [1, 2])
def test_rows_of_every_age_read_as_the_table_is_now(tmp_path, seed):
    with Server(tmp_path) as server:
        model = Model(Database(server, "test"), seed)
        weights = {
            model.load: 6,
            model.add: 3,
            model.drop: 2,
            model.widen: 5,
            model.compact: 2,
            model.truncate_and_recover: 1,
        }
        for step in model.random.choices(list(weights), list(weights.values()), k=STEPS):
            step()
            model.check()
