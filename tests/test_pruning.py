"""Pruning never changes an answer: seeded filters give the rows that a table of one tablet does."""

import datetime
import random
import re

import pytest

COLUMNS = "day DATE, n INT, city VARCHAR(8), at DATETIME(3), price DECIMAL(6,2), id INT"
CITIES = ["", "a", "ab", "b", "oslo", "rome"]
LAYOUTS = {
    "range_of_dates": """
        PARTITION BY RANGE (day) (PARTITION early VALUES LESS THAN ('2025-12-01'),
          FROM ('2025-12-01') TO ('2026-03-01') INTERVAL 10 DAY,
          PARTITION late VALUES LESS THAN (MAXVALUE))
        DISTRIBUTED BY HASH (n) BUCKETS 5""",
    "range_of_times": """
        PARTITION BY RANGE (at) (PARTITION p0 VALUES LESS THAN ('2026-01-01 00:00:00'),
          PARTITION p1 VALUES LESS THAN ('2026-01-30 12:00:00'),
          PARTITION p2 VALUES LESS THAN ('2026-01-31 00:00:00'),
          PARTITION p3 VALUES LESS THAN ('2026-01-31 12:00:00'),
          PARTITION p4 VALUES LESS THAN (MAXVALUE))
        DISTRIBUTED BY HASH (city, n) BUCKETS 4""",
    "range_of_two": """
        PARTITION BY RANGE (n, day) (PARTITION p0 VALUES LESS THAN (-2),
          PARTITION p1 VALUES LESS THAN (0, '2026-01-01'),
          PARTITION p2 VALUES LESS THAN (0, '2026-02-01'),
          PARTITION p3 VALUES LESS THAN (1, '2026-01-15'),
          PARTITION p4 VALUES LESS THAN (4, MAXVALUE),
          PARTITION p5 VALUES LESS THAN (MAXVALUE, MAXVALUE))
        DISTRIBUTED BY HASH (price) BUCKETS 3""",
    "list": """
        PARTITION BY LIST (city) (PARTITION p0 VALUES IN ('a', 'rome'),
          PARTITION p1 VALUES IN (NULL), PARTITION p2 VALUES IN ('', 'b'),
          PARTITION p3 VALUES IN ('ab'), PARTITION p4 VALUES IN ('oslo'))
        DISTRIBUTED BY HASH (day) BUCKETS 3""",
    "list_of_two": "AUTO PARTITION BY LIST (city, n) () DISTRIBUTED BY HASH (at) BUCKETS 2",
}


def a_day(rng):
    near_a_bound = rng.choice([(2025, 12, 1), (2026, 1, 1), (2026, 1, 31), (2026, 2, 28)])
    return datetime.date(*near_a_bound) + datetime.timedelta(rng.choice([-40, -1, 0, 0, 1, 14]))


def day(rng):
    return f"'{a_day(rng)}'"


def moment(rng):
    return f"'{a_day(rng)} {rng.choice(['00:00:00', '01:00:00', '12:00:00', '23:59:59.999'])}'"


def number(rng):
    return str(rng.randint(-4, 6))


def fraction(rng):
    return f"{rng.randint(-8, 12) / 2:.2f}"


def city(rng):
    return f"'{rng.choice(CITIES)}'"


OPERANDS = [
    ("day", day),
    ("day", moment),
    ("at", day),
    ("at", moment),
    ("n", number),
    ("n", fraction),
    ("n", lambda rng: f"{fraction(rng)}e0"),
    ("n + 2", number),
    ("3 - n", number),
    ("abs(n)", number),
    ("CAST(n AS TINYINT)", number),
    ("CAST(n AS BOOLEAN)", number),
    ("CAST(n AS STRING)", lambda rng: f"'{number(rng)}'"),
    ("price", fraction),
    ("floor(price)", number),
    ("CAST(price AS INT)", number),
    ("city", city),
    ("city", lambda rng: rng.choice(["'aa'", "'z'", "0"])),
    ("date(at)", day),
    ("year(day)", lambda rng: rng.choice(["2025", "2026"])),
    ("month(day)", lambda rng: rng.choice(["1", "2", "12"])),
    ("date_trunc(day, 'month')", day),
    ("date_trunc('week', at)", day),
    ("date_add(day, INTERVAL 1 MONTH)", day),
    ("date_add(at, INTERVAL 1 MONTH)", moment),
    ("to_date(at - INTERVAL 12 HOUR)", day),
    ("CAST(day AS BIGINT)", lambda rng: f"{a_day(rng):%Y%m%d}"),
    ("CAST(day AS SMALLINT)", number),
    ("id % 3", number),
]


def or_null(rng, make):
    return "NULL" if rng.random() < 0.08 else make(rng)


def a_test(rng):
    operand, make = rng.choice(OPERANDS)
    negation = rng.choice(["", "", "NOT "])
    values = [or_null(rng, make) for _ in range(rng.choice([2, 3, 8]))]
    op = rng.choice(["=", "=", "!=", "<", "<=", ">", ">=", "<=>"])
    return rng.choice(
        [
            f"{operand} {op} {values[0]}",
            f"{values[0]} {op} {operand}",
            f"{operand} {negation}BETWEEN {values[0]} AND {values[1]}",
            f"{operand} {negation}IN ({', '.join(values)})",
            f"{operand} IS {negation}NULL" if rng.random() < 0.5 else f"{operand} = {values[0]}",
        ]
    )


def a_filter(rng, depth=2):
    if depth == 0 or rng.random() < 0.4:
        return a_test(rng)
    operands = [a_filter(rng, depth - 1) for _ in range(rng.randint(2, 3))]
    return f"{rng.choice(['', '', 'NOT '])}({rng.choice([' AND ', ' OR ']).join(operands)})"


def explain(db, query):
    return "\n".join(line for (line,) in db.sql(f"EXPLAIN {query}"))


def tablets_read(db, query):
    return sum(map(int, re.findall(r"tablets=(\d+)/", explain(db, query))))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_filter_finds_the_same_rows_as_without_partitions(db, layout):
    rng = random.Random(layout)
    makers = [day, number, city, moment, fraction]
    rows = ", ".join(
        f"({', '.join(or_null(rng, make) for make in makers)}, {id})" for id in range(400)
    )
    for table, clauses in [("flat", "DISTRIBUTED BY RANDOM BUCKETS 1"), ("cut", LAYOUTS[layout])]:
        db.sql(f"CREATE TABLE {table} ({COLUMNS}) DUPLICATE KEY (day) {clauses}")
        db.sql(f"INSERT INTO {table} VALUES {rows}")

    all_tablets = tablets_read(db, "SELECT id FROM cut")
    pruned = 0
    for _ in range(200):
        query = f"SELECT id FROM {{}} WHERE {a_filter(rng)} ORDER BY id"
        assert db.sql(query.format("cut")) == db.sql(query.format("flat")), query
        pruned += 0 < tablets_read(db, query.format("cut")) < all_tablets
    assert pruned >= 10

    for column in ["day", "n", "city", "at", "price"]:
        for op in ["=", "<=>"]:
            query = f"""SELECT a.id, b.id FROM {{}} a JOIN (SELECT * FROM flat WHERE id % 90 = 0) b
                        ON a.{column} {op} b.{column} ORDER BY 1, 2"""
            assert db.sql(query.format("cut")) == db.sql(query.format("flat")), query


def test_a_pruned_query_reads_proportionally_fewer_bytes(db):
    db.sql("""CREATE TABLE t (id BIGINT, part INT, v BIGINT) DUPLICATE KEY (id)
              PARTITION BY RANGE (part) (FROM (0) TO (8) INTERVAL 1)
              DISTRIBUTED BY HASH (id) BUCKETS 2""")
    db.sql("""INSERT INTO t SELECT number, number % 8, number * 7919 % 1000003
              FROM numbers("number" = "64000")""")

    def bytes_read(where):
        plan = explain(db, f"ANALYZE SELECT sum(v + part) FROM t WHERE {where}")
        return int(re.search(r"bytes_read=(\d+)", plan)[1])

    assert bytes_read("part < 2") / bytes_read("part < 8") == pytest.approx(1 / 4, rel=0.15)


def test_tablet_names_the_tablets_to_read(db):
    db.sql("CREATE TABLE t (id INT) DUPLICATE KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 3")
    db.sql('INSERT INTO t SELECT number FROM numbers("number" = "90")')
    plan = explain(db, "SELECT * FROM t")
    first, *others = re.search(r"tabletList=(\S+)", plan)[1].split(",")

    some = db.sql(f"SELECT id FROM t TABLET ({first})")
    rest = db.sql(f"SELECT x.id FROM t TABLET ({', '.join(others)}) x")
    assert some and rest
    assert sorted(id for (id,) in [*some, *rest]) == list(range(90))


def test_explain_gives_no_estimate_where_none_was_made(db):
    db.sql("CREATE TABLE t (id INT)")
    db.sql('INSERT INTO t SELECT number FROM numbers("number" = "90")')
    assert "cardinality=90" in explain(db, "SELECT * FROM t")
    assert "cardinality=0" not in explain(db, "SELECT sum(id) FROM t")
