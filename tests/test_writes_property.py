"""Random statements and transactions leave each table as a dictionary says they should."""

import copy
import random

import pytest

KEYS = 40
LAYOUT = "AUTO PARTITION BY LIST (part) () DISTRIBUTED BY HASH (id) BUCKETS 2"


class Table:
    """Rows (part, id, n, v), where v is the document {"x": x}. Holds [n, x, is_live] by id."""

    definition = "(part INT NOT NULL, id INT, n BIGINT, v VARIANT) UNIQUE KEY (part, id)"
    properties = ""

    def __init__(self):
        self.rows = {}

    def insert(self, key, n, x):
        self.rows[key] = [n, x, True]

    def delete(self, key):
        del self.rows[key]

    def live(self):
        return sorted((key, n, x) for key, (n, x, is_live) in self.rows.items() if is_live)


class SequencedTable(Table):
    properties = "PROPERTIES ('function_column.sequence_col' = 'n')"

    def insert(self, key, n, x):
        if key not in self.rows or n >= self.rows[key][0]:
            super().insert(key, n, x)

    def delete(self, key):
        self.rows[key][2] = False


class SummedTable(Table):
    definition = (
        "(part INT NOT NULL, id INT, n BIGINT SUM, v VARIANT REPLACE) AGGREGATE KEY (part, id)"
    )

    def insert(self, key, n, x):
        super().insert(key, n + self.rows.get(key, [0])[0], x)


def write(db, name, table, rng):
    divisor = rng.randint(2, 7)
    matched = [key for key, n, _ in table.live() if (key + n) % divisor == 0]
    where = f"WHERE (id + n) % {divisor} = 0"
    kind = rng.random()
    if kind < 0.6:
        rows = [[rng.randrange(KEYS) for _ in range(3)] for _ in range(rng.randint(1, 6))]
        values = ", ".join(f"""({key // 8}, {key}, {n}, '{{"x": {x}}}')""" for key, n, x in rows)
        db.sql(f"INSERT INTO {name} VALUES {values}")
        for row in rows:
            table.insert(*row)
    elif kind < 0.8:
        step = rng.randint(-2, 3)
        db.sql(f"UPDATE {name} SET n = n + {step} {where}")
        for key in matched:
            table.rows[key][0] += step
    else:
        db.sql(f"DELETE FROM {name} {where}")
        for key in matched:
            table.delete(key)


@pytest.mark.parametrize("seed", range(3))
def test_random_transactions(db, seed):
    rng = random.Random(seed)
    tables = {"plain": Table(), "sequenced": SequencedTable(), "summed": SummedTable()}
    for name, table in tables.items():
        db.sql(f"CREATE TABLE {name} {table.definition} {LAYOUT} {table.properties}")

    def check(name):
        rows = db.sql(f"SELECT id, n, CAST(v['x'] AS INT) FROM {name} ORDER BY id")
        assert rows == tables[name].live(), name

    with db.server.connect(database=db.name) as other:
        for _ in range(30):
            ending = rng.choice([None, "COMMIT", "COMMIT", "ROLLBACK"])
            before = copy.deepcopy(tables)
            if ending:
                db.sql("BEGIN")
            for name in rng.choices(list(tables), k=rng.randint(1, 8)):
                write(db, name, tables[name], rng)
                if rng.random() < 0.2:
                    check(name)
                if rng.random() < 0.1:
                    other.query(f"ADMIN COMPACT TABLE {name}")
            if ending:
                db.sql(ending)
            if ending == "ROLLBACK":
                tables = before
            for name in tables:
                check(name)
