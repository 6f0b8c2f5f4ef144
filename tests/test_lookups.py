"""A lookup by key skips the planner, and gives exactly what the planner would."""

import json
import random

import pytest

from harness import Database, Server

VALUES = """small TINYINT, big LARGEINT, ratio DOUBLE, price DECIMAL(30,4), at DATETIME(3),
            state VARCHAR(8), note STRING, doc VARIANT, tags ARRAY<INT>, raw JSON, ip IPV6"""
ITEMS = ["*", "t.*", "note, SMALL AS s, t.big", "doc['a'], doc['o'], doc['o']['s'], doc['none']"]
# The columns of a key, and how to write the key that has a given number.
KEYS = {
    "integer": (["k BIGINT"], lambda n: [n * 3 - 5000]),
    "address": (["k IPV4"], lambda n: [f"'200.0.{n // 256}.{n % 256}'"]),
    "long_text": (["k VARCHAR(200)"], lambda n: [f"'{'x' * 70}{n}'"]),
    "three": (
        ["k DATE", "k2 CHAR(4)", "k3 DECIMAL(20,2)"],
        lambda n: [f"'2026-0{n % 3 + 1}-01'", f"'{n % 7}'" if n % 50 else "NULL", f"{n}.5"],
    ),
}


def answer(db, query):
    with db.connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.description, cursor.fetchall()


def is_short_circuit(db, query):
    return any("SHORT-CIRCUIT" in line for (line,) in db.sql(f"EXPLAIN {query}"))


def random_values(rng):
    document = {"a": rng.choice([1, 2.5, "text", None, [1]]), "o": {"s": str(rng.random())}}
    values = [
        rng.randint(-128, 127),
        rng.randint(-(2**126), 2**126),
        f"{rng.uniform(-9, 9):.17e}",
        f"{rng.randint(-(10**20), 10**20)}.25",
        f"'2026-03-01 12:{rng.randint(10, 59)}:00.{rng.randint(100, 999)}'",
        rng.choice(["'new'", "'paid'", "''"]),
        f"'{rng.randbytes(rng.randint(0, 150)).hex()}'",
        f"'{json.dumps(document)}'",
        f"'[{rng.randint(0, 9)}, null]'",
        f"'{json.dumps(document['a'])}'",
        f"'ff::{rng.randint(1, 999)}'",
    ]
    return [value if rng.random() < 0.8 else "NULL" for value in values]


@pytest.mark.parametrize("key", KEYS)
def test_a_lookup_gives_what_the_planner_gives(db, key):
    rng = random.Random(key)
    columns, key_of = KEYS[key]
    names = [column.split()[0] for column in columns]
    partitions = "AUTO PARTITION BY LIST (k) ()" if key == "three" else ""
    db.sql(f"""CREATE TABLE t ({", ".join(columns)}, {VALUES}) UNIQUE KEY ({", ".join(names)})
               {partitions} DISTRIBUTED BY HASH ({names[-1]}) BUCKETS 2
               PROPERTIES ('store_row_column' = '{key == "integer"}')""")

    given = ", ".join(names + VALUES.split()[::2])

    def upsert(numbers):
        rows = (", ".join(map(str, key_of(n) + random_values(rng))) for n in numbers)
        db.sql(f"INSERT INTO t ({given}) VALUES ({'), ('.join(rows)})")

    def compare():
        found = 0
        for n in rng.sample(range(5500), 50):
            where = " AND ".join(f"{name} = {v}" for name, v in zip(names, key_of(n), strict=True))
            query = f"SELECT {rng.choice(ITEMS)} FROM t WHERE {where}"
            assert is_short_circuit(db, query) == ("NULL" not in where), query
            description, rows = answer(db, query)
            assert (description, rows) == answer(db, f"{query} AND TRUE"), query
            found += len(rows)
        assert 30 < found < 50

    upsert(range(5000))
    compare()
    for count in [1500, 40, 1]:
        upsert(rng.sample(range(5000), count))
    db.sql("ALTER TABLE t ADD COLUMN added INT DEFAULT '7'")
    db.sql("ALTER TABLE t MODIFY COLUMN small INT")
    compare()
    db.sql("ADMIN COMPACT TABLE t")
    compare()


@pytest.mark.parametrize("type", ["TINYINT", "BIGINT", "LARGEINT"])
def test_text_with_an_exponent_is_a_number_to_lookups_and_the_planner(db, type):
    db.sql(f"CREATE TABLE t (k {type}) UNIQUE KEY (k)")
    db.sql("INSERT INTO t VALUES (1), (20)")
    for where in ["k = '2e1'", "k = '2e1' AND TRUE", "k > '1e1'", "k + '1e1' = 30"]:
        assert db.sql(f"SELECT k FROM t WHERE {where}") == [(20,)], where


def test_lookups_are_right_when_their_pages_outgrow_the_cache(tmp_path):
    with Server(tmp_path, "--memory-limit", "256MB") as server:
        db = Database(server, "d")
        db.sql("CREATE TABLE t (k INT, s STRING) UNIQUE KEY (k) DISTRIBUTED BY HASH (k) BUCKETS 1")
        db.sql("""INSERT INTO t SELECT number, repeat(concat(number, ' '), 1000)
                  FROM numbers("number" = "5000")""")
        for k in random.Random(1).choices(range(5000), k=600):
            assert db.sql(f"SELECT s FROM t WHERE k = {k}") == [(f"{k} " * 1000,)]
