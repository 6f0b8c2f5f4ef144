"""Queries that are too large to write out in SQL logic files, or that need a server's flags."""

import pytest

from harness import Database, Server


def nest(template, core, levels):
    for _ in range(levels):
        core = template.format(core)
    return core


@pytest.fixture
def pair(db):
    db.sql("CREATE TABLE pair (a DOUBLE, label STRING)")
    db.sql("INSERT INTO pair VALUES (1, 'one'), (2, 'two')")
    return db


def test_sorts_and_aggregates_spill_past_the_memory_limit(tmp_path):
    rows = 6_000_000
    with Server(tmp_path, "--memory-limit", "512M") as server:
        db = Database(server, "test")
        words = (
            "SELECT concat('a word that takes up quite some room ', number) AS word "
            f'FROM numbers("number" = "{rows}")'
        )
        assert db.sql(f"SELECT count(DISTINCT word) FROM ({words}) w") == [(rows,)]
        last = db.sql(f"{words} ORDER BY word LIMIT {rows} OFFSET {rows - 1}")
        assert last == [("a word that takes up quite some room 999999",)]


def test_a_bitmap_past_the_memory_limit_fails_its_query_alone(tmp_path):
    sparse = 'SELECT bitmap_union_count(to_bitmap(number * 65536)) FROM numbers("number" = "{}")'
    with Server(tmp_path, "--memory-limit", "256M") as server:
        db = Database(server, "test")
        assert "more memory" in db.error(sparse.format(10_000_000))[1]
        assert db.sql(sparse.format(400_000)) == [(400_000,)]


def test_columns_that_double_at_each_level_are_not_expanded(pair):
    doubled = nest("SELECT a + a AS a, label FROM ({}) t", "SELECT * FROM pair", 40)
    assert pair.sql(f"{doubled} ORDER BY a LIMIT 1") == [(2**40, "one")]
    kept = nest("SELECT coalesce(a, a) AS a FROM ({}) t", "SELECT * FROM pair", 40)
    assert pair.sql(f"SELECT * FROM ({kept}) t WHERE a > 1") == [(2,)]


def chain_of_ctes(length, depth=1):
    link = nest("(SELECT a + 1 AS a FROM {} t)", "c{0}", depth)
    links = "".join(f", c{n + 1} AS {link.format(n)}" for n in range(length))
    return f"WITH c0 AS (SELECT 0 AS a){links} SELECT * FROM c{length}"


def test_a_long_chain_of_ctes_runs(db):
    assert db.sql(chain_of_ctes(250)) == [(250,)]


@pytest.mark.parametrize(
    ("query", "limit"),
    [
        (chain_of_ctes(50, depth=20), "512 levels of nesting"),
        (f"SELECT {nest('nullif({}, 5)', 'a', 40)} FROM pair", "2048 copies"),
        (f"SELECT {nest('({} BETWEEN 0 AND 1)', 'a', 40)} FROM pair", "2048 copies"),
        (
            f"SELECT {nest('CASE {} WHEN 1 THEN 2 WHEN 2 THEN 1 END', 'a', 40)} FROM pair",
            "2048 copies",
        ),
        (nest("SELECT max(a) AS a FROM ({}) t", "SELECT * FROM pair", 40), "16 aggregations"),
        ("SELECT 1 FROM " + ", ".join(f"pair p{n}" for n in range(65)), "64 tables"),
    ],
    ids=["ctes", "nullif", "between", "case", "aggregations", "joins"],
)
def test_queries_that_would_take_too_long_to_plan_are_refused(pair, query, limit):
    _, message = pair.error(query)
    assert limit in message


def test_result_columns_are_named_as_typed(pair):
    with pair.connection.cursor() as cursor:
        cursor.execute("SELECT pair.LABEL, a  +  1, Abs(a), a AS `b c` FROM pair")
        assert [column[0] for column in cursor.description] == ["LABEL", "a  +  1", "Abs(a)", "b c"]
