"""ALTER TABLE and the recycle bin, where a test needs ids, threads or a statement's own output."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PATIENCE_SECONDS, unfinished_load

DEFINITIONS = [
    """(id BIGINT NOT NULL AUTO_INCREMENT(7), `a ``b` DATE DEFAULT CURRENT_DATE, rev INT,
        seen DATETIME(2) DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
        more BIGINT AS (rev /* ) */ + 1 -- a remark
        ) COMMENT "it's")
       UNIQUE KEY (id, `a ``b`) DISTRIBUTED BY HASH (id) BUCKETS AUTO
       PROPERTIES ("function_column.sequence_col" = "REV", "estimate_partition_size" = "20G")""",
    """(day DATE NOT NULL, n DECIMAL(9,2) SUM DEFAULT -1.5, s VARCHAR(5) MAX DEFAULT 'a"\\\\',
        v VARIANT<'x*': INT> REPLACE_IF_NOT_NULL)
       PARTITION BY RANGE (day) (FROM ('2026-01-01') TO ('2026-03-01') INTERVAL 1 MONTH)""",
    """(k INT, b BITMAP BITMAP_UNION NOT NULL DEFAULT BITMAP_EMPTY, h HLL HLL_UNION NOT NULL)""",
    """(a IPV4 DEFAULT '10.0.0.1', l ARRAY<INT> DEFAULT '[]', j JSON, s STRUCT<`x y`: DATE>)
       UNIQUE KEY (a) PROPERTIES ("function_column.sequence_type" = "datetime(3)")""",
]


def definition(db, table):
    return db.sql(f"SHOW CREATE TABLE {table}")[0][1]


def assert_recreated(db):
    """Checks that both SHOW CREATE TABLE and LIKE make a table that is defined as `t` is."""
    printed = definition(db, "t")
    db.sql(printed.replace("`t`", "`printed`", 1))
    db.sql("CREATE TABLE copied LIKE t")
    for table in ["printed", "copied"]:
        assert definition(db, table) == printed.replace("`t`", f"`{table}`", 1)
        assert db.sql(f"DESC {table}") == db.sql("DESC t")


@pytest.mark.parametrize("text", DEFINITIONS, ids=["unique", "aggregate", "sketches", "nested"])
def test_a_table_can_be_recreated(db, text):
    db.sql(f"CREATE TABLE t {text}")
    assert_recreated(db)


def test_a_table_without_a_key_is_recreated_without_one(db):
    db.sql("CREATE TABLE t (v VARIANT)")
    db.sql("ALTER TABLE t ADD COLUMN id INT FIRST")
    assert_recreated(db)


@pytest.mark.parametrize(("size", "buckets"), [("100M", 1), ("21GB", 5), ("9t", 128)])
def test_auto_buckets_follow_the_estimate(db, size, buckets):
    db.sql(
        "CREATE TABLE t (id INT) DISTRIBUTED BY HASH BUCKETS AUTO "
        f"PROPERTIES ('estimate_partition_size' = '{size}')"
    )
    assert len(db.sql("SHOW TABLETS FROM t")) == buckets


@pytest.mark.parametrize("rows", [3, 20_000], ids=["inline", "files"])
@pytest.mark.parametrize("model", ["DUPLICATE", "UNIQUE", "AGGREGATE"])
def test_loads_and_queries_go_on_while_columns_change(db, model, rows):
    merge = "SUM" if model == "AGGREGATE" else ""
    db.sql(f"CREATE TABLE t (id INT, n INT {merge}) {model} KEY (id) DISTRIBUTED BY HASH BUCKETS 2")
    body = "".join(json.dumps({"id": i, "n": 1}) + "\n" for i in range(rows))
    loaded = threading.Semaphore(0)
    done = threading.Event()

    def load():
        count = 0
        while not done.is_set():
            reply = db.load("t", body)
            loaded.release()
            assert reply["Status"] == "Success", reply["Message"]
            count += 1
        return count

    def query():
        with db.server.connect(database=db.name) as connection, connection.cursor() as cursor:
            while not done.wait(0.02):
                cursor.execute("SELECT COUNT(*), MIN(n), MAX(n) FROM t")
                count, least, most = cursor.fetchone()
                assert count % rows == 0 and least == most

    changes = [
        f"ADD COLUMN a INT {merge} DEFAULT 0 AFTER id",
        f"MODIFY COLUMN n BIGINT {merge}",
        "MODIFY COLUMN id BIGINT",
        f"DROP COLUMN a, ADD COLUMN b INT {merge} NOT NULL DEFAULT 0",
        f"MODIFY COLUMN n DECIMAL(22,1) {merge} AFTER b",
    ]
    pauses = random.Random(7)
    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(load) for _ in range(2)]
        reader = pool.submit(query)
        try:
            for change in changes:
                assert loaded.acquire(timeout=PATIENCE_SECONDS)
                done.wait(pauses.random() / 50)
                db.sql(f"ALTER TABLE t {change}")
        finally:
            done.set()
        reader.result()
        count = sum(future.result() for future in loads)

    row_count = rows * count if model == "DUPLICATE" else rows
    expected = [(row_count, rows, rows if model == "UNIQUE" else rows * count, row_count)]
    totals = "SELECT COUNT(*), COUNT(DISTINCT id), SUM(n), COUNT(b) FROM t"
    assert db.sql(totals) == expected
    db.sql("ADMIN COMPACT TABLE t")
    assert db.sql(totals) == expected


@pytest.mark.parametrize("rows", [2, 30_000], ids=["inline", "files"])
@pytest.mark.parametrize(
    "headers",
    [
        {"partial_columns": "true", "columns": "id,given"},
        {"unique_key_update_mode": "UPDATE_FLEXIBLE_COLUMNS"},
    ],
    ids=["fixed", "flexible"],
)
def test_a_running_partial_update_keeps_to_its_columns(db, headers, rows):
    db.sql("CREATE TABLE t (id INT, gone INT, given INT, kept INT) UNIQUE KEY (id)")
    db.sql(f"INSERT INTO t SELECT number, 1, 2, 3 FROM numbers('number' = '{rows - 1}')")
    body = "".join(json.dumps({"id": i, "given": 20}) + "\n" for i in range(rows))
    with unfinished_load(db, body, read_json_by_line="true", **headers) as connection:
        db.sql(
            "ALTER TABLE t DROP COLUMN gone, ADD COLUMN added INT DEFAULT 4, "
            "MODIFY COLUMN given BIGINT AFTER added, RENAME COLUMN given taken"
        )
        db.sql("UPDATE t SET added = 5")
        connection.send(b"\n")
        reply = json.load(connection.getresponse())
    assert reply["Status"] == "Success", reply["Message"]
    groups = db.sql("SELECT kept, added, taken, COUNT(*) FROM t GROUP BY 1, 2, 3 ORDER BY 1")
    assert groups == [(None, 4, 20, 1), (3, 5, 20, rows - 1)]


def recycled(db, kind, name):
    """The DbId, TableId and PartitionId of each such entry from this database, oldest first."""
    db.sql("CREATE TABLE probe (a INT)")
    db.sql("DROP TABLE probe")
    *_, (_, _, database_id, probe_id, *_) = db.sql("SHOW CATALOG RECYCLE BIN")
    db.sql(f"DROP CATALOG RECYCLE BIN WHERE 'TableId' = {probe_id}")
    found = db.sql(f"SHOW CATALOG RECYCLE BIN WHERE DbId = {database_id} AND Name = '{name}'")
    return [entry[2:5] for entry in found if entry[0] == kind]


def test_an_id_picks_among_the_versions_of_a_partition(db):
    db.sql("CREATE TABLE t (a INT)")
    db.sql("INSERT INTO t VALUES (1)")
    db.sql("INSERT OVERWRITE TABLE t VALUES (2)")
    ((_, table_id, first),) = recycled(db, "Partition", "t")
    assert f"RECOVER PARTITION t {first} FROM t" in db.error("RECOVER PARTITION t FROM t")[1]
    db.sql("TRUNCATE TABLE t")
    db.sql(f"RECOVER PARTITION t {first} FROM t")
    assert db.sql("SELECT a FROM t") == [(1,)]

    assert len(recycled(db, "Partition", "t")) == 1
    db.sql("DROP TABLE t")
    db.sql(f"DROP CATALOG RECYCLE BIN WHERE 'tableid' = {table_id}")
    assert recycled(db, "Partition", "t") == recycled(db, "Table", "t") == []
